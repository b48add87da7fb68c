/* The part of a signature that the compiler tells, through tables in the image. */
#pragma once

#include "source/signature/signature.h"

/* Appends the code that makes the compiler put the types into the image. */
void signature_write_table(const kernel_signature *signature, text *code);

/* Whether an image holds that table. */
bool signature_is_in(byte_span image);

/* Fills in the types from the image. Parameters that have no name become arg0, arg1... */
ww_status signature_read_table(byte_span image, kernel_signature *signature);
