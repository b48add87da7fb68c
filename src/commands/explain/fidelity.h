/* How well an output agrees with that of the job as given. */
#pragma once

typedef enum fidelity {
    FIDELITY_NONE,    /* it failed, or is too far off */
    FIDELITY_CLOSE,   /* its median error is small */
    FIDELITY_ROUNDED, /* every element is within rounding */
    FIDELITY_IDENTICAL
} fidelity;

static inline fidelity fidelity_worse(fidelity first, fidelity second)
{
    return first < second ? first : second;
}
