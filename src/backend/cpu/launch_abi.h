/* How the CPU back end calls a compiled kernel. This file is compiled on both sides. */
#ifndef BACKEND_CPU_LAUNCH_ABI_H
#define BACKEND_CPU_LAUNCH_ABI_H

/* As on an H100. */
enum { CPU_MAX_SHARED_BYTES = 227 << 10 };

typedef struct cpu_launch {
    unsigned grid[3];
    unsigned block[3];
    unsigned long shared_bytes;
    void *const *arguments;
    /* Runs `body` once for each thread of a block, each on its own stack. */
    void (*run_fibers)(void *fibers, unsigned count, void (*body)(unsigned thread));
    /* Returns once every running thread has arrived, with the number that voted nonzero. */
    int (*barrier)(void *fibers, int vote);
} cpu_launch;

/* Runs blocks [first, end). Returns nonzero if one wrote past its dynamic shared memory. */
typedef int (*cpu_entry)(const cpu_launch *launch, void *fibers, unsigned long first,
                         unsigned long end);

#endif
