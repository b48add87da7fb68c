/* Keeping an operation beyond the call that describes it. */
#include "program/cudart/operation.h"

#include "program/cudart/call.h"

#include <stdalign.h>

cudaError_t operation_copy(const operation *original, operation **copy)
{
    size_t head_bytes = round_up(sizeof *original, alignof(max_align_t));
    operation *made = malloc(head_bytes + original->payload_bytes);
    if (!made)
        return REFUSE_MEMORY();
    *made = *original;
    made->payload = (char *)made + head_bytes;
    if (original->payload_bytes > 0)
        memcpy(made->payload, original->payload, original->payload_bytes);
    if (!made->site.name && call_current())
        made->site = call_current()->site;
    *copy = made;
    return cudaSuccess;
}
