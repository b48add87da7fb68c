/* Choosing the blocks that answer a question about a reach, in a process of their own. */
#include "backend/reach/search.h"

#include "backend/reach/block.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    AXES = 3,
    GROWTH = 8,
    MOST_ROWS_OF_BLOCKS = 65535,
    WHOLE_GRID_ACCESSES = 1 << 20,
    WHOLE_GRID_THREADS = 1 << 16
};

/* Beyond this an index of type int has wrapped, and passes any guard. */
static const uint64_t most_items = INT32_MAX;

typedef struct visit {
    block_place place;
    block_trace trace;
} visit;

typedef struct search {
    const reach_launch *launch;
    reach_question question;
    reach_answer *answer;
    LIST(visit) visits;
    block_place furthest[MOST_PARAMETERS]; /* in the grid, for each array */
} search;

static bool is_in_grid(const search *state, const block_place *place)
{
    return memcmp(place->shape.grid, state->launch->shape.grid, sizeof place->shape.grid) == 0;
}

static void take_trace(search *state, const visit *made)
{
    state->answer->is_sampled |= made->trace.is_sampled;
    for (size_t i = 0; i < state->launch->array_count; i++) {
        array_reach *reach = &state->answer->arrays[i];
        size_t end = made->trace.arrays[i].end;
        reach->with_more_blocks = larger(reach->with_more_blocks, end);
        if (end > reach->in_grid && is_in_grid(state, &made->place)) {
            reach->in_grid = end;
            state->furthest[i] = made->place;
        }
    }
}

/* Good until the next call. */
static const block_trace *visit_block(search *state, const block_place *place)
{
    FOR_EACH (const visit, known, state->visits)
        if (memcmp(known->place.index, place->index, sizeof place->index) == 0 &&
            memcmp(known->place.shape.grid, place->shape.grid, sizeof place->shape.grid) == 0)
            return &known->trace;
    static visit made;
    made.place = *place;
    reach_block_run(place, state->question == REACH_GLANCE ? EFFORT_LITTLE : state->launch->effort,
                    &made.trace);
    take_trace(state, &made);
    (void)LIST_PUSH(&state->visits, made);
    return &made.trace;
}

/* The grid grows as far as it must to have that block. */
static block_place moved(block_place place, int axis, uint64_t coordinate)
{
    place.index[axis] = (uint32_t)coordinate;
    place.shape.grid[axis] = (uint32_t)larger(place.shape.grid[axis], coordinate + 1);
    return place;
}

static size_t end_at(search *state, size_t array, block_place place)
{
    return visit_block(state, &place)->arrays[array].end;
}

/* The reach rises along the axis from `start`, until a guard stops it at `last` or before. Returns
 * the block at the top. */
static block_place bisect(search *state, size_t array, block_place start, int axis, uint64_t last)
{
    uint64_t low = start.index[axis];
    size_t best = end_at(state, array, start);
    while (low < last) {
        uint64_t middle = (low + last + 1) / 2;
        size_t end = end_at(state, array, moved(start, axis, middle));
        if (end > best) {
            best = end;
            low = middle;
        } else {
            last = middle - 1;
        }
    }
    return moved(start, axis, low);
}

static void climb_in_grid(search *state, size_t array)
{
    for (int step = 0; step < 2 * AXES; step++) {
        int axis = step % AXES;
        block_place start = state->furthest[array];
        uint64_t last = start.shape.grid[axis] - 1;
        size_t best = end_at(state, array, start);
        size_t at_last = end_at(state, array, moved(start, axis, last));
        if (at_last < best || at_last == 0)
            bisect(state, array, start, axis, last);
    }
}

/* Moves *top along the axis while the reach rises. Returns whether no guard was met. */
static bool climb_beyond_grid(search *state, size_t array, int axis, block_place *top)
{
    const launch_shape *shape = &state->launch->shape;
    uint64_t limit = axis == 0 ? most_items / shape_block_threads(shape) : MOST_ROWS_OF_BLOCKS;
    bool has_risen = false;
    for (uint64_t next = shape->grid[axis]; next < limit; next *= GROWTH) {
        size_t best = end_at(state, array, *top);
        size_t end = end_at(state, array, moved(*top, axis, next));
        if (end <= best) {
            if (has_risen)
                *top = bisect(state, array, *top, axis, next - 1);
            return false;
        }
        *top = moved(*top, axis, next);
        has_risen = true;
        if (end > most_items / GROWTH)
            break;
    }
    return has_risen;
}

