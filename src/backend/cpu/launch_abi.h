/* How the CPU back end calls a compiled kernel. This file is compiled on both sides. */
#ifndef BACKEND_CPU_LAUNCH_ABI_H
#define BACKEND_CPU_LAUNCH_ABI_H

/* As on an H100. */
enum { CPU_MAX_SHARED_BYTES = 227 << 10 };

/* In a build for the checker, each shared array and variable starts at a multiple of this, so that
 * nothing lies just outside it. */
enum { CPU_APART_BYTES = 128 << 10 };

typedef struct cpu_lanes {
    unsigned lanes;
    const unsigned long long *values; /* by lane; good until the thread next waits */
} cpu_lanes;

/* The last is a shuffle from a lane that has exited, and has no address. */
typedef enum cpu_access { CPU_READ, CPU_WRITE, CPU_ATOMIC, CPU_READ_EXITED_LANE } cpu_access;

/* Added to the size of an access that need not be aligned, that is volatile, or that is an atomic
 * which changes memory only after a comparison, is one only within its block, is of integers, or
 * replaces the old value. */
#define CPU_ANY_ALIGNMENT (1UL << 63)
#define CPU_VOLATILE (1UL << 62)
#define CPU_COMPARES (1UL << 61)
#define CPU_BLOCK_SCOPE (1UL << 60)
#define CPU_OF_INTEGER (1UL << 59)
#define CPU_REPLACES (1UL << 58)
#define CPU_SIZE_BITS (CPU_REPLACES - 1)

typedef enum cpu_fence_scope { CPU_FENCE_BLOCK, CPU_FENCE_DEVICE } cpu_fence_scope;

/* An access that the compiler's own checks found to be outside a declared array. */
typedef struct cpu_overrun {
    const char *file; /* these three are of the code that was compiled */
    unsigned line;
    unsigned column;
    const char *array_type; /* as in 'float [4][8]'; NULL if the access is through a pointer */
    long long index;
    const void *address; /* of an access through a pointer */
} cpu_overrun;

/* What threads that run as fibers ask of their host. A `frame` is the frame pointer of a function
 * that the kernel called, and so says where the thread is. */
typedef struct cpu_services {
    /* Runs `body` once for each thread of a block. Returns nonzero if the block could not finish.
     */
    int (*run_block)(void *host, unsigned count, void (*body)(unsigned thread));
    /* Returns once every running thread has arrived, with the number that voted nonzero. */
    int (*barrier)(void *host, int vote, int site, void *frame);
    /* Returns once every running lane of `mask` has arrived with that mask. */
    cpu_lanes (*exchange)(void *host, unsigned mask, unsigned long long value, void *frame);
    /* Waits until no lane of the warp is at an earlier place, and returns those at this one. The
     * place is `frame`'s, or with NULL the number `site`. */
    unsigned (*converge)(void *host, int site, void *frame);
    /* Lets every other thread go first. */
    void (*yield)(void *host);
    /* Instrumented builds call these two: before each access, and at a `return;`. */
    void (*access)(void *host, const void *address, unsigned long size, cpu_access kind,
                   void *frame);
    void (*leave)(void *host);
    /* Builds for the checker call these, where they are not NULL. */
    void (*fence)(void *host, cpu_fence_scope scope);
    void (*overrun)(void *host, const cpu_overrun *found, void *frame);
    /* After the declaration of a local variable that has no initialiser. `lane_size` is 0 but
     * for vectors. */
    void (*declare)(void *host, void *address, unsigned long size, unsigned long lane_size,
                    const char *name, void *frame);
    /* NULL unless the launch is cooperative. The first thread to leave a barrier calls this for its
     * block, and it returns once every block has called it. */
    void (*grid_barrier)(void *host);
    /* Builds for the checker call this at the start of each basic block, unless it is NULL. */
    void (*basic_block)(void *host, void *frame);
} cpu_services;

/* These two have the values of CUDA's. */
enum { CPU_TEXEL_SIGNED, CPU_TEXEL_UNSIGNED, CPU_TEXEL_FLOAT };
enum { CPU_TEXTURE_WRAP, CPU_TEXTURE_CLAMP, CPU_TEXTURE_MIRROR, CPU_TEXTURE_BORDER };

/* A texture or surface object is the address of one of these, in device memory. */
typedef struct cpu_texture {
    unsigned char *texels;
    unsigned long pitch_bytes;
    unsigned sides[3]; /* 0 along an axis that it lacks; the last may count layers */
    unsigned address_modes[3];
    unsigned border[4]; /* as a fetch returns it */
    unsigned channels;
    unsigned channel_bytes;
    unsigned kind;
    unsigned is_linear;
    unsigned has_normalised_coordinates;
    unsigned has_normalised_reads;
} cpu_texture;

typedef struct cpu_launch {
    unsigned grid[3];
    unsigned block[3];
    unsigned long shared_bytes;
    void *const *arguments;
    cpu_services services;
} cpu_launch;

typedef enum cpu_outcome {
    CPU_DONE,
    CPU_OVERRAN_SHARED,
    CPU_STUCK,
    CPU_DIVIDED_BY_ZERO,
    CPU_STUCK_AT_GRID /* some blocks ended while others waited for them */
} cpu_outcome;

/* Runs blocks [first, end). */
typedef cpu_outcome (*cpu_entry)(const cpu_launch *launch, void *host, unsigned long first,
                                 unsigned long end);

#endif
