/* Following allocations, marking what copies write, and stamping what they and the host use. */
#include "program/cudart/checks/memory_use.h"

#include "check/address_index.h"
#include "program/cudart/checks/work_order.h"

enum { REMEMBERED_CODES = 1024 };

static LIST(tracked_allocation *) tracked; /* by the runtime's number */
static address_index addresses;            /* as the host's code uses them */
static _Thread_local bool is_in_stream;

/* Around all memory that both sides may use: the arena's, and what the program has registered. */
static struct {
    _Atomic uintptr_t start, end;
} shared_spans[2];

/* The work that was queued last when the host last used such memory. */
static uint32_t latest_host_use;

/* The running work's write over another stream's, which is a race if the bytes change. */
static struct {
    const char *bytes; /* NULL for none */
    text before;
    stream_conflict conflict;
} overwrite;

/* The others are filled by the runtime itself, or by host code that may not be seen. */
static bool starts_unwritten(const allocation *made)
{
    static const char *const calls[] = {
        "cudaMalloc",       "cudaMallocPitch",         "cudaMalloc3D",
        "cudaMallocAsync",  "cudaMallocFromPoolAsync", "cudaMallocArray",
        "cudaMalloc3DArray"};
    for (size_t i = 0; made->made.name && i < COUNT_OF(calls); i++)
        if (string_equal(made->made.name, calls[i]))
            return made->kind == MEMORY_DEVICE;
    return false;
}

void memory_use_add(const allocation *made)
{
    allocation_registry *registry = &checks_log->registry;
    if (made->kind == MEMORY_VARIABLE || made->is_internal)
        return;
    while (tracked.count <= made->number)
        if (registry->count == MOST_ALLOCATIONS || LIST_PUSH(&tracked, NULL) != WW_OK)
            abort();
    tracked_allocation *added = tracked.items[made->number] = &registry->items[registry->count];
    FORMAT(added->name, "%s", made->name ? made->name : "");
    added->start = (uintptr_t)made->address;
    added->size_bytes = made->size_bytes;
    added->is_on_device = made->kind == MEMORY_DEVICE;
    added->site = site_of_call(&made->made);
    added->written_bytes = starts_unwritten(made) ? 0 : made->size_bytes;
    uintptr_t start = (uintptr_t)(made->registered ? made->registered : made->address);
    if (address_index_add(&addresses, (address_range){start, made->size_bytes, registry->count}) !=
        WW_OK)
        abort();
    registry->count++;
    if (added->is_on_device)
        return;
    __typeof__(*shared_spans) *span = &shared_spans[made->registered != NULL];
    span->start = span->end ? smaller(span->start, start) : start;
    span->end = larger(span->end, start + made->size_bytes);
}

tracked_allocation *memory_use_find(const allocation *asked)
{
    return asked && asked->number < tracked.count ? tracked.items[asked->number] : NULL;
}

void memory_use_release(const allocation *freed)
{
    tracked_allocation *record = memory_use_find(freed);
    if (record && !record->freed_site)
        allocation_retire(&checks_log->registry, record, site_of_call(&freed->freed));
}

static size_t row_count(const memory_range *range)
{
    return range->width_bytes > 0 ? range->rows * range->slices : 0;
}

/* From the start of the range's owner. */
static size_t row_offset(const memory_range *range, size_t row)
{
    const allocation *owner = range->owner;
    return (size_t)(range_bytes(range) - (owner->registered ? owner->registered : owner->bytes)) +
           row / range->rows * range->slice_pitch_bytes +
           row % range->rows * range->row_pitch_bytes;
}

static void stamp_range(const memory_range *range, tracked_allocation *record)
{
    for (size_t row = 0; row < row_count(range); row++) {
        used_range use = {&checks_log->registry, record, row_offset(range, row), range->width_bytes,
                          .kind = range->is_written ? CPU_WRITE : CPU_READ};
        stream_conflict conflict;
        if (!stream_history_use(&checks_log->streams, &checks_log->running, &use, &conflict) ||
            overwrite.bytes)
            continue;
        overwrite.conflict = conflict;
        overwrite.bytes = range_bytes(range) + (conflict.offset_bytes - row_offset(range, 0));
        text_append(&overwrite.before, overwrite.bytes,
                    use.offset_bytes + use.size_bytes - conflict.offset_bytes);
    }
}

static void mark_range(const operation *next, const memory_range *range, tracked_allocation *record)
{
    const memory_range *source = next->kind == OPERATION_COPY ? &next->ranges[1] : NULL;
    const tracked_allocation *origin = source ? memory_use_find(source->owner) : NULL;
    for (size_t row = 0; row < row_count(range); row++)
        allocation_copy_written(&checks_log->registry, record, row_offset(range, row), origin,
                                origin ? row_offset(source, row) : 0, range->width_bytes);
    if (!record->short_copy_site && next->kind != OPERATION_LIBRARY && row_count(range) == 1 &&
        row_offset(range, 0) == 0 && range->width_bytes < record->size_bytes) {
        record->short_copy_site = checks_log->streams.work[checks_log->running.number].site;
        record->short_copy_bytes = range->width_bytes;
    }
}

