/* Structs in a snapshot: between the device's layout and a column for each field. */
#pragma once

#include "job/job.h"

/* `whole` is a buffer of structs, in its place before its fields. Padding is left as it is. */
void structs_pack(const job_buffer *whole, const shared_memory *snapshot);
void structs_unpack_field(const job_buffer *whole, const job_buffer *field,
                          const shared_memory *snapshot);

/* Writes a .npy file of a structured type, whose fields have their offsets and their names. */
ww_status structs_save(const char *path, const job_buffer *whole, const void *data);
