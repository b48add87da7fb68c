/* One pass over a profile in the order of time: where the wall time went, and what only the order
 * of events can show. */
#pragma once

#include "profile/analyse/loop_kernels.h"
#include "profile/store/store.h"

/* A moment belongs to the first of these that is under way. The last three are the rest. */
typedef enum phase {
    PHASE_KERNELS,
    PHASE_COPIES,
    PHASE_PAUSED,
    PHASE_PROFILER,
    PHASE_LOADING,
    PHASE_STARTUP,
    PHASE_COPY_CALLS, /* the host's part of a copy; reported with the copies */
    PHASE_ALLOCATION,
    PHASE_COMPILE, /* host work that ends with loading a module */
    PHASE_IDLE,
    PHASE_EXIT,
    PHASE_COUNT
} phase;

/* Sums over every run in the profile. */
typedef struct profile_phases {
    size_t run_count;
    double wall_ns;
    double phases_ns[PHASE_COUNT];

    struct {
        size_t count;
        double kernel_ns;
        double gap_ns; /* the GPU waited this long for them */
        loop_kernels loop;
    } small_launches;

    struct {
        size_t cycles; /* allocations that followed a free */
        size_t calls;
    } allocation;

    struct {
        size_t count;
        double wait_ns; /* while kernels ran, before the copy itself began */
        double copy_ns;
        double call_ns;
        double longest_ns;
        int64_t longest_process;
        int64_t longest_correlation;
    } waiting_copies;

    struct {
        size_t count;
        double total_ns; /* of compiling and loading that led up to a kernel's first launch */
        double longest_ns;
        double longest_compile_ns;
        double longest_kernel_ns;
        int64_t longest_name;
    } first_launches;
} profile_phases;

/* Needs the store's totals, and adds those of its call sites. */
ww_status phases_measure(store *profile, profile_phases *found);
