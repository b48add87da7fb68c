/* Shared by the files of the CPU back end. */
#ifndef BACKEND_CPU_FUNCTION_H
#define BACKEND_CPU_FUNCTION_H

#include "backend/backend.h"
#include "backend/cpu/fibers.h"
#include "base/thread_pool.h"

#include <pthread.h>

/* Exported by builds that run on fibers. */
#define CPU_FIBER_MARK "ww_uses_fibers"

#define CPU_LOCK_STEP_MARK "ww_runs_in_lock_step"

/* In a build for the checker, a string: what the kernel calls its dynamic shared memory. */
#define CPU_DYNAMIC_SHARED_NAME "ww_dynamic_shared_name"

/* In a build for the checker, a string: the user's part of the code that was compiled. */
#define CPU_CHECKED_CODE_NAME "ww_checked_code"

/* In a build for the checker, this and a shared array's name are an object of its elements' size.
 */
#define CPU_ITEM_PREFIX "ww_item_"

typedef struct cpu_function {
    /* Open for as long as the library: the loader tells libraries apart by their path. */
    int descriptor;
    void *library;
    cpu_entry entry;
    char **undefined; /* where its code looks for a launch_request's string of that name */
    bool uses_fibers;
    bool is_lock_step;
    const kernel_signature *signature;
} cpu_function;

typedef struct cpu_device {
    pthread_mutex_t launch_lock;
    thread_pool *pool;
    fiber_set *fibers[]; /* one for each of host_thread_count(), made on first use */
} cpu_device;

/* The processor's model and features: what -march=native depends on. */
void cpu_identify(char *name, size_t name_size, text *features);

/* For a build for the checker: marks tokens, and then appends the slice with what follows it. The
 * strings that the tokens point to are added to `kept`. */
void cpu_rewrite_for_checker(source_slice *slice, string_list *kept);
void cpu_write_checked_slice(const source_slice *slice, text *code);

/* Marks the casts and shifts that are to give a GPU's values, after any other rewriting. The marks
 * vanish where WW_HOST_OPERATORS is defined. Their strings are added to `kept`. */
ww_status cpu_mark_casts(source_slice *slice, string_list *kept);
ww_status cpu_mark_shifts(source_slice *slice, string_list *kept);

/* An assertion's message quotes its condition, so that gets no marks. Returns the token after a
 * whole assertion, and any other as it is. */
static inline token *cpu_skip_assertion(token *word)
{
    if (!token_is(word, "assert") || !token_is(word + 1, "("))
        return word;
    token *next = token_after_group(word + 1);
    return next->kind == TOKEN_END ? word : next;
}

/* Rewrites the slice for a host compiler and appends the whole program. */
ww_status cpu_write_program(const compile_request *request, source_slice *slice,
                            const kernel_signature *signature, bool is_lock_step, text *code);

/* Whether the kernel has barriers or warp operations, and so needs fibers. */
bool cpu_threads_meet(const source_slice *slice);

/* Appends the parts of the prelude that the slice needs. */
void cpu_write_features(const source_slice *slice, text *code);

/* Fails, naming the feature that this word asks for. */
ww_status cpu_refuse(const token *word, const char *feature);

/* Translates what inline PTX it can, and refuses the rest. */
ww_status cpu_rewrite_assembly(source_slice *slice);

/* After a failed compile: refuses by name a CUDA feature that the log shows to be the cause. */
ww_status cpu_refuse_missing_feature(const source_slice *slice, const char *log);

/* Compiled code calls this with what its compiler gives a sanitizer. It fills in a launch_request's
 * `undefined`, unless that has been filled. */
void cpu_describe_undefined(char *description, const void *place, const void *bits, bool is_shift,
                            bool is_host_function);

ww_status cpu_compile(const compile_request *request, kernel_image *image);

ww_status cpu_load(void *device, byte_span binary, const kernel_signature *signature,
                   void **function, kernel_resources *resources);
void cpu_unload(void *device, void *function);
ww_status cpu_find_variable(void *device, void *function, const char *symbol, void **pointer);
cpu_launch cpu_launch_of(const launch_shape *shape, void *const *arguments,
                         const cpu_services *services);

/* A step that visits each of `count` places once, and is evenly spread whenever it stops. */
uint64_t spreading_stride(uint64_t count);

ww_status cpu_launch_grid(void *device, void *function, const launch_request *request);

#endif
