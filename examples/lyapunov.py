"""The Lyapunov exponents of lyapunov.cu as one map, with the logarithm taken out of the loop.

A sum of logarithms is the logarithm of a product. The product would leave float32's range, so every
fourth step its power of two moves to an integer. For r from 1 to 4, four factors always fit.
"""

import numpy
import warpwatch as ww

BODY = """
float product = 1;
int doublings = 0;
float x = start;
#pragma unroll 5
for (int round = 0; round < steps / 4; round++) {
    for (int step = 0; step < 4; step++) {
        x = r * x * (1.0f - x);
        product *= fmaf(-2.0f * r, x, r);
    }
    int power = __float_as_int(product) & 0x7f800000;
    doublings += (power >> 23) - 127;
    product *= __int_as_float(0x7f000000 - power);
}
for (int step = 0; step < steps % 4; step++) {
    x = r * x * (1.0f - x);
    product *= fmaf(-2.0f * r, x, r);
}
return (logf(fabsf(product)) + doublings * 0.69314718f) / steps;
"""


def exponents(r: ww.Array, x: ww.Array, steps: int) -> ww.Array:
    """For each r, the mean of log|r - 2 r x| over the orbit that follows x."""
    return ww.map(BODY, r=r, start=x, steps=numpy.int32(steps))


if __name__ == "__main__":
    count = 1 << 20
    rates = ww.linspace(2.5, 4, count, dtype=numpy.float32)
    starts = ww.uniform(count, numpy.float32, low=0.1, high=0.9, seed=1)
    found = exponents(rates, starts, 1000)
    print(f"{ww.reduce('e > 0', e=found) / count:.1%} of the orbits are chaotic")
    print(f"the exponent at r = 4 is {found[-1:].numpy()[0]:.3f}, and ln 2 is 0.693")