static bool is_unbounded(search *state, size_t array)
{
    block_place top = state->furthest[array];
    for (int axis = 0; axis < AXES; axis++)
        if (climb_beyond_grid(state, array, axis, &top))
            return true;
    return false;
}

static block_place block_numbered(const launch_shape *shape, uint64_t block)
{
    uint64_t row = block / shape->grid[0];
    return (block_place){.shape = *shape,
                         .index = {(uint32_t)(block % shape->grid[0]),
                                   (uint32_t)(row % shape->grid[1]),
                                   (uint32_t)(row / shape->grid[1])}};
}

static bool is_sought(const search *state, size_t array)
{
    return state->question == REACH_EXTENTS ||
           state->answer->arrays[array].in_grid < state->launch->arrays[array].length;
}

static void search_grid(search *state, uint64_t block_accesses)
{
    const launch_shape *shape = &state->launch->shape;
    uint64_t blocks = shape_blocks(shape);
    bool is_small = blocks <= WHOLE_GRID_THREADS / shape_block_threads(shape) &&
                    blocks * block_accesses <= WHOLE_GRID_ACCESSES;
    for (uint64_t block = 0; is_small && block < blocks; block++) {
        block_place place = block_numbered(shape, block);
        visit_block(state, &place);
    }
    for (size_t i = 0; !is_small && i < state->launch->array_count; i++)
        if (is_sought(state, i))
            climb_in_grid(state, i);
}

static void trace_afresh(block_place place, block_trace *trace)
{
    reach_block_reset_arrays();
    reach_block_run(&place, EFFORT_LITTLE, trace);
}

/* Where the first block's work depends on the grid, any grid shares out all the work. What two
 * spare blocks touch alike is a clamped index, or something that all blocks load. */
static void find_work_left(search *state)
{
    block_place first = block_numbered(&state->launch->shape, 0);
    uint64_t blocks = first.shape.grid[0];
    block_place in_wider_grid = first;
    in_wider_grid.shape.grid[0] = (uint32_t)(2 * blocks + 1);
    block_trace one;
    block_trace other;
    trace_afresh(first, &one);
    trace_afresh(in_wider_grid, &other);
    if (one.places_hash != other.places_hash)
        return;
    block_trace last;
    trace_afresh(moved(first, 0, blocks - 1), &last);
    trace_afresh(moved(first, 0, blocks), &one);
    trace_afresh(moved(first, 0, 2 * blocks + 1), &other);
    for (size_t i = 0; i < state->launch->array_count; i++) {
        touched_range next = one.arrays[i];
        array_reach *reach = &state->answer->arrays[i];
        reach->has_work_left = next.end > 0 && next.first < state->launch->arrays[i].length &&
                               memcmp(&next, &other.arrays[i], sizeof next) != 0;
        reach->has_blocks_past_end = last.arrays[i].first >= state->launch->arrays[i].length &&
                                     next.first > last.arrays[i].first;
        reach->is_unbounded = reach->has_work_left && is_unbounded(state, i);
    }
}

/* Whether a row of threads does otherwise at another y or z: that of its block, or its own. A
 * kernel that touches nothing cannot be seen to ignore them. */
static bool depends_on_row(const launch_shape *given, bool is_of_block)
{
    static const uint32_t rows[] = {1, 2, 3, 9, 70, MOST_ROWS_OF_BLOCKS - 1};
    enum { WIDEST_ROW = 256, ROWS_OF_THREADS = 4 };
    unsigned width = (unsigned)smaller(given->block[0], WIDEST_ROW);
    for (int axis = 1; axis < AXES; axis++) {
        block_place first = {.shape = {{given->grid[0], 1, 1}, {width, 1, 1}, given->shared_bytes},
                             .thread_count = width};
        if (is_of_block)
            first.shape.grid[axis] = MOST_ROWS_OF_BLOCKS;
        else
            first.shape.block[axis] = ROWS_OF_THREADS;
        block_trace wanted;
        block_trace seen;
        trace_afresh(first, &wanted);
        trace_afresh(first, &seen);
        bool has_steady_values = seen.values_hash == wanted.values_hash;
        for (size_t i = 0; i < COUNT_OF(rows) && (is_of_block || rows[i] < ROWS_OF_THREADS); i++) {
            block_place other = first;
            other.index[axis] = is_of_block ? rows[i] : 0;
            other.first_thread = is_of_block ? 0 : rows[i] * width;
            trace_afresh(other, &seen);
            if (wanted.places_hash == 0 || seen.places_hash != wanted.places_hash ||
                (has_steady_values && seen.values_hash != wanted.values_hash))
                return true;
        }
    }
    return false;
}

