/* Noting a host array whose bytes have been uploaded before. */
#ifndef PROFILE_AGENT_UPLOADS_H
#define PROFILE_AGENT_UPLOADS_H

#include <stddef.h>
#include <stdint.h>

void uploads_observe(const void *source, size_t size_bytes, uint32_t correlation);

#endif
