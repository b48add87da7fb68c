/* What the two passes over a .cu file leave for the runtime. This file is compiled on all sides.
 *
 * The host pass makes an object that registers its kernels and variables before main(). The device
 * pass makes a module: a shared object, whose bytes that object holds. */
#ifndef PROGRAM_MODULE_ABI_H
#define PROGRAM_MODULE_ABI_H

#ifndef BACKEND_CPU_LAUNCH_ABI_H
#include "backend/cpu/launch_abi.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A module's bytes. Its address tells modules apart. Files that are built with -rdc share one. */
typedef struct module_image {
    const unsigned char *bytes;
    unsigned long size_bytes;
    unsigned long is_checked;
} module_image;

typedef struct host_parameter {
    unsigned size_bytes;
    unsigned alignment_bytes;
    unsigned is_pointer;
} host_parameter;

/* It lasts as long as the program's code. */
typedef struct host_kernel {
    const module_image *image;
    const void *function; /* what the kernel's name means in host code */
    const char *key;      /* as module_kernel's */
    const char *name;     /* with its namespaces, and without template arguments */
    unsigned parameter_count;
    const host_parameter *parameters;
} host_kernel;

typedef enum module_space { MODULE_DEVICE, MODULE_CONSTANT, MODULE_MANAGED } module_space;

typedef struct host_variable {
    const module_image *image;
    const void *address; /* what the name means in host code; if managed, its first contents */
    const char *key;     /* as module_variable's */
    const char *name;    /* with its namespaces */
    unsigned long size_bytes;
    module_space space;
} host_variable;

/* The runtime library defines these five. A kernel may be registered again, also with another image
 * if it is a template that two files use: the first counts. */
void ww_register_kernel(const host_kernel *kernel);
/* Copies *variable. Returns NULL, or for a managed variable new managed memory with its first
 * contents, whose address must be in the module's `address` of that key before any kernel runs. */
void *ww_register_variable(const host_variable *variable);
/* `k<<<...>>>(...)` pushes, works out the arguments, which may launch too, and calls the kernel's
 * stub, which pops and launches. Each host thread has its own stack. A null stream is the legacy
 * one; under --default-stream per-thread it has become cudaStreamPerThread already. */
void ww_push_configuration(const unsigned grid[3], const unsigned block[3],
                           unsigned long shared_bytes, void *queue, const char *file, int line);
void ww_launch_configured(const host_kernel *kernel, void **arguments);
/* Called with each image before main(), and before its kernels and variables are registered. */
void ww_register_module(const module_image *image);

typedef struct module_kernel {
    const char *(*key)(void); /* the same string in both passes, and unique in the module */
    const void *function;     /* the ELF symbol at this address is the kernel's mangled name */
    cpu_entry entry;
    const char *name; /* as host_kernel's */
    const char *file;
    const char *parameter_names;     /* separated by commas; a pack has one name */
    const char *dynamic_shared_name; /* "" if its own body declares none */
    unsigned line;
    unsigned max_block_threads; /* by its __launch_bounds__; 0 for no limit */
    /* These come from what the compiled kernel reaches. */
    unsigned static_shared_bytes;
    unsigned uses_fibers; /* always, in a checked module */
    unsigned is_lock_step;
    unsigned uses_dynamic_shared;
} module_kernel;

typedef struct module_variable {
    const char *key; /* the same string in both passes, and unique in the module */
    const char *name;
    void *address; /* if managed, of the pointer through which kernels reach it */
    unsigned long size_bytes;
    unsigned long space; /* a module_space */
} module_variable;

/* A module exports this, and what a lone kernel's image does but for its entry, marks and table. */
#define MODULE_CONTENTS_NAME "ww_module_contents"

typedef struct module_contents {
    const module_kernel *kernels, *kernels_end;
    const module_variable *variables, *variables_end;
} module_contents;

#ifdef __cplusplus
}
#endif

#endif
