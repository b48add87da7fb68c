/* Files' names on their way through a compiler and back. */
#pragma once

#include "base/file.h"

/* Appends the name under which NVRTC is to know a file. */
void file_name_write_for_nvrtc(const char *path, text *name);

/* Undoes file_name_write_for_nvrtc(), in place. */
void file_name_restore(char *name);

/* Appends `string` as a C string literal. */
void text_add_literal(text *target, const char *string);

/* Appends what a literal holds. `inside` starts after its opening quote. */
void text_add_decoded_literal(text *target, byte_span inside);
