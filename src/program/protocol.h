/* What the runtime library in a program and its device process say to each other.
 *
 * The device process is the warpwatch command. It inherits the program's environment and its
 * descriptors, but for those below, and ends when the socket closes. A kernel's fault ends it too,
 * and the signal says which error the program gets. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_COMMAND "--device-process"

/* The socket is its standard input, and what kernels print goes to a file in memory. Its one
 * argument is the number of the descriptor of the arena, which is the file that holds all memory.
 */
enum { DEVICE_SOCKET = 0 };

#define ARENA_ADDRESS ((uintptr_t)0x200000000000)
#define ARENA_BYTES ((uintptr_t)1 << 44)

/* Each allocation has a slot of the arena to itself, with this much unused on both sides. */
#define ARENA_GAP_BYTES ((uintptr_t)4 << 20)

/* Addresses travel between the processes as numbers. */
static inline void *pointer_of_address(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

typedef enum memory_kind {
    MEMORY_DEVICE,
    MEMORY_PINNED,
    MEMORY_MANAGED,
    MEMORY_REGISTERED, /* the arena's copy of registered host memory */
    MEMORY_VARIABLE    /* in a module, and so not at an address of the arena */
} memory_kind;

typedef enum message_kind {
    MESSAGE_ALLOCATE, /* memory_message */
    MESSAGE_FREE,     /* memory_message */
    MESSAGE_LOAD,     /* load_message and the module's bytes; a load_reply comes back */
    MESSAGE_KERNEL,   /* find_message and a key; a kernel_reply comes back */
    MESSAGE_VARIABLE, /* find_message and a key; a variable_reply comes back */
    MESSAGE_LAUNCH    /* launch_message and what follows it; a launch_reply comes back */
} message_kind;

/* Its body follows. */
typedef struct message_header {
    uint64_t kind;
    uint64_t size_bytes;
} message_header;

typedef struct memory_message {
    uint64_t number; /* of the allocation, from 1 */
    uintptr_t address;
    uint64_t size_bytes;
    uint64_t kind;
} memory_message;

/* Modules are numbered from 0 in the order of their loading, and kernels in that of their finding.
 */
typedef struct load_message {
    uintptr_t storage; /* where in the arena the module's data is to lie */
    uint64_t is_checked;
} load_message;

typedef struct load_reply {
    uintptr_t base; /* of the module in the device process; 0 on failure */
} load_reply;

typedef struct find_message {
    uint64_t module;
    uintptr_t managed; /* the address of a managed variable */
} find_message;

typedef struct kernel_reply {
    uint32_t is_found;
    uint32_t number;
    uint32_t max_block_threads; /* 0 for no limit */
    uint32_t static_shared_bytes;
    uint32_t line;
    char symbol[1024]; /* mangled, and cut short if need be */
} kernel_reply;

typedef struct variable_reply {
    uintptr_t address; /* 0 if the module has none of that key */
} variable_reply;

typedef struct parameter_place {
    uint32_t offset_bytes;
    uint32_t size_bytes;
    uint32_t is_pointer;
} parameter_place;

/* A parameter_place for each parameter follows, then their bytes, and the file's name with a NUL.
 */
typedef struct launch_message {
    uint64_t serial; /* of the operation */
    uint64_t stream;
    uint64_t position; /* in the stream */
    uint64_t shared_bytes;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t kernel;
    uint32_t is_cooperative;
    uint32_t parameter_count;
    uint32_t parameter_bytes;
    uint32_t line; /* of <<< >>>, or else 0 */
} launch_message;

typedef struct launch_reply {
    uint64_t error; /* a cudaError_t, which is sticky */
    int64_t duration_ns;
} launch_reply;

enum { MOST_PARAMETER_BYTES = 32764 };
