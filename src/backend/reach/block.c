/* In the process that measures a reach: running one block, and seeing what it touches. Each array
 * is a vast reservation, whose pages get their values when they are first touched. */
#include "backend/reach/block.h"

#include "base/random.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WIDEST_SPACING_BITS = 38,
    NARROWEST_SPACING_BITS = 24,
    FILLED_BYTES = 4096,
    MOST_FILLED_PAGES = 1 << 16,
    MOST_BLOCK_THREADS = 1024,
    HASHED_WRITES = 1024,
    MOST_POLLS = 1 << 18
};

/* In accesses. */
enum {
    SHORT_THREAD = 64,
    GLANCED_THREAD = 1 << 11,
    SHORT_BLOCK = 1 << 16,
    LONGEST_THREAD = 1 << 25,
    LONGEST_WHOLE_BLOCK = 1 << 22
};

typedef struct written_place {
    const void *address;
    size_t size_bytes;
} written_place;

/* The kernel's services take the fibers as their context, and so this is the process's. */
static struct {
    const cpu_function *function;
    const reach_launch *launch;
    _Alignas(16) unsigned char parameters[PARAMETER_LIMIT_BYTES];
    fiber_set *fibers;

    char *memory; /* each array starts in the middle of its part */
    unsigned spacing_bits;
    size_t memory_bytes;
    bool *is_page_filled;
    size_t filled_pages;
    _Alignas(16) char first_pages[MOST_PARAMETERS][FILLED_BYTES];

    const block_place *place;
    void (*body)(unsigned thread);
    block_trace *trace;
    uint64_t accesses_left[MOST_BLOCK_THREADS];
    unsigned furthest_threads[MOST_PARAMETERS];
    volatile sig_atomic_t is_in_kernel;
    bool was_cut;
    unsigned last_cut_thread;
    const void *polled;
    unsigned char polled_byte;
    size_t poll_count;
    size_t write_count;
    written_place writes[HASHED_WRITES];
} watched;

static size_t half_part_bytes(void)
{
    return (size_t)1 << (watched.spacing_bits - 1);
}

static number value_at(const reach_values *values, ww_type type, size_t index, uint64_t seed)
{
    if (values->is_progression)
        return values->first + values->step * (number)index;
    return element_info(type)->is_float ? random_fraction(seed, index)
                                        : (number)(random_bits(seed, index) & 1);
}

static void write_values(size_t array_index, size_t first_index, char *page)
{
    const reach_array *array = &watched.launch->arrays[array_index];
    ww_type type = array->pointer->type;
    for (size_t i = 0; type != WW_TYPE_BYTES && i < FILLED_BYTES / element_info(type)->size_bytes;
         i++) {
        number value = value_at(&array->values, type, first_index + i, array_index);
        element_set(type, page, i, element_fits(type, value) ? value : 0);
    }
}

/* Unless its values rise, one page of an array is as good as another. */
static void fill_page(size_t array_index, size_t offset_bytes, char *page)
{
    const reach_array *array = &watched.launch->arrays[array_index];
    if (array->values.step != 0)
        write_values(array_index, offset_bytes / element_info(array->pointer->type)->size_bytes,
                     page);
    else
        memcpy(page, watched.first_pages[array_index], FILLED_BYTES);
    byte_span contents = array->values.contents;
    if (offset_bytes < contents.size)
        memcpy(page, (const char *)contents.data + offset_bytes,
               smaller(contents.size - offset_bytes, FILLED_BYTES));
}

void reach_block_reset_arrays(void)
{
    madvise(watched.memory, watched.memory_bytes, MADV_DONTNEED);
    madvise(watched.is_page_filled, watched.memory_bytes / FILLED_BYTES, MADV_DONTNEED);
    watched.filled_pages = 0;
}

