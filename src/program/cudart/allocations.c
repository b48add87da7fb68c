/* The program's allocations: their places in the arena, their records, and the device's total. */
#include "program/cudart/allocations.h"

#include "base/shared_memory.h"
#include "program/arena.h"
#include "program/cudart/call.h"
#include "program/cudart/connection.h"
#include "program/cudart/observer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define CARD_BYTES ((size_t)80 << 30)

typedef LIST(allocation *) allocation_list;

static allocation_list slots; /* in the order of their addresses */
static allocation_list variables;
static allocation_list registered;
static uintptr_t next_slot = ARENA_ADDRESS;
static uint64_t made_count;
static size_t used_bytes;

size_t allocations_total_bytes(void)
{
    static size_t total_bytes;
    if (total_bytes == 0)
        total_bytes = smaller(CARD_BYTES, host_memory_available_bytes());
    return total_bytes;
}

size_t allocations_free_bytes(void)
{
    return allocations_total_bytes() - smaller(used_bytes, allocations_total_bytes());
}

static uintptr_t slot_start(const allocation *holder)
{
    return (uintptr_t)holder->address - ARENA_GAP_BYTES;
}

static uintptr_t slot_end(const allocation *holder)
{
    return slot_start(holder) + arena_slot_bytes(holder->size_bytes);
}

