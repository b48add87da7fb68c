/* What a cubin tells of a kernel besides its parameters. */
#ifndef JOB_IMPORT_MACHINE_CODE_H
#define JOB_IMPORT_MACHINE_CODE_H

#include "source/signature/signature.h"

/* Both take a whole cubin and a signature that has its symbol. Variables are read as bytes. */
void machine_code_read_traits(byte_span cubin, kernel_signature *signature);
ww_status machine_code_read_variables(byte_span cubin, kernel_signature *signature);

#endif
