/* Copying bytes past the host's caches. */
#include "base/streaming.h"

#include "base/list.h"

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>

enum { LINE_BYTES = 64 };

void *streaming_copy(void *target, const void *source, size_t size_bytes)
{
    char *to = target;
    const char *from = source;
    size_t head_bytes = smaller(-(uintptr_t)to % LINE_BYTES, size_bytes);
    size_t tail_bytes = (size_bytes - head_bytes) % LINE_BYTES;
    size_t lines_end = size_bytes - tail_bytes;
    memcpy(to, from, head_bytes);
    for (size_t line = head_bytes; line < lines_end; line += LINE_BYTES)
        for (size_t i = 0; i < LINE_BYTES / sizeof(__m128i); i++)
            _mm_stream_si128((__m128i *)(to + line) + i,
                             _mm_loadu_si128((const __m128i_u *)(from + line) + i));
    memcpy(to + lines_end, from + lines_end, tail_bytes);
    /* Locks and atomics do not order streaming stores. */
    _mm_sfence();
    return target;
}
#else
void *streaming_copy(void *target, const void *source, size_t size_bytes)
{
    return memcpy(target, source, size_bytes);
}
#endif
