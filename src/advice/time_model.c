/* A model of a GPU as four parts. Its constants are an H100's, from kernels that each load one. */
#include "advice/time_model.h"

#include <math.h>

const card_figures nominal_card = {.name = "H100 SXM",
                                   .multiprocessors = 132,
                                   .cycles_per_ns = 1.98,
                                   .bytes_per_ns = 3000,
                                   .float32_per_ns = 66900,
                                   .float64_per_ns = 33450,
                                   .launch_ns = 3700};

/* Of one multiprocessor. */
enum { ISSUES_A_CYCLE = 4, RESIDENT_WARPS = 64, RESIDENT_BLOCKS = 32 };

/* The cycles for each wavefront, where a read takes one. */
enum { GLOBAL_WRITE_CYCLES = 4, SHARED_INTEGER_ATOMIC_CYCLES = 2, SHARED_FLOAT_ATOMIC_CYCLES = 8 };

/* That a lone warp waits, with a few loads under way at once. */
enum { INSTRUCTION_WAIT_CYCLES = 4, LOAD_WAIT_CYCLES = 60 };

/* Narrower lanes keep too few bytes under way, and take as long as this many would. */
enum { FILLING_LANE_BYTES = 4 };

/* A special function takes the time of this many plain operations. */
enum { SPECIAL_OPERATION_COST = 16 };

static const double atomic_turn_ns = 1.8;
static const double empty_kernel_ns = 900;

void part_times_add(part_times *sum, const part_times *added, double factor)
{
    sum->memory_ns = fmax(sum->memory_ns + factor * added->memory_ns, 0);
    sum->cache_ns = fmax(sum->cache_ns + factor * added->cache_ns, 0);
    sum->issue_ns = fmax(sum->issue_ns + factor * added->issue_ns, 0);
    sum->atomics_ns = fmax(sum->atomics_ns + factor * added->atomics_ns, 0);
}

double part_times_total(const part_times *times)
{
    return hypot(hypot(times->memory_ns, times->cache_ns),
                 hypot(times->issue_ns, times->atomics_ns));
}

static double cycles_to_ns(double cycles, const card_figures *card)
{
    return cycles / (card->multiprocessors * card->cycles_per_ns);
}

/* An array's bytes are shared out among its accesses. */
static double time_of_bytes(const launch_counts *counts, const counted_access *access, double bytes,
                            const card_figures *card)
{
    return bytes * access->figures.bytes / array_of(counts, access)->asked_bytes /
           card->bytes_per_ns;
}

double time_of_unused_bytes(const launch_counts *counts, const counted_access *access,
                            const card_figures *card)
{
    const counted_array *array = array_of(counts, access);
    return time_of_bytes(counts, access, array->fetched_bytes - array->distinct_bytes, card);
}

double time_of_narrow_lanes(const launch_counts *counts, const counted_access *access,
                            const card_figures *card)
{
    double slowdown = FILLING_LANE_BYTES * access->figures.lanes / access->figures.bytes;
    return fmax(slowdown - 1, 0) *
           time_of_bytes(counts, access, array_of(counts, access)->distinct_bytes, card);
}

static double cycles_of_wavefront(const launch_counts *counts, const counted_access *access)
{
    if (!is_in_shared(counts, access))
        return access->facts.kind == CPU_READ ? 1 : GLOBAL_WRITE_CYCLES;
    if (access->facts.kind != CPU_ATOMIC)
        return 1;
    return access->facts.is_integer_atomic ? SHARED_INTEGER_ATOMIC_CYCLES
                                           : SHARED_FLOAT_ATOMIC_CYCLES;
}

part_times time_of_access(const launch_counts *counts, const counted_access *access,
                          const card_figures *card)
{
    const counted_array *array = array_of(counts, access);
    const access_figures *figures = &access->figures;
    double atomic_share = access->facts.kind == CPU_ATOMIC ? figures->lanes / array->atomics : 0;
    return (part_times){
        .memory_ns = time_of_bytes(counts, access, array->fetched_bytes, card) +
                     time_of_narrow_lanes(counts, access, card),
        .cache_ns = cycles_to_ns(figures->wavefronts * cycles_of_wavefront(counts, access), card),
        .issue_ns = cycles_to_ns(figures->requests / ISSUES_A_CYCLE, card),
        .atomics_ns = atomic_share * array->busiest_line * atomic_turn_ns};
}

/* The units work side by side. The host needs more integer operations than a GPU, so those count
 * at the rate of floats, which is higher than their own. */
double arithmetic_floor_ns(const counted_work *work, const card_figures *card)
{
    double single = fmax(fmax(work->float32_operations, work->integer_operations),
                         SPECIAL_OPERATION_COST * work->special_operations);
    return fmax(single / card->float32_per_ns, work->float64_operations / card->float64_per_ns);
}

part_times time_of_work(const counted_work *work, const card_figures *card)
{
    double issue_ns = cycles_to_ns(work->instructions.requests / ISSUES_A_CYCLE, card);
    return (part_times){.issue_ns = fmax(issue_ns, arithmetic_floor_ns(work, card))};
}

part_times time_of_line(const launch_counts *counts, size_t line, const card_figures *card)
{
    part_times sum = time_of_work(&counts->lines.items[line].work, card);
    FOR_EACH (const counted_access, access, counts->accesses) {
        part_times own = time_of_access(counts, access, card);
        part_times_add(&sum, &own, access->line == line);
    }
    return sum;
}

part_times time_of_launch(const launch_counts *counts, const card_figures *card)
{
    part_times sum = time_of_work(&counts->work, card);
    FOR_EACH (const counted_access, access, counts->accesses) {
        part_times own = time_of_access(counts, access, card);
        part_times_add(&sum, &own, 1);
    }
    return sum;
}

/* However idle the card is, a warp's instructions come one after another. */
static double time_of_waiting(const launch_counts *counts, const card_figures *card)
{
    double cycles = INSTRUCTION_WAIT_CYCLES * counts->work.instructions.requests;
    FOR_EACH (const counted_access, access, counts->accesses) {
        bool is_global_load = access->facts.kind == CPU_READ && !is_in_shared(counts, access);
        cycles += access->figures.requests *
                  (is_global_load ? LOAD_WAIT_CYCLES : INSTRUCTION_WAIT_CYCLES);
    }
    double block_warps = (double)divide_up(shape_block_threads(&counts->shape), WARP_THREADS);
    double resident = card->multiprocessors * fmin(RESIDENT_WARPS, RESIDENT_BLOCKS * block_warps);
    return cycles / card->cycles_per_ns /
           fmin(resident, block_warps * (double)shape_blocks(&counts->shape));
}

double estimate_kernel_ns(const launch_counts *counts, const card_figures *card)
{
    part_times times = time_of_launch(counts, card);
    double crowding = fmax(card->multiprocessors / (double)shape_blocks(&counts->shape), 1);
    times.cache_ns *= crowding;
    times.issue_ns *= crowding;
    return empty_kernel_ns + fmax(part_times_total(&times), time_of_waiting(counts, card));
}

double working_share(const launch_counts *counts)
{
    return 1 - empty_kernel_ns / estimate_kernel_ns(counts, &nominal_card);
}
