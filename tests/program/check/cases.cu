// A program that runs the case which its argument names. A case's comments mark the line of its one
// finding with `here`, and that finding's other line with `other`.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

const int n = 256;
const size_t bytes = n * sizeof(int);
int numbers[n];

__global__ void fill(int *out, int value)
{
    out[threadIdx.x] = value; // racing_streams: here, racing_streams: other, host_array: other, freed_before_launch: here, racing_copy: other
}

__global__ void copy(int *out, const int *in)
{
    out[threadIdx.x] = in[threadIdx.x]; // short_copy: here, unwritten_through_a_copy: here, wrapped_allocation: here
}

template <class T> __global__ void step(T *to, const T *from)
{
    to[threadIdx.x] = from[threadIdx.x + 1]; // repeated_overrun: here
}

struct padded {
    char tag;
    double value;
    int spare[5];
};

__global__ void set_values(padded *items) { items[threadIdx.x].value = 1; }
__global__ void copy_items(padded *out, const padded *in) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void split(float *parts, int *whole, float x)
{
    sincosf(x, &parts[0], &parts[1]);
    parts[2] = modff(x, &parts[3]) + frexpf(x, &whole[0]) + std::remquo(x, 1.0f, &whole[1]);
}

__global__ void follow(int **rows)
{
    rows[1][threadIdx.x] = 1; // stored_host_pointer: here, stored_pointer_overrun: here
}

__global__ void fill_every_other(char *out, int first) { out[2 * threadIdx.x + first] = 1 + first; }

__global__ void count(int *total)
{
    *total += 1; // racing_threads: here, racing_threads: other
}

__global__ void raise_to(int *most)
{
    if (*most < (int)threadIdx.x)     // guarded_maximum: other
        atomicMax(most, threadIdx.x); // guarded_maximum: here
}

__global__ void add_once(int *cells)
{
    int sum; // unset_local: other
    for (int i = 0; i < cells[threadIdx.x]; i++)
        sum += i; // unset_local: here
    if (cells[threadIdx.x])
        cells[n / 2 + threadIdx.x] = sum;
    cells[threadIdx.x] = 0;
}

__global__ void broadcast(int *cells)
{
    int first;
    if (threadIdx.x == 0)
        first = cells[0];
    cells[threadIdx.x] += __shfl_sync(~0u, first, 0);
}

__global__ void exchange(int *cells, bool waits)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    cells[blockIdx.x] = 1 + blockIdx.x;
    if (waits)
        grid.sync();
    cells[2 + blockIdx.x] = cells[1 - blockIdx.x];
}

int *zeros()
{
    int *d_zeros;
    cudaMalloc(&d_zeros, bytes); // repeated_overrun: other, stored_pointer_overrun: other
    cudaMemset(d_zeros, 0, bytes);
    return d_zeros;
}

cudaStream_t stream(unsigned flags = cudaStreamDefault)
{
    cudaStream_t made;
    cudaStreamCreateWithFlags(&made, flags);
    return made;
}

int *pinned()
{
    int *h_pinned;
    cudaMallocHost(&h_pinned, bytes);
    memset(h_pinned, 0, bytes);
    return h_pinned;
}

void short_copy()
{
    int *d_in;
    cudaMalloc((void **)&d_in, bytes); // short_copy: other
    cudaMemcpy(d_in, numbers, n, cudaMemcpyHostToDevice);
    copy<<<1, n>>>(zeros(), d_in);
}

void unwritten_through_a_copy()
{
    int *d_half, *d_twin;
    cudaMalloc(&d_half, bytes), cudaMalloc(&d_twin, bytes); // unwritten_through_a_copy: other
    fill<<<1, n / 2>>>(d_half + n / 2, 1);
    cudaMemcpy(d_twin, d_half, bytes, cudaMemcpyDeviceToDevice);
    copy<<<1, n / 2>>>(zeros(), d_twin + n / 2);
    copy<<<1, 1>>>(zeros(), d_twin + 7);
}

void padding()
{
    padded *d_in, *d_out, items[8];
    cudaMalloc(&d_in, sizeof items);
    cudaMalloc(&d_out, sizeof items);
    set_values<<<1, 4>>>(d_in);
    copy_items<<<1, 8>>>(d_out, d_in);
    cudaMemcpy(items, d_in, sizeof items, cudaMemcpyDeviceToHost);
}

