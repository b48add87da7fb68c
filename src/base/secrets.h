/* Hiding the values of arguments that are named like a token, a key, a secret or a password. */
#pragma once

#include "base/text.h"

#define SECRET_MASK "***"

/* As --api-key, HF_TOKEN and dbPassword are, but not --max-tokens or KEY_BITS. */
bool name_is_secret(byte_span name);

/* Appends text that may hold commands, with a mask for the value in each `--name VALUE`,
 * `NAME=VALUE` and `"name": VALUE`. */
void secrets_mask_text(const char *given, text *masked);

/* The same for a program's words, which end with NULL. Spaces join them. */
void secrets_mask_words(const char *const *words, text *masked);
