/* Sorting: a pass for each byte of the keys, from the lowest. */
#include "runtime/pool.h"
#include "vector/pieces.h"
#include "vector/reduce.h"

#include <embedded.h>
#include <math.h>

/* As in sort_entry.cuh. */
enum { COUNT, PASS, IS_COUNTING, KEY_ORDER, SCRATCH, MOVED_VALUES, MOVED_KEYS, OWN_PARAMETERS };

/* As in sort_kernel.cuh. */
enum { DIGITS = 256, MOST_PASSES = 8, RESIDENT_BLOCKS = 3 };
enum { HEAD_WORDS = MOST_PASSES * (DIGITS + 1) };

typedef struct key_order {
    uint64_t magnitude;
    uint64_t infinity;
    uint64_t flipped;
} key_order;

/* What a thread holds in the 80 registers that RESIDENT_BLOCKS leave it. */
enum { NARROW_ITEMS = 24, WIDE_ITEMS = 16, WIDEST_ITEMS = 12 };

enum { HOST_BLOCKS = 64, HOST_LEAST_BLOCK_ELEMENTS = 1 << 16 };

/* The operands are the keys, and perhaps the values. */
static work_division divide(const vector_call *call, const code_traits *traits)
{
    (void)traits;
    if (call->device->info.is_host)
        return (work_division){1, 1, 1};
    bool has_wide_keys = call->operands[0].type == WW_TYPE_UINT64;
    if (call->operand_count == 1)
        return (work_division){1, has_wide_keys ? WIDE_ITEMS : NARROW_ITEMS, DIGITS};
    bool has_wide_values = call->operands[1].type == WW_TYPE_UINT64;
    return (work_division){1, has_wide_keys && has_wide_values ? WIDEST_ITEMS : WIDE_ITEMS, DIGITS};
}

const vector_algorithm sort_algorithm = {.title = "the sort",
                                         .kernel_name = "ww_sort",
                                         .definitions = {embedded_sort_kernel},
                                         .entry = embedded_sort_entry,
                                         .own_parameter_count = OWN_PARAMETERS,
                                         .needs_value = true,
                                         .divide = divide};

static key_order order_of(const ww_array *keys, ww_order order)
{
    const element_type *type = element_info(keys->type);
    uint64_t sign = (uint64_t)1 << (8 * type->size_bytes - 1);
    key_order found = {UINT64_MAX, UINT64_MAX, type->lowest < 0 ? sign : 0};
    if (type->is_float) {
        any_element infinity;
        element_set(keys->type, &infinity, 0, INFINITY);
        found.infinity = integer_bits(element_get(array_as_bits(keys).type, &infinity, 0));
        found.magnitude = sign - 1;
    }
    found.flipped ^= order == WW_ORDER_DESCENDING ? UINT64_MAX : 0;
    return found;
}

/* The keys or the values, on their way. Pass p writes buffers[p % 2]. */
typedef struct column {
    ww_array source; /* of the next pass, as bits */
    ww_array *buffers[2];
} column;

typedef struct sorting {
    ww_device *device;
    key_order order;
    int pass_count;
    size_t column_count;
    column columns[2];
    pool_block scratch;
} sorting;

/* Takes over an array that the piece owns: after the first pass it is free for the second. */
static ww_status add_column(sorting *work, piece_values *values)
{
    const ww_array *array = values->array;
    column *added = &work->columns[work->column_count++];
    added->source = array_as_bits(array);
    added->buffers[1] = values->owned;
    values->owned = NULL;
    for (int i = 0; i < 2 && i < work->pass_count; i++)
        if (!added->buffers[i])
            WW_TRY(ww_array_create(work->device, array->type, array->count, &added->buffers[i]));
    return WW_OK;
}

static ww_status prepare_pass(const sorting *work, int pass, vector_launch *launch)
{
    const ww_operand operands[] = {ww_vector("key", &work->columns[0].source),
                                   ww_vector("value", &work->columns[1].source)};
    vector_call call;
    WW_TRY(
        call_read(work->device, &sort_algorithm, "key", operands, work->column_count, NULL, &call));
    WW_TRY(launch_prepare(&call, launch));
    const ww_array *values = work->columns[1].buffers[pass % 2];
    launch_set(launch, COUNT, &call.length);
    launch_set(launch, PASS, &pass);
    launch_set(launch, KEY_ORDER, &work->order);
    launch_set(launch, MOVED_VALUES, &(void *){values ? values->pointer : NULL});
    launch_set(launch, MOVED_KEYS, &work->columns[0].buffers[pass % 2]->pointer);
    return WW_OK;
}