__global__ void raise_flag(int *flag) { atomicExch(flag, 3); }

void replaced_flag()
{
    int *d_flag;
    cudaMalloc(&d_flag, sizeof(int));
    raise_flag<<<1, 32>>>(d_flag);
}

__global__ void add_beside_host(int *count) { atomicAdd_system(count, 1); }

void host_compare_and_swap()
{
    int *count, seen;
    cudaMallocHost(&count, sizeof(int));
    *count = 0;
    add_beside_host<<<1, 1>>>(count);
    do
        seen = *count;
    while (__sync_val_compare_and_swap(count, seen, seen + 1) != seen);
    cudaDeviceSynchronize();
}

void library_results()
{
    int *d_cells;
    cudaMalloc(&d_cells, bytes);
    split<<<1, 1>>>((float *)d_cells, d_cells + 4, 0);
    copy<<<1, 6>>>(zeros(), d_cells);
}

void repeated_overrun()
{
    int *a = zeros(), *b = zeros();
    for (int round = 0; round < 5; round++) {
        step<<<1, n>>>(a, b);
        step<<<1, n>>>((float *)b, (float *)a);
    }
}

void host_array()
{
    fill<<<1, n>>>(numbers, 1); // host_array: here
}

void launch_on_rows(int *second)
{
    int *rows[] = {zeros(), second}, **d_rows;
    cudaMalloc(&d_rows, sizeof rows);
    cudaMemcpy(d_rows, rows, sizeof rows, cudaMemcpyHostToDevice);
    follow<<<1, n>>>(d_rows); // stored_host_pointer: other
}

void stored_host_pointer() { launch_on_rows((int *)malloc(bytes)); }
void stored_pointer_overrun() { launch_on_rows(zeros() + 1); }
void stored_pointer() { launch_on_rows(zeros()); }

void device_array()
{
    int *d_cells;
    cudaMalloc(&d_cells, bytes); // device_array: other
    printf("%d\n", d_cells[3]);  // device_array: here
}

void freed_before_launch()
{
    int *cells = zeros();
    cudaFree(cells); // freed_before_launch: other
    fill<<<1, n>>>(cells, 1);
}

void freed_twice()
{
    int *cells = zeros();
    cudaFree(cells); // freed_twice: other
    cudaFree(cells); // freed_twice: here
}

void large_block()
{
    int *d_cells;
    cudaMalloc(&d_cells, bytes);
    fill<<<1, 2048>>>(d_cells, 1); // large_block: here
    if (cudaDeviceSynchronize() != cudaSuccess)
        exit(1);
    copy<<<1, n>>>(zeros(), d_cells);
}

void wrong_direction()
{
    if (numbers[0] == 0)
        cudaMemcpy(zeros(), numbers, bytes, // wrong_direction: here
                   cudaMemcpyDeviceToHost);
}

void handled_failures()
{
    void *vast;
    fill<<<1, 2048>>>(zeros(), 1);
    if (cudaGetLastError() == cudaSuccess || cudaMalloc(&vast, 1ULL << 50) == cudaSuccess)
        exit(1);
    fill<<<1, n>>>(zeros(), 1);
}

void racing_streams()
{
    int *cells = zeros();
    for (int i = 1; i < 4; i++)
        fill<<<1, n, 0, stream()>>>(cells, i);
}

void racing_copy()
{
    int *cells = zeros(), *result = pinned();
    fill<<<1, n, 0, stream()>>>(cells, 1);
    cudaMemcpyAsync(result, cells, bytes, cudaMemcpyDeviceToHost, stream()); // racing_copy: here
}

void ordered_streams()
{
    int *cells = zeros(), *other = zeros();
    cudaStream_t first = stream(), second = stream(), apart = stream(cudaStreamNonBlocking);
    cudaEvent_t done;
    cudaEventCreate(&done);
    fill<<<1, n, 0, first>>>(cells, 1);
    cudaEventRecord(done, first);
    fill<<<1, n, 0, first>>>(other, 1);
    cudaStreamWaitEvent(second, done, 0);
    fill<<<1, n, 0, second>>>(cells, 2);
    fill<<<1, n>>>(cells, 3);
    fill<<<1, n, 0, first>>>(cells, 4);
    cudaStreamSynchronize(first);
    fill<<<1, n, 0, apart>>>(cells, 5);
    fill_every_other<<<1, n, 0, first>>>((char *)other, 0);
    fill_every_other<<<1, n, 0, second>>>((char *)other, 1);
}

