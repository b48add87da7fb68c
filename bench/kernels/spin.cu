// Takes a known number of cycles, and so a known time.
// warpwatch: --grid 1 --block 1

extern "C" __global__ void spin(long long cycles)
{
    long long start = clock64();
    while (clock64() - start < cycles) {}
}