static void touch_array(size_t position, size_t size_bytes, cpu_access kind, unsigned thread)
{
    size_t index = position >> watched.spacing_bits;
    size_t offset_bytes = position - (index << watched.spacing_bits) - half_part_bytes();
    block_trace *trace = watched.trace;
    trace->places_hash += random_bits(position, thread);
    if (offset_bytes >= half_part_bytes())
        return;
    if (!watched.is_page_filled[position / FILLED_BYTES]) {
        if (watched.filled_pages++ == MOST_FILLED_PAGES)
            reach_block_reset_arrays();
        watched.is_page_filled[position / FILLED_BYTES] = true;
        size_t lead_bytes = position % FILLED_BYTES;
        fill_page(index, offset_bytes - lead_bytes, watched.memory + position - lead_bytes);
    }
    if (kind != CPU_READ && watched.write_count < HASHED_WRITES)
        watched.writes[watched.write_count++] =
            (written_place){watched.memory + position, size_bytes};

    /* In bytes, until the block has run. */
    touched_range *range = &trace->arrays[index];
    range->first = range->end == 0 ? offset_bytes : smaller(range->first, offset_bytes);
    if (offset_bytes + size_bytes >= range->end) {
        range->end = offset_bytes + size_bytes;
        watched.furthest_threads[index] = thread;
    }
}

/* A block that waits for another would use up the search's time, so that ends here. */
static void note_poll(const unsigned char *address)
{
    bool is_same = address == watched.polled && *address == watched.polled_byte;
    watched.poll_count = is_same ? watched.poll_count + 1 : 0;
    watched.polled_byte = *address;
    watched.polled = address;
    if (watched.poll_count == MOST_POLLS)
        _exit(1);
}

static void on_access(void *host, const void *address, unsigned long size, cpu_access kind,
                      void *frame)
{
    if (kind != CPU_READ && kind != CPU_WRITE && kind != CPU_ATOMIC)
        return;
    if (watched.function->is_lock_step)
        fiber_services.access(host, address, size, kind, frame);
    unsigned thread = fibers_current(host);
    if (watched.accesses_left[thread] == 0) {
        watched.was_cut = true;
        watched.last_cut_thread = (unsigned)larger(watched.last_cut_thread, thread);
        fibers_end_thread(host);
    }
    watched.accesses_left[thread]--;
    watched.trace->access_count++;
    size_t position = (uintptr_t)address - (uintptr_t)watched.memory;
    size_t size_bytes = size & CPU_SIZE_BITS;
    if (position >= watched.memory_bytes || size_bytes == 0)
        return;
    touch_array(position, size_bytes, kind, thread);
    if (kind == CPU_ATOMIC || (size & CPU_VOLATILE))
        note_poll(address);
    else
        watched.poll_count = 0;
}

static void run_thread(unsigned fiber)
{
    watched.body(watched.place->first_thread + fiber);
}

static int on_block(void *host, unsigned count, void (*body)(unsigned thread))
{
    watched.body = body;
    unsigned chosen = watched.place->thread_count;
    return fiber_services.run_block(host, chosen ? chosen : count, run_thread);
}

static void on_leave(void *host)
{
    (void)host;
}

/* The block is watched alone, so there are none to wait for. */
static void on_grid_barrier(void *host)
{
    (void)host;
}

/* Made-up values may well be divided by, fail an assertion or be taken for addresses. */
static void on_fault(int signal_number)
{
    (void)signal_number;
    if (!watched.is_in_kernel)
        _exit(1);
    fibers_end_thread(watched.fibers);
}

static void *reserve(size_t size_bytes)
{
    void *memory = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size_bytes, MADV_NOHUGEPAGE);
    return memory;
}

static bool place_arrays(void)
{
    const reach_launch *launch = watched.launch;
    watched.spacing_bits = WIDEST_SPACING_BITS + 1;
    while (!watched.memory && --watched.spacing_bits >= NARROWEST_SPACING_BITS) {
        watched.memory_bytes = launch->array_count << watched.spacing_bits;
        watched.memory = reserve(watched.memory_bytes + FILLED_BYTES);
    }
    watched.is_page_filled = reserve(watched.memory_bytes / FILLED_BYTES + 1);
    for (size_t i = 0; watched.memory && i < launch->array_count; i++) {
        char *start = watched.memory + (2 * i + 1) * half_part_bytes();
        memcpy(watched.parameters + launch->arrays[i].pointer->offset_bytes, &start, sizeof start);
        write_values(i, 0, watched.first_pages[i]);
    }
    return watched.memory && watched.is_page_filled;
}

