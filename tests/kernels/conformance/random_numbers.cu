// cuRAND's default generator and Sobol's sequence.
// warpwatch: --block 64 --grid 2 -n 128 results=zeros@14*128
#include "record.h"
#include <curand_kernel.h>

__global__ void random_numbers(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    curandState state;
    curand_init(0x123456789, rank_in_grid(), a & 63, &state);
    out << sizeof state; // 48
    out << curand(&state); // (r := xorwow(0x123456789, 128, a % 64, 11))[0]
    out << curand_uniform(&state); // f32(f64(f32(r[1])) * 2**-32 + 2**-33)
    out << curand_uniform_double(&state); // (r[2] ^ r[3] << 21) * 2**-53 + 2**-54
    out << curand_normal(&state) + 8;
        // near((s := sqrt(-2 * log(r[4] / 2**32))) * sin(r[5] / 2**31 * pi) + 8, 1e-5)
    out << curand_normal(&state) + 8; // near(s * cos(r[5] / 2**31 * pi) + 8, 1e-5)
    out << curand_normal_double(&state) + 8;
        // near(sqrt(-2 * log((u := (r[6:10:2] ^ r[7::2] << 21) / 2**53)[0])) * sin(2 * pi * u[1]) + 8, 1e-12)
    out << curand(&state); // r[10]

    // With these directions a point is its index's Gray code, moved to the top of the word.
    unsigned directions[32];
    unsigned long long wide_directions[64];
    for (int bit = 0; bit < 64; bit++) {
        directions[bit % 32] = 1u << (bit + 16) % 32;
        wide_directions[bit] = 1ULL << (bit + 48) % 64;
    }
    curandStateSobol32 sobol;
    curandStateSobol64 wide;
    curand_init(directions, a & 4095, &sobol);
    curand_init(wide_directions, a & 4095, &wide);
    out << sizeof sobol + sizeof wide; // 35 * 4 + 67 * 8
    out << curand(&sobol); // (gray := lambda k: (a % 4096 + k) ^ (a % 4096 + k) >> 1)(0) << 16
    out << curand_uniform(&sobol); // f32(gray(1) / 2**16 + 2**-33)
    out << curand_uniform_double(&sobol); // gray(2) / 2**16 + 2**-32
    out << curand_uniform(&wide); // f32(gray(0) / 2**16 + 2**-33)
    out << curand_uniform_double(&wide); // gray(1) / 2**16 + 2**-54
}
