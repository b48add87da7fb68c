/* Whether the default grid does all of a kernel's work. */
#pragma once

#include "runtime/sizes/study.h"

/* Whether the array's length suggests work that `count` threads might not cover. */
bool size_doubts_grid(const kernel_signature *signature, const unsigned char *parameters,
                      const parameter *pointer, size_t length, size_t count);

/* Fails, with a message that ends in "so it needs a grid", unless the default grid will do. */
ww_status size_check_grid(size_study *study);