void early_result()
{
    int *result = pinned();
    cudaMemcpyAsync(result, zeros(), bytes, cudaMemcpyDeviceToHost, stream()); // early_result: other
    printf("%d\n", result[n - 1]); // early_result: here
}

void early_managed()
{
    int *cells;
    cudaMallocManaged(&cells, bytes);
    fill<<<1, n>>>(cells, 1);      // early_managed: other
    memcpy(numbers, cells, bytes); // early_managed: here
}

void reused_source()
{
    int *source = pinned();
    cudaMemcpyAsync(zeros(), source, bytes, cudaMemcpyHostToDevice); // reused_source: other
    source[5] = 1;                                                   // reused_source: here
}

void read_in_order(void *cells) { numbers[0] = *(int *)cells; }

void host_work_beside()
{
    int *cells, *source = pinned();
    cudaMallocManaged(&cells, bytes);
    cudaStream_t own = stream();
    fill<<<1, n / 2, 0, own>>>(cells, 1);
    cudaLaunchHostFunc(own, read_in_order, cells);
    fill<<<1, n / 2, 0, own>>>(cells, 2);
    cudaMemcpyAsync(zeros(), source, bytes, cudaMemcpyHostToDevice, own);
    cells[n / 2] = source[0];
    cudaStreamSynchronize(own);
    fill<<<1, n>>>(zeros(), 1);
    printf("%d\n", cells[0]);
}

void time_a_launch(bool waits)
{
    int *cells = zeros();
    fill<<<1, n>>>(cells, 1);
    clock_t start = clock();
    fill<<<1, n>>>(cells, 2); // early_clock: other
    if (waits)
        cudaMemcpy(numbers, cells, bytes, cudaMemcpyDeviceToHost);
    printf("%ld\n", long(clock() - start)); // early_clock: here
}

void early_clock() { time_a_launch(false); }
void waited_clock() { time_a_launch(true); }

void racing_threads()
{
    for (int round = 0; round < 3; round++)
        count<<<2, 32>>>(zeros());
    cudaDeviceSynchronize();
    cudaDeviceReset();
    fill<<<1, n>>>(zeros(), 1);
}

void guarded_maximum() { raise_to<<<1, 32>>>(zeros()); }

void unset_local()
{
    int *cells = zeros();
    fill<<<1, 32>>>(cells, 3);
    add_once<<<1, 32>>>(cells);
}

void unused_local()
{
    int *cells = zeros();
    fill<<<1, 32>>>(cells, 3);
    broadcast<<<1, 32>>>(cells);
    cudaMemcpy(numbers, cells, bytes, cudaMemcpyDeviceToHost);
    exit(numbers[31] != 6);
}

void whole_grid()
{
    int *cells = zeros();
    bool waits = true;
    void *arguments[] = {&cells, &waits};
    cudaLaunchCooperativeKernel((void *)exchange, 2, 1, arguments);
}

void many_launches()
{
    int *d_cells;
    for (int round = 0; round < 200; round++) {
        cudaMalloc(&d_cells, bytes);
        fill<<<1, n>>>(d_cells, round);
    }
    copy<<<1, n>>>(zeros(), d_cells);
}

__global__ void make_rows(int **rows) { rows[threadIdx.x] = new int[2]{1, 2}; }
__global__ void drop_rows(int **rows) { rows[threadIdx.x][0]++, delete[] rows[threadIdx.x]; }

void new_in_kernel()
{
    int **rows;
    cudaMalloc(&rows, 4 * sizeof *rows);
    make_rows<<<1, 4>>>(rows);
    drop_rows<<<1, 4>>>(rows);
}

void small_host_array()
{
    int *source = (int *)malloc(n);
    cudaMemcpy(zeros(), source, bytes, cudaMemcpyHostToDevice); // small_host_array: here
}

void grown_host_array()
{
    int *target = (int *)realloc(malloc(n), bytes), *cells = zeros();
    fill<<<1, n>>>(cells, 1);
    cudaMemcpy(target, cells, bytes, cudaMemcpyDeviceToHost);
    free(target);
}

void wrong_free()
{
    int *d_cells;
    cudaMalloc(&d_cells, bytes); // wrong_free: other
    free(d_cells);               // wrong_free: here
    puts("freed");
}