/* How many slots start at or before the address. */
static size_t slots_up_to(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = slots.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (slot_start(slots.items[middle]) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Moves next_slot on to where there is room. Returns the index of the slot after that, or SIZE_MAX.
 */
static size_t find_room(size_t slot_bytes)
{
    size_t index = slots_up_to(next_slot - 1);
    for (; index < slots.count && slot_start(slots.items[index]) < next_slot + slot_bytes; index++)
        next_slot = slot_end(slots.items[index]);
    return next_slot + slot_bytes <= ARENA_ADDRESS + ARENA_BYTES ? index : SIZE_MAX;
}

/* Only when the arena's end is reached, after a million allocations or so. */
static void reuse_addresses(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < slots.count; i++)
        if (!slots.items[i]->is_released)
            slots.items[kept++] = slots.items[i];
    slots.count = kept;
    next_slot = ARENA_ADDRESS;
}

static cudaError_t place(allocation *made)
{
    char *writable;
    CUDA_TRY(connection_open_arena(&writable));
    size_t slot_bytes = arena_slot_bytes(made->size_bytes);
    size_t index = find_room(slot_bytes);
    if (index == SIZE_MAX) {
        reuse_addresses();
        index = find_room(slot_bytes);
    }
    if (index == SIZE_MAX)
        return REFUSE(cudaErrorMemoryAllocation, "there are too many allocations");
    made->address = pointer_of_address(next_slot + ARENA_GAP_BYTES);
    made->bytes = writable + ((uintptr_t)made->address - ARENA_ADDRESS);
    bool is_hosts = made->kind == MEMORY_PINNED || made->kind == MEMORY_MANAGED;
    if ((is_hosts && !arena_open((uintptr_t)made->address, made->size_bytes)) ||
        LIST_PUSH(&slots, made) != WW_OK)
        return REFUSE_MEMORY();
    memmove((void *)&slots.items[index + 1], (void *)&slots.items[index],
            (slots.count - 1 - index) * sizeof(allocation *));
    slots.items[index] = made;
    next_slot += slot_bytes;
    return cudaSuccess;
}

/* A failure is sticky, and so the next call's. */
static void tell_device(message_kind kind, const allocation *subject)
{
    memory_message message = {subject->number, (uintptr_t)subject->address, subject->size_bytes,
                              subject->kind};
    connection_ask(kind, &(byte_span){&message, sizeof message}, 1, NULL, 0);
}

static size_t counted_bytes(const allocation *holder)
{
    bool is_counted = holder->kind == MEMORY_DEVICE && !holder->is_internal && !holder->is_graphs;
    return is_counted ? holder->size_bytes : 0;
}

static void announce(allocation *made)
{
    if (made->is_internal)
        return;
    made->number = ++made_count;
    if (call_current() && !made->name)
        made->made = call_current()->site;
    used_bytes += counted_bytes(made);
    tell_device(MESSAGE_ALLOCATE, made);
    NOTIFY(allocated, made);
}

cudaError_t allocation_create_like(allocation wanted, allocation **made)
{
    size_t room_bytes =
        wanted.kind == MEMORY_DEVICE ? allocations_free_bytes() : allocations_total_bytes();
    if (wanted.size_bytes > room_bytes)
        return REFUSE(cudaErrorMemoryAllocation, "it asks for %zu bytes, and %zu are free",
                      wanted.size_bytes, room_bytes);
    if (list_reserve((void *)&registered.items, &registered.capacity, registered.count + 1,
                     sizeof(allocation *)) != WW_OK)
        return REFUSE_MEMORY();
    allocation *record = malloc(sizeof *record);
    if (!record)
        return REFUSE_MEMORY();
    *record = wanted;
    cudaError_t error = place(record);
    if (error != cudaSuccess) {
        free(record);
        return error;
    }
    if (record->registered)
        registered.items[registered.count++] = record;
    announce(record);
    *made = record;
    return call_sticky_error();
}

cudaError_t allocation_create(memory_kind kind, size_t size_bytes, allocation **made)
{
    return allocation_create_like((allocation){.kind = kind, .size_bytes = size_bytes}, made);
}

cudaError_t allocation_add_variable(allocation wanted, allocation **made)
{
    allocation *record = malloc(sizeof *record);
    if (!record || LIST_PUSH(&variables, record) != WW_OK) {
        free(record);
        return REFUSE_MEMORY();
    }
    *record = wanted;
    announce(record);
    *made = record;
    return cudaSuccess;
}

void allocation_discard(const allocation *unused)
{
    off_t offset = (off_t)(slot_start(unused) - ARENA_ADDRESS);
    size_t slot_bytes = arena_slot_bytes(unused->size_bytes);
    fallocate(arena_descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
              (off_t)slot_bytes);
    /* Mapping the slot anew gives back its page tables. */
    char *slot = unused->bytes - ARENA_GAP_BYTES;
    if (mmap(slot, slot_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE | MAP_FIXED,
             arena_descriptor(), offset) != MAP_FAILED)
        madvise(slot, slot_bytes, MADV_DONTDUMP);
}

static void forget_registered(const allocation *freed)
{
    for (size_t i = 0; i < registered.count; i++)
        if (registered.items[i] == freed)
            registered.items[i] = registered.items[--registered.count];
}

static void release_here(allocation *freed)
{
    if (!freed->freed.name && call_current())
        freed->freed = call_current()->site;
    if (!freed->is_internal)
        NOTIFY(released, freed);
    freed->is_released = true;
    used_bytes -= counted_bytes(freed);
    if (freed->kind == MEMORY_VARIABLE)
        return;
    if (freed->registered)
        forget_registered(freed);
    if (freed->kind == MEMORY_PINNED || freed->kind == MEMORY_MANAGED)
        arena_close((uintptr_t)freed->address, freed->size_bytes);
    allocation_discard(freed);
}

void allocation_release(allocation *freed)
{
    if (freed->is_released)
        return;
    release_here(freed);
    tell_device(MESSAGE_FREE, freed);
}

void allocations_reset(void)
{
    allocation *each;
    for (size_t i = 0; (each = allocation_by_index(i)); i++) {
        if (each->kind == MEMORY_MANAGED && each->name)
            tell_device(MESSAGE_ALLOCATE, each);
        else if (!each->is_released)
            release_here(each);
    }
    variables.count = 0;
}

allocation *allocation_near(const void *address)
{
    size_t count = slots_up_to((uintptr_t)address);
    allocation *found = count > 0 ? slots.items[count - 1] : NULL;
    return found && (uintptr_t)address < slot_end(found) ? found : NULL;
}

allocation *allocation_at(const void *address)
{
    uintptr_t wanted = (uintptr_t)address;
    allocation *near = allocation_near(address);
    if (near)
        return wanted - (uintptr_t)near->address <= near->size_bytes ? near : NULL;
    for (size_t i = 0; i < registered.count; i++)
        if (wanted - (uintptr_t)registered.items[i]->registered < registered.items[i]->size_bytes)
            return registered.items[i];
    for (size_t i = 0; i < variables.count; i++)
        if (wanted - (uintptr_t)variables.items[i]->address < variables.items[i]->size_bytes)
            return variables.items[i];
    return NULL;
}

allocation *allocation_by_index(size_t index)
{
    if (index < slots.count)
        return slots.items[index];
    return index - slots.count < variables.count ? variables.items[index - slots.count] : NULL;
}

allocation *allocation_registered(size_t index)
{
    return index < registered.count ? registered.items[index] : NULL;
}

bool allocations_overlap_registered(const void *start, size_t size_bytes)
{
    for (size_t i = 0; i < registered.count; i++) {
        uintptr_t other = (uintptr_t)registered.items[i]->registered;
        if (other < (uintptr_t)start + size_bytes &&
            (uintptr_t)start < other + registered.items[i]->size_bytes)
            return true;
    }
    return false;
}

const char *allocation_kind_name(const allocation *owner)
{
    static const char *const names[] = {[MEMORY_DEVICE] = "device memory",
                                        [MEMORY_PINNED] = "pinned host memory",
                                        [MEMORY_MANAGED] = "managed memory",
                                        [MEMORY_REGISTERED] = "registered host memory",
                                        [MEMORY_VARIABLE] = "a device variable"};
    return owner ? names[owner->kind] : "host memory";
}

static bool has_span(const memory_range *range)
{
    size_t bytes;
    return range->width_bytes < ARENA_BYTES &&
           !__builtin_mul_overflow(range->rows - 1, range->row_pitch_bytes, &bytes) &&
           bytes < ARENA_BYTES &&
           !__builtin_mul_overflow(range->slices - 1, range->slice_pitch_bytes, &bytes) &&
           bytes < ARENA_BYTES;
}

static cudaError_t refuse_freed(const allocation *freed, const char *role)
{
    if (call_current())
        call_current()->freed_argument = freed;
    return REFUSE(cudaErrorInvalidValue, "%s has been freed already", role);
}

cudaError_t range_resolve(memory_range *range, const char *role)
{
    allocation *owner = range->owner = allocation_at(range->address);
    if (range->width_bytes == 0 || range->rows == 0 || range->slices == 0)
        return cudaSuccess;
    if (!range->address)
        return REFUSE(cudaErrorInvalidValue, "%s is NULL", role);
    if (!has_span(range))
        return REFUSE(cudaErrorInvalidValue,
                      "the size of %s is negative, or larger than any memory", role);
    if (!owner && (uintptr_t)range->address - ARENA_ADDRESS < ARENA_BYTES)
        return REFUSE(cudaErrorInvalidValue, "%s is a device address outside every allocation",
                      role);
    if (!owner)
        return cudaSuccess;
    if (owner->is_released)
        return refuse_freed(owner, role);
    size_t offset = (uintptr_t)range->address - (uintptr_t)owner->address;
    if (offset > owner->size_bytes)
        offset = (uintptr_t)range->address - (uintptr_t)owner->registered;
    if (range_span_bytes(range) > owner->size_bytes - offset)
        return REFUSE(cudaErrorInvalidValue, "it takes %zu bytes of %s, which has only %zu",
                      range_span_bytes(range), role, owner->size_bytes - offset);
    return cudaSuccess;
}

cudaError_t range_resolve_device(memory_range *range, const char *role)
{
    CUDA_TRY(range_resolve(range, role));
    if (!range->owner && range_span_bytes(range) > 0)
        return REFUSE(cudaErrorInvalidValue, "%s is host memory, not device memory", role);
    return cudaSuccess;
}

cudaError_t allocation_to_free(const void *pointer, bool is_pinned, allocation **found)
{
    allocation *owner = *found = allocation_at(pointer);
    bool is_device = owner && (owner->kind == MEMORY_DEVICE || owner->kind == MEMORY_MANAGED);
    if (is_pinned ? !owner || owner->kind != MEMORY_PINNED : !is_device)
        return REFUSE(cudaErrorInvalidValue, "the pointer is to %s, which this call does not free",
                      allocation_kind_name(owner));
    if (owner->name)
        return REFUSE(cudaErrorInvalidValue, "the pointer is to the variable `%s`", owner->name);
    if (owner->is_released || owner->freed.name)
        return refuse_freed(owner, "the memory");
    if (owner->address != pointer)
        return REFUSE(cudaErrorInvalidValue,
                      "the pointer is %td bytes past the start of its allocation",
                      (const char *)pointer - owner->address);
    return cudaSuccess;
}

void *allocation_map(allocation *owner, const void *pointer)
{
    size_t offset = (uintptr_t)pointer - (uintptr_t)owner->registered;
    if (!owner->registered || offset >= owner->size_bytes)
        return (void *)pointer;
    owner->is_mapped = true;
    return owner->address + offset;
}