static void search_reaches(search *state)
{
    const launch_shape *shape = &state->launch->shape;
    block_place first = block_numbered(shape, 0);
    block_place last = block_numbered(shape, shape_blocks(shape) - 1);
    for (size_t i = 0; i < state->launch->array_count; i++)
        state->furthest[i] = first;
    visit_block(state, &last);
    uint64_t block_accesses = visit_block(state, &first)->access_count;
    /* Both ends may lie in a stencil's border. */
    block_place centre = {.shape = *shape,
                          .index = {shape->grid[0] / 2, shape->grid[1] / 2, shape->grid[2] / 2}};
    if (shape_blocks(shape) > shape->grid[0])
        visit_block(state, &centre);
    if (state->question == REACH_GLANCE) {
        block_place next = moved(last, 0, shape->grid[0]);
        visit_block(state, &next);
        return;
    }
    if (state->launch->effort != EFFORT_LITTLE)
        search_grid(state, block_accesses);
    if (state->question == REACH_COVERAGE) {
        find_work_left(state);
        return;
    }
    for (size_t i = 0; i < state->launch->array_count; i++)
        state->answer->arrays[i].is_unbounded = is_unbounded(state, i);
}

/* Fills in the answer as it goes, since the process may be ended at any time. */
static void reach_search(const reach_launch *launch, reach_question question, reach_answer *answer)
{
    static search state;
    state = (search){.launch = launch, .question = question, .answer = answer};
    if (question == REACH_DIMENSIONS) {
        answer->uses_blocks_in_2d = depends_on_row(&launch->shape, true);
        /* A guard may keep all of a block's few rows from showing anything. */
        answer->uses_threads_in_2d =
            answer->uses_blocks_in_2d || depends_on_row(&launch->shape, false);
    } else {
        search_reaches(&state);
    }
    answer->is_complete = true;
}

/* The first two are of processor time, so that a busy machine gets the same answers. */
enum { GLANCE_US = 100000, SEARCH_S = 4, LONGEST_WAIT_S = 60 };

/* A stray write must not reach a file that the parent has mapped, or memory that it shares. */
static bool protect_shared_mappings(const void *kept)
{
    text maps = {0};
    if (file_read("/proc/self/maps", SIZE_MAX / 2, &maps) != WW_OK)
        return false;
    for (char *line = strtok(maps.data, "\n"); line; line = strtok(NULL, "\n")) {
        uintptr_t start = strtoull(line, &line, 16);
        uintptr_t end = strtoull(line + 1, &line, 16);
        if (string_starts(line, " rw") && line[4] == 's' && start != (uintptr_t)kept)
            mprotect((void *)start, end - start, PROT_READ); /* NOLINT(performance-no-int-to-ptr) */
    }
    return true;
}

/* Neither the kernel's printf nor the parent's buffered output may come out here. */
static bool close_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != dirfd(folder))
            close(descriptor);
    }
    return folder && closedir(folder) == 0;
}

static void set_time_limits(reach_question question)
{
    sigset_t none;
    sigemptyset(&none);
    for (int each = 1; each < NSIG; each++)
        signal(each, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    set_process_alarm(LONGEST_WAIT_S);
    struct timeval limit = {.tv_sec = SEARCH_S};
    if (question == REACH_GLANCE)
        limit = (struct timeval){.tv_usec = GLANCE_US};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
}

/* A fork, since a program that only launches kernels need not have the command. A kernel may do
 * anything there, so it is first cut off from its parent. */
static ww_status run_child(const cpu_function *function, const reach_launch *launch,
                           reach_question question, reach_answer *shared)
{
    WW_TRY(process_check_not_stopped());
    pid_t child = fork();
    if (child < 0)
        return FAIL(WW_ERROR_DEVICE, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        set_time_limits(question);
        if (protect_shared_mappings(shared) && close_descriptors() &&
            reach_block_prepare(function, launch))
            reach_search(launch, question, shared);
        _exit(0);
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return WW_OK;
}

ww_status reach_measure(const kernel_image *checked, const reach_launch *launch,
                        reach_question question, reach_answer *answer)
{
    void *function;
    WW_TRY(cpu_load(NULL, text_span(&checked->binary), &checked->signature, &function,
                    &(kernel_resources){0}));
    reach_answer *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ww_status status = shared == MAP_FAILED ? FAIL_MEMORY() : WW_OK;
    if (status == WW_OK) {
        status = run_child(function, launch, question, shared);
        *answer = *shared;
        munmap(shared, sizeof *shared);
    }
    cpu_unload(NULL, function);
    return status;
}