void early_elapsed_time()
{
    cudaEvent_t start, stop;
    float time;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    fill<<<1, n>>>(zeros(), 1);
    cudaEventRecord(stop);
    cudaEventElapsedTime(&time, start, stop); // early_elapsed_time: here
}

void freed_after_reset()
{
    int *cells = zeros();
    fill<<<1, n>>>(cells, 1);
    cudaDeviceReset(); // freed_after_reset: other
    cudaFree(cells);   // freed_after_reset: here
}

void small_grid()
{
    int *d_cells;
    cudaMalloc(&d_cells, bytes);
    fill<<<1, n - 6>>>(d_cells, 1);
    cudaMemcpy(numbers, d_cells, bytes, cudaMemcpyDeviceToHost);
}

void asserted_early()
{
    int *cells;
    cudaMallocManaged(&cells, bytes);
    fill<<<1, n>>>(cells, 1); // asserted_early: other
    assert(cells[3] == 1);    // asserted_early: here
}

void crash_in_a_copy()
{
    int *volatile unset = (int *)64;
    fill<<<1, n>>>(zeros(), 1);
    cudaMemcpy(unset, zeros(), bytes, cudaMemcpyDeviceToHost); // crash_in_a_copy: here
}

void address_of_pointer()
{
    static struct {
        int *h_cells = (int *)calloc(n, sizeof(int));
        int beyond[n];
    } host;
    int *&h_cells = host.h_cells;
    cudaMemcpy(zeros(), &h_cells, bytes, cudaMemcpyHostToDevice); // address_of_pointer: here
}

void leading_pointer()
{
    int *rows[n / 2] = {(int *)calloc(n, sizeof(int))};
    cudaMemcpy(zeros(), rows, bytes, cudaMemcpyHostToDevice);
    fill<<<1, n>>>(zeros(), 1);
}

void device_array_to_a_file()
{
    int *d_many;
    cudaMalloc(&d_many, 1 << 16);                        // device_array_to_a_file: other
    fwrite(d_many, 1, 1 << 16, fopen("many.bin", "wb")); // device_array_to_a_file: here
}

#define UNCHECKED(call) (call)
#define CHECKED(call) do { if ((call) != cudaSuccess) puts("failed"); } while (0)

void bare_macro()
{
    fill<<<1, n>>>(zeros(), 1);
    CHECKED(cudaMemset(numbers, 0, bytes));
    UNCHECKED(cudaMemset(numbers, 0, bytes)); // bare_macro: here
}

struct buffer {
    int *cells;
    buffer() { cudaMalloc(&cells, bytes); } // wrapped_allocation: other
    int *data() { return cells; }
};

void wrapped_allocation()
{
    buffer to;
    buffer from; // wrapped_allocation: caller
    copy<<<1, n>>>(to.data(), from.data());
}

void small_new_array()
{
    int *h_cells = new int[n / 2]();
    cudaMemcpy(zeros(), h_cells, bytes, cudaMemcpyHostToDevice); // small_new_array: here
    delete[] h_cells;
}

#define CASE(name) if (strcmp(words[1], #name) == 0) name();

int main(int, char **words)
{
    CASE(short_copy) CASE(unwritten_through_a_copy) CASE(padding) CASE(repeated_overrun)
    CASE(host_array) CASE(stored_host_pointer) CASE(stored_pointer_overrun) CASE(stored_pointer)
    CASE(device_array) CASE(freed_before_launch) CASE(freed_twice) CASE(large_block)
    CASE(wrong_direction) CASE(handled_failures) CASE(racing_streams) CASE(racing_copy)
    CASE(ordered_streams) CASE(early_result) CASE(early_managed) CASE(reused_source)
    CASE(host_work_beside) CASE(early_clock) CASE(waited_clock) CASE(racing_threads)
    CASE(new_in_kernel) CASE(small_host_array) CASE(grown_host_array) CASE(wrong_free)
    CASE(early_elapsed_time) CASE(freed_after_reset) CASE(small_grid)
    CASE(guarded_maximum) CASE(unset_local) CASE(unused_local) CASE(whole_grid) CASE(many_launches)
    CASE(library_results) CASE(replaced_flag) CASE(host_compare_and_swap) CASE(asserted_early) CASE(crash_in_a_copy) CASE(address_of_pointer)
    CASE(leading_pointer) CASE(device_array_to_a_file) CASE(bare_macro) CASE(wrapped_allocation)
    CASE(small_new_array)
}
