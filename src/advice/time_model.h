/* What a launch's counts cost each part of a GPU. Pure: data in, data out. */
#pragma once

#include "check/counting/launch_counts.h"

typedef struct card_figures {
    const char *name; /* NULL for the GPU at hand */
    double multiprocessors;
    double cycles_per_ns;
    double bytes_per_ns;
    double float32_per_ns; /* a multiply-add is two */
    double float64_per_ns;
    double launch_ns;
} card_figures;

/* What estimates rest on where there is no GPU. */
extern const card_figures nominal_card;

/* The parts work side by side, with every multiprocessor busy. */
typedef struct part_times {
    double memory_ns;
    double cache_ns; /* in the multiprocessors, where requests are served and shared memory is */
    double issue_ns;
    double atomics_ns;
} part_times;

void part_times_add(part_times *sum, const part_times *added, double factor);

/* A little more than the longest, since the parts never overlap perfectly. */
double part_times_total(const part_times *times);

part_times time_of_access(const launch_counts *counts, const counted_access *access,
                          const card_figures *card);

/* The parts of that which its pattern causes: sectors that it uses only partly, and waiting for
 * requests that bring too little. */
double time_of_unused_bytes(const launch_counts *counts, const counted_access *access,
                            const card_figures *card);
double time_of_narrow_lanes(const launch_counts *counts, const counted_access *access,
                            const card_figures *card);

part_times time_of_work(const counted_work *work, const card_figures *card);
part_times time_of_line(const launch_counts *counts, size_t line, const card_figures *card);
part_times time_of_launch(const launch_counts *counts, const card_figures *card);

/* The least that the card's arithmetic units need. */
double arithmetic_floor_ns(const counted_work *work, const card_figures *card);

/* Of the kernel's time, the share beyond what an empty kernel takes. */
double working_share(const launch_counts *counts);

/* The kernel's time as it is launched, which may leave multiprocessors idle or short of warps. */
double estimate_kernel_ns(const launch_counts *counts, const card_figures *card);
