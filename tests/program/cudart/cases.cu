// A program that runs the case which its argument names, and exits with 1 at a false expectation.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define GIVES(error, ...) expect_error(error, (__VA_ARGS__), __FILE__, __LINE__)
#define OK(...) GIVES(cudaSuccess, __VA_ARGS__)

static void expect(bool holds, const char *condition, const char *file, int line)
{
    if (holds) return;
    printf("%s:%d: false: %s\n", file, line, condition);
    exit(1);
}

static void expect_error(cudaError_t wanted, cudaError_t got, const char *file, int line)
{
    expect(got == wanted, cudaGetErrorName(got), file, line);
    cudaGetLastError();
}

struct test_case {
    const char *name;
    void (*run)();
    test_case *next;
    static test_case *first;
    test_case(const char *own_name, void (*function)()) : name(own_name), run(function), next(first) { first = this; }
};
test_case *test_case::first;

#define CASE(name) static void name(); static test_case name##_case(#name, name); static void name()

// x becomes 10 x + digit, so that the result spells the order of the launches.
__global__ void append(int *x, int digit) { x[threadIdx.x] = x[threadIdx.x] * 10 + digit; }

static int *pinned_zero()
{
    int *x;
    OK(cudaMallocHost(&x, sizeof *x));
    *x = 0;
    return x;
}

static cudaStream_t new_stream(unsigned flags = cudaStreamDefault)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static cudaEvent_t new_event()
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    return event;
}

#include "error_cases.cuh"
#include "graph_cases.cuh"
#include "memory_cases.cuh"
#include "stream_cases.cuh"

int main(int, char **arguments)
{
    for (test_case *each = test_case::first; each; each = each->next)
        if (strcmp(each->name, arguments[1]) == 0) {
            each->run();
            return 0;
        }
    return 2;
}
