/* Kernels from PTX and cubin files, whose parameters have only sizes until the user types them. */
#ifndef JOB_IMPORT_COMPILED_H
#define JOB_IMPORT_COMPILED_H

#include "job/bind/binding.h"

/* Whether the file's name says that it is one. */
bool path_is_compiled(const char *path);

/* Reads the kernel's parameters from the file itself, so it needs no device. The caller frees
 * *image. */
ww_status compiled_read(const source_input *input, kernel_image **image);

/* From machine_code.c, for a whole cubin and a signature that has its symbol. Variables are bytes.
 */
void machine_code_read_traits(byte_span cubin, kernel_signature *signature);
ww_status machine_code_read_variables(byte_span cubin, kernel_signature *signature);

/* From compiled_types.c. Turns each `arg0:f32=VALUE` into `arg0=VALUE`, and appends `arg0=f32` to
 * `types`. */
ww_status compiled_take_types(settings *words, settings *types);

/* Gives the parameters their types. Of each pair, the launch's own comes before the job's. */
ww_status compiled_apply_types(const settings *const words[2], const settings *const types[2],
                               kernel_signature *signature);

#endif