static void set_variables(void)
{
    const kernel_signature *signature = watched.function->signature;
    for (size_t i = 0; i < signature->variable_count; i++) {
        const device_variable *declared = &signature->variables[i];
        byte_span value = watched.launch->variables[i];
        void *address;
        if (value.size > 0 &&
            cpu_find_variable(NULL, (void *)watched.function, declared->symbol, &address) == WW_OK)
            memcpy(address, value.data, smaller(value.size, declared->value.size_bytes));
    }
}

bool reach_block_prepare(const cpu_function *function, const reach_launch *launch)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    watched.function = function;
    watched.launch = launch;
    memcpy(watched.parameters, launch->parameters, function->signature->parameter_bytes);
    if (!place_arrays() || fibers_reserve(&watched.fibers, MOST_BLOCK_THREADS) != WW_OK)
        return false;
    set_variables();
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_NODEFER},
                  NULL);
    return true;
}

static void allow_each_thread(uint64_t access_count)
{
    for (size_t i = 0; i < MOST_BLOCK_THREADS; i++)
        watched.accesses_left[i] = access_count;
}

static void run_once(void)
{
    const block_place *place = watched.place;
    cpu_services services = fiber_services;
    services.run_block = on_block;
    services.access = on_access;
    services.leave = on_leave;
    services.grid_barrier = on_grid_barrier;
    void *arguments[MOST_PARAMETERS];
    signature_locate_parameters(watched.function->signature, watched.parameters, arguments);
    cpu_launch launch = cpu_launch_of(&place->shape, arguments, &services);
    const uint32_t *grid = place->shape.grid;
    uint64_t block =
        place->index[0] + grid[0] * (place->index[1] + (uint64_t)grid[1] * place->index[2]);
    watched.was_cut = false;
    watched.last_cut_thread = 0;
    watched.is_in_kernel = true;
    watched.function->entry(&launch, watched.fibers, block, block + 1);
    watched.is_in_kernel = false;
}

/* The threads that began furthest on mostly end so too, and so only they run to their ends, unless
 * they show that the whole block is affordable. */
static void run_long_threads(reach_effort effort)
{
    uint64_t allowed = effort == EFFORT_LITTLE ? GLANCED_THREAD : LONGEST_THREAD;
    unsigned last = watched.last_cut_thread;
    allow_each_thread(0);
    watched.accesses_left[last] = allowed;
    for (size_t i = 0; i < watched.launch->array_count; i++)
        watched.accesses_left[watched.furthest_threads[i]] = allowed;
    run_once();
    uint64_t each = allowed - watched.accesses_left[last];
    uint64_t whole = each * shape_block_threads(&watched.place->shape);
    if (effort == EFFORT_LITTLE)
        return;
    watched.trace->access_count += whole;
    if (whole > (effort == EFFORT_FULL ? LONGEST_WHOLE_BLOCK : SHORT_BLOCK))
        return;
    allow_each_thread(4 * each + GLANCED_THREAD);
    run_once();
}

static uint64_t hash_writes(void)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < watched.write_count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, watched.writes[i].address,
               smaller(watched.writes[i].size_bytes, sizeof bits));
        hash += random_bits(bits, i);
    }
    return hash;
}

void reach_block_run(const block_place *place, reach_effort effort, block_trace *trace)
{
    memset(trace, 0, sizeof *trace);
    memset(watched.furthest_threads, 0, sizeof watched.furthest_threads);
    watched.place = place;
    watched.trace = trace;
    watched.write_count = watched.poll_count = 0;
    allow_each_thread(SHORT_THREAD);
    run_once();
    if (watched.was_cut)
        run_long_threads(effort);
    trace->is_sampled = watched.was_cut;
    trace->values_hash = hash_writes();
    for (size_t i = 0; i < watched.launch->array_count; i++) {
        size_t item_bytes = watched.launch->arrays[i].item_bytes;
        touched_range *range = &trace->arrays[i];
        *range = (touched_range){range->first / item_bytes, divide_up(range->end, item_bytes)};
    }
}
