/* The part of a signature that a kernel's tokens tell. */
#pragma once

#include "source/signature/signature.h"

/* Whether this is the `extern` of `extern __shared__`. */
bool token_declares_dynamic_shared(const token *word);

/* Fills in what the tokens tell: names, traits and place. */
ww_status signature_read_tokens(const source_slice *slice, kernel_signature *signature);
