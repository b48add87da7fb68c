/* Noting a host array whose bytes have been uploaded before. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void uploads_observe(const void *source, size_t size_bytes, uint32_t correlation);