static ww_status launch_blocks(const sorting *work, vector_launch *launch, bool is_counting,
                               size_t block_count)
{
    launch_set(launch, IS_COUNTING, &is_counting);
    launch_set(launch, SCRATCH, &work->scratch.pointer);
    return launch_finish(launch, block_count);
}

static ww_status pass_on_host(sorting *work, int pass, vector_launch *launch)
{
    size_t count = work->columns[0].source.count;
    size_t blocks = smaller(divide_up(count, HOST_LEAST_BLOCK_ELEMENTS), HOST_BLOCKS);
    if (pass == 0) {
        work->scratch.size_bytes = blocks * DIGITS * sizeof(uint64_t);
        WW_TRY(pool_take(work->device, &work->scratch));
    }
    WW_TRY(launch_blocks(work, launch, true, blocks));
    return launch_blocks(work, launch, false, blocks);
}

static ww_status pass_on_gpu(sorting *work, int pass, vector_launch *launch)
{
    ww_device *device = work->device;
    const device_info *info = &device->info;
    size_t tiles =
        divide_up(work->columns[0].source.count, DIGITS * launch->program->division.packs);
    if (pass == 0) {
        size_t size_bytes = (HEAD_WORDS + tiles * DIGITS) * sizeof(uint64_t);
        work->scratch.size_bytes = size_bytes;
        WW_TRY(pool_take(device, &work->scratch));
        WW_TRY(device->backend->set_bytes(device->state, work->scratch.pointer, 0, size_bytes));
        size_t wave_blocks = RESIDENT_BLOCKS * (size_t)info->multiprocessors;
        WW_TRY(launch_blocks(work, launch, true, smaller(tiles, wave_blocks)));
    }
    return launch_blocks(work, launch, false, tiles);
}

static ww_status run_passes(sorting *work)
{
    const device_info *info = &work->device->info;
    for (int pass = 0; pass < work->pass_count && work->columns[0].source.count > 0; pass++) {
        vector_launch launch;
        WW_TRY(prepare_pass(work, pass, &launch));
        WW_TRY((info->is_host ? pass_on_host : pass_on_gpu)(work, pass, &launch));
        for (size_t i = 0; i < work->column_count; i++)
            work->columns[i].source = array_as_bits(work->columns[i].buffers[pass % 2]);
    }
    return WW_OK;
}

/* Gives the sorted columns to the places that are not NULL, and frees the rest. */
static void finish(sorting *work, ww_array **keys, ww_array **values)
{
    for (size_t i = 0; i < work->column_count; i++) {
        ww_array **result = i == 0 ? keys : values;
        for (int buffer = 0; buffer < 2; buffer++)
            if (result && buffer == (work->pass_count - 1) % 2)
                *result = work->columns[i].buffers[buffer];
            else
                ww_array_free(work->columns[i].buffers[buffer]);
    }
    if (work->scratch.pointer)
        pool_give(work->device, work->scratch);
}

/* `code` is NULL where there are only keys. */
static ww_status sort(const code_inputs *inputs, ww_order order, const char *key, const char *code,
                      ww_array **sorted_keys, ww_array **sorted_values)
{
    if ((size_t)order > WW_ORDER_DESCENDING)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_order", (int)order);
    piece_values keys = {0};
    piece_values values = {0};
    sorting work = {.device = inputs->device};
    ww_status status = piece_evaluate(inputs, key, code, &keys);
    if (status == WW_OK && code)
        status = piece_evaluate(inputs, code, key, &values);
    if (status != WW_OK)
        goto done;
    work.order = order_of(keys.array, order);
    work.pass_count = (int)element_info(keys.array->type)->size_bytes;
    status = add_column(&work, &keys);
    if (status == WW_OK && code)
        status = add_column(&work, &values);
    if (status == WW_OK)
        status = run_passes(&work);
done:
    if (status != WW_OK)
        sorted_keys = sorted_values = NULL;
    finish(&work, sorted_keys, sorted_values);
    ww_array_free(keys.owned);
    ww_array_free(values.owned);
    return status;
}

ww_status ww_sort(ww_device *device, ww_order order, const char *code, const ww_operand *operands,
                  size_t operand_count, const ww_vector_options *options, ww_array **sorted)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(sorted);
    return sort(&(code_inputs){device, operands, operand_count, options}, order, code, NULL, sorted,
                NULL);
}

ww_status ww_sort_by_key(ww_device *device, ww_order order, const char *key, const char *code,
                         const ww_operand *operands, size_t operand_count,
                         const ww_vector_options *options, ww_array **keys, ww_array **values)
{
    REQUIRE(device);
    REQUIRE(key);
    REQUIRE(code);
    REQUIRE(values);
    return sort(&(code_inputs){device, operands, operand_count, options}, order, key, code, keys,
                values);
}
