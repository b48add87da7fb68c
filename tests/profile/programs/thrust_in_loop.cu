// A function that makes its device vectors afresh at each call.
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/transform.h>

struct plus {
    __device__ int operator()(int first, int second) const { return first + second; }
};

static void add(const thrust::host_vector<int> &addend, thrust::host_vector<int> &total)
{
    thrust::device_vector<int> first = addend;
    thrust::device_vector<int> second = total;
    thrust::transform(first.begin(), first.end(), second.begin(), second.begin(), plus());
    total = second;
}

int main()
{
    const int calls = 60;
    thrust::host_vector<int> addend(625), total(625, 0);
    for (int call = 0; call < calls; call++) {
        std::fill(addend.begin(), addend.end(), call);
        add(addend, total);
    }
    return total[624] != calls * (calls - 1) / 2;
}
