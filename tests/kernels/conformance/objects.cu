// Objects made with `new`, and virtual functions.
// warpwatch: --block 32 --grid 2 -n 64 results=zeros@3*64
#include "record.h"

struct shape {
    __device__ virtual ~shape() {}
    __device__ virtual int area() const = 0;
};

struct line : shape {
    __device__ int area() const override { return 0; }
};

struct square : shape {
    int side;
    __device__ square(int side) : side(side) {}
    __device__ int area() const override { return side * side; }
};

__global__ void objects(const int *as, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    shape *made = a & 1 ? static_cast<shape *>(new square(a & 255)) : new line;
    out << made->area(); // a % 2 * (a % 256) ** 2
    delete made;

    alignas(square) char place[sizeof(square)];
    out << (new (place) square(a & 15))->area(); // (a % 16) ** 2

    int *several = new int[4]{1, 2, 3, 4};
    out << several[a & 3]; // a % 4 + 1
    delete[] several;
}