/* A copy may pass unwritten bytes on, but a library's routine computes with each number. */
static void check_operand(const memory_range *range, const tracked_allocation *record)
{
    for (size_t row = 0; row < row_count(range); row++) {
        size_t start = row_offset(range, row);
        for (size_t offset = larger(start, record->written_bytes);
             offset < start + range->width_bytes; offset += sizeof(float)) {
            if (allocation_is_written(&checks_log->registry, record, offset, sizeof(float)))
                continue;
            uint32_t site = checks_log->streams.work[checks_log->running.number].site;
            host_defect *found = host_defect_add(HOST_UNWRITTEN_OPERAND, site, "");
            if (found && found->count == 1) {
                found->allocation = (uint32_t)(record - checks_log->registry.items);
                FORMAT(found->reason, "byte %zu", offset);
            }
            return;
        }
    }
}

/* As when a grid is too small. Fewer bytes than this may be a struct's padding. */
static void check_result(const memory_range *range, const tracked_allocation *record)
{
    enum { FEWEST_BYTES = 8 };
    size_t start = row_offset(range, 0);
    size_t end = start + range->width_bytes;
    size_t first = end;
    while (first > start && !allocation_is_written(&checks_log->registry, record, first - 1, 1))
        first--;
    if (end - first < FEWEST_BYTES)
        return;
    uint32_t site = checks_log->streams.work[checks_log->running.number].site;
    host_defect *found = host_defect_add(HOST_UNWRITTEN_RESULT, site, "");
    if (found && found->count == 1) {
        found->allocation = (uint32_t)(record - checks_log->registry.items);
        FORMAT(found->reason, "the last %zu of the %zu bytes", end - first, end - start);
    }
}

static bool is_copy_to_host(const operation *next)
{
    const allocation *target = next->ranges[0].owner;
    return next->kind == OPERATION_COPY && (!target || target->kind == MEMORY_PINNED);
}

void memory_use_begin(const operation *next)
{
    running_work *running = &checks_log->running;
    is_in_stream = true;
    if (next->kind == OPERATION_ALLOCATE || next->kind == OPERATION_FREE)
        return;
    running->has_rivals |= running->number > 0 && running->number <= latest_host_use;
    for (const memory_range *range = next->ranges; range < next->ranges + next->range_count;
         range++) {
        tracked_allocation *record = memory_use_find(range->owner);
        if (!record || record->freed_site)
            continue;
        if (running->has_rivals)
            stamp_range(range, record);
        if (next->kind == OPERATION_LIBRARY && range->is_read)
            check_operand(range, record);
        if (is_copy_to_host(next) && range->is_read && row_count(range) == 1)
            check_result(range, record);
        if (range->is_written)
            mark_range(next, range, record);
    }
}

void memory_use_end(const operation *done)
{
    is_in_stream = false;
    if (done->kind == OPERATION_HOST_FUNCTION || !overwrite.bytes)
        return;
    if (memcmp(overwrite.bytes, text_string(&overwrite.before), overwrite.before.size) != 0)
        stream_history_add(&checks_log->streams, &checks_log->registry, &overwrite.conflict);
    text_free(&overwrite.before);
    overwrite.bytes = NULL;
}

bool memory_use_is_in_stream(void)
{
    return is_in_stream;
}

static const address_range *range_holding(uintptr_t address)
{
    const address_range *nearest = address_index_nearest(&addresses, address);
    return nearest && address - nearest->start < nearest->size_bytes ? nearest : NULL;
}

static __attribute__((noinline)) void stamp_host_use(uintptr_t address, size_t size_bytes,
                                                     cpu_access kind, const void *code)
{
    static struct {
        const void *code;
        uint32_t site;
    } recent[REMEMBERED_CODES];
    checks_lock();
    const address_range *range = range_holding(address);
    tracked_allocation *record = range ? &checks_log->registry.items[range->number] : NULL;
    if (record && !record->is_on_device && !record->freed_site) {
        size_t slot = (uintptr_t)code % REMEMBERED_CODES;
        if (recent[slot].code != code) {
            recent[slot].code = code;
            recent[slot].site = site_of_caller();
        }
        size_t offset_bytes = address - range->start;
        latest_host_use = work_order_latest();
        stream_history_use_on_host(
            latest_host_use, &(used_range){&checks_log->registry, record, offset_bytes,
                                           smaller(size_bytes, range->size_bytes - offset_bytes),
                                           kind, recent[slot].site, false});
    }
    checks_unlock();
}

void memory_use_on_host(const void *address, size_t size_bytes, cpu_access kind, const void *code)
{
    uintptr_t place = (uintptr_t)address;
    if (work_pending_count == 0 || size_bytes == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(shared_spans); i++)
        if (place >= shared_spans[i].start && place < shared_spans[i].end && !is_in_stream)
            stamp_host_use(place, size_bytes, kind, code);
}

bool memory_use_explain_fault(uintptr_t address, uint32_t site)
{
    /* free() and delete begin by reading the word before their block. */
    uintptr_t after_word = address + sizeof(size_t);
    const address_range *given = range_holding(after_word);
    host_defect *misfreed =
        given && given->start == after_word ? host_defect_add(HOST_WRONG_FREE, site, "") : NULL;
    if (misfreed)
        misfreed->allocation = (uint32_t)given->number;
    const address_range *range = range_holding(address);
    const tracked_allocation *record = range ? &checks_log->registry.items[range->number] : NULL;
    if (!record || record->start != range->start || !(record->is_on_device || record->freed_site))
        return misfreed != NULL;
    host_defect *found =
        host_defect_add(record->is_on_device ? HOST_DEVICE_ACCESS : HOST_FREED_ACCESS, site, "");
    if (found)
        found->allocation = (uint32_t)range->number;
    return true;
}
