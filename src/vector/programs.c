/* A device's compiled maps and reductions. Finding one takes no lock and allocates nothing. */
#include "vector/programs.h"

#include "runtime/kernel.h"
#include "runtime/pool.h"
#include "runtime/staging.h"

#include <string.h>

enum {
    BUCKETS = 256,
    SLOT_BYTES = 16, /* as in reduce_kernel.cuh */
    WIDE_ACCESS_BYTES = 16,
    HOST_LANES = 64,
    HOST_BLOCK_THREADS = 64,
    /* Long threads in small blocks load the multiprocessors evenly. */
    LOOPING_BLOCK_THREADS = 64,
    /* What a thread of a reduction has in flight, which is what it takes to fill the memory bus. */
    IN_FLIGHT_BYTES = 64,
    MOST_HELD_ELEMENTS = 32, /* more would spill */
    /* Such a map is bound by its arithmetic, and each lane is another copy of it to compile. */
    LONG_CODE_BYTES = 3000,
    LONG_CODE_LANES = 2,
    QUOTED_CODE_BYTES = 2000
};

typedef struct vector_state {
    _Atomic(vector_program *) buckets[BUCKETS];
    pool_block scratch;
} vector_state;

static void program_free(vector_program *program)
{
    ww_device *device = program->kernel.device;
    if (program->kernel.function)
        device->backend->unload(device->state, program->kernel.function);
    free(program);
}

static void state_free(ww_device *device, vector_state *state)
{
    for (size_t i = 0; i < BUCKETS; i++)
        for (vector_program *program = state->buckets[i]; program; program = state->buckets[i]) {
            state->buckets[i] = program->next;
            program_free(program);
        }
    if (state->scratch.pointer)
        pool_give(device, state->scratch);
    free(state);
}

static void free_vectors(ww_device *device)
{
    state_free(device, device->vectors);
}

static ww_status create_state(ww_device *device)
{
    vector_state *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->scratch.size_bytes = (size_t)(1 + MOST_REDUCING_BLOCKS) * SLOT_BYTES;
    ww_status status = pool_take(device, &state->scratch);
    if (status == WW_OK)
        status = device->backend->set_bytes(device->state, state->scratch.pointer, 0, SLOT_BYTES);
    vector_state *none = NULL;
    if (status == WW_OK && atomic_compare_exchange_strong(&device->vectors, &none, state))
        device->free_vectors = free_vectors;
    else
        state_free(device, state);
    return status;
}

void *reduction_scratch(ww_device *device)
{
    return ((vector_state *)device->vectors)->scratch.pointer;
}

work_division divide_into_packs(const vector_call *call, const code_traits *traits)
{
    bool is_reduction = call->algorithm->needs_value;
    if (call->device->info.is_host)
        return (work_division){HOST_LANES, 1,
                               is_reduction || traits->has_loop ? 1 : HOST_BLOCK_THREADS};
    size_t narrowest = sizeof(double);
    size_t widest = 1;
    size_t row_bytes = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        if (!call->operands[i].is_vector && !call->operands[i].is_table)
            continue;
        size_t size_bytes = element_info(call->operands[i].type)->size_bytes;
        narrowest = smaller(narrowest, size_bytes);
        widest = larger(widest, size_bytes);
        row_bytes += size_bytes;
    }
    /* More than two accesses a thread would leave a warp's requests too far apart. */
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has a size */
    size_t lanes = smaller(WIDE_ACCESS_BYTES / narrowest, (size_t)2 * WIDE_ACCESS_BYTES / widest);
    if (!is_reduction && strlen(call->code) > LONG_CODE_BYTES)
        lanes = smaller(lanes, LONG_CODE_LANES);
    size_t packs = divide_up(IN_FLIGHT_BYTES, larger(row_bytes * lanes, 1));
    if (!traits->has_loop)
        return (work_division){lanes, smaller(packs, MOST_HELD_ELEMENTS / lanes),
                               DEFAULT_BLOCK_THREADS};
    return (work_division){is_reduction ? 1 : lanes, 1, LOOPING_BLOCK_THREADS};
}

static ww_status check_value(const vector_call *call, const vector_program *program)
{
    const parameter *result = program_result(program);
    /* An empty struct stands for no value. */
    bool has_no_value = !call->algorithm->needs_value && result->struct_bytes == 1;
    if (!has_no_value && (result->type == WW_TYPE_BYTES || result->lanes != 1))
        return FAIL(WW_ERROR_ARGUMENT, "the code's value must be one integer or float");
    return WW_OK;
}

/* The code is a template with two instances, and a compiler reports a mistake for each. */
static void add_distinct_lines(const char *lines, text *message)
{
    string_list seen = {0};
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        text line = {0};
        text_append(&line, lines, length);
        if (!string_list_has(&seen, text_string(&line)))
            text_join(message, "\n", text_string(&line));
        string_list_add(&seen, "%s", text_string(&line));
        text_free(&line);
        lines += length + (lines[length] == '\n');
    }
    string_list_free(&seen);
}

static void explain_compile_error(const vector_call *call)
{
    /* As g++, clang and NVRTC put it. */
    static const char *const mixed_returns[] = {"inconsistent deduction for auto return type",
                                                "in earlier return statement",
                                                "conflicts with previously deduced type"};
    text message = {0};
    add_distinct_lines(ww_last_error(), &message);
    for (size_t i = 0; i < COUNT_OF(mixed_returns); i++)
        if (strstr(ww_last_error(), mixed_returns[i]))
            text_add(&message, "\n  every `return` must give the same type: for a float, write "
                               "`return 0.f` or `return float(n)`");
    if (call->selector)
        text_printf(&message, "\n<%s> is: %.*s", call->selector_name, QUOTED_CODE_BYTES,
                    call->selector);
    set_error("%s\n<code> is: %.*s", text_string(&message), QUOTED_CODE_BYTES, call->code);
    text_free(&message);
}

/* As in identity_check.cuh. */
enum { IS_SOUND, DOES_NOT_FIT, IS_NOT_NEUTRAL };

/* A negative count, the first parameter, asks the kernel for its verdict, in place of a result. */
static ww_status judge_identity(ww_device *device, vector_program *program, uint8_t *verdict)
{
    void *block;
    WW_TRY(mapped_take(device, &block));
    vector_launch launch = {.program = program};
    launch_set(&launch, 0, &(int64_t){-1});
    launch_set(&launch, program->first_operand - 1, &block);
    ww_status status = launch_finish(&launch, 1);
    if (status == WW_OK)
        status = stream_wait(device, NULL);
    if (status == WW_OK)
        *verdict = *(uint8_t *)block;
    mapped_give(device, block);
    return status;
}

/* Runs a new custom reduction once, to refuse a wrong identity. */
static ww_status reduction_check_identity(const vector_call *call, vector_program *program)
{
    uint8_t verdict;
    WW_TRY(judge_identity(call->device, program, &verdict));
    if (verdict == DOES_NOT_FIT)
        return FAIL(WW_ERROR_ARGUMENT,
                    "the identity %s does not fit %s, the type of the code's value\n"
                    "  give one that does, or widen the value, as in int64_t(a) or double(a)",
                    call->options.identity, element_info(program_result(program)->type)->name);
    if (verdict == IS_NOT_NEUTRAL)
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is not an identity of `%s`: it changes what it is combined with\n"
                    "  give the value that changes nothing, and combine a starting value with the "
                    "result afterwards",
                    call->options.identity, call->options.combine);
    return WW_OK;
}

static ww_status compile(const vector_call *call, vector_program *program)
{
    WW_TRY(code_read(call, &program->traits));
    program->division = call->algorithm->divide(call, &program->traits);
    text source = {0};
    program->first_operand = call->algorithm->own_parameter_count;
    program_write(call, &program->traits, program->division, &source);
    compile_request request = {.source = {.path = call->algorithm->title,
                                          .contents = text_span(&source),
                                          .name = call->algorithm->kernel_name},
                               .fast_math = call->options.fast_math != 0,
                               .is_unfused = call->options.unfused != 0,
                               .guards_division = true};
    kernel_image *image = NULL;
    ww_status status = text_status(&source);
    if (status == WW_OK)
        status = image_compile(&call->device->info, &request, &image);
    if (status == WW_ERROR_COMPILE)
        explain_compile_error(call);
    if (status == WW_OK)
        status = kernel_load_in_place(call->device, text_span(&image->binary), &image->signature,
                                      &program->kernel);
    image_free(image);
    text_free(&source);
    WW_TRY(status);
    WW_TRY(check_value(call, program));
    return call->reduction == WW_REDUCE_CUSTOM ? reduction_check_identity(call, program) : WW_OK;
}

static cache_key key_of(const vector_call *call)
{
    enum { SETTINGS = 4 };
    unsigned char kinds[SETTINGS + MOST_OPERANDS] = {
        call->variant, call->reduction, call->options.fast_math != 0, call->options.unfused != 0};
    cache_key key = {0};
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *each = &call->operands[i];
        kinds[SETTINGS + i] =
            8 * each->type + 4 * each->is_output_table + 2 * each->is_table + each->is_vector;
        cache_key_add_string(&key, each->name);
    }
    cache_key_add(&key, kinds, SETTINGS + call->operand_count);
    cache_key_add_string(&key, call->algorithm->kernel_name);
    cache_key_add_string(&key, call->code);
    if (call->selector)
        cache_key_add_string(&key, call->selector);
    cache_key_add_string(&key, call->options.preamble ? call->options.preamble : "");
    if (call->reduction == WW_REDUCE_CUSTOM) {
        cache_key_add_string(&key, call->options.combine);
        cache_key_add_string(&key, call->options.identity);
    }
    return key;
}

/* Threads that ask for a new program together each compile it, and the copies do no harm. */
static ww_status program_find(const vector_call *call, vector_program **program)
{
    ww_device *device = call->device;
    if (!device->vectors)
        WW_TRY(create_state(device));
    vector_state *state = device->vectors;
    cache_key key = key_of(call);
    _Atomic(vector_program *) *bucket = &state->buckets[key.words[0] % BUCKETS];
    for (*program = *bucket; *program; *program = (*program)->next)
        if (memcmp(&(*program)->key, &key, sizeof key) == 0)
            return WW_OK;

    vector_program *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return FAIL_MEMORY();
    compiled->key = key;
    ww_status status = compile(call, compiled);
    if (status != WW_OK) {
        program_free(compiled);
        return status;
    }
    do
        compiled->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &compiled->next, compiled));
    *program = compiled;
    return WW_OK;
}

/* A thread loads all of its elements before it stores any, so only an exact match is safe. */
static ww_status check_output(const vector_call *call, const code_traits *traits, size_t index)
{
    const operand *output = &call->operands[index];
    const ww_array *written = argument_array(output->value);
    if (written->transfer == WW_TRANSFER_OUT && traits->is_updated[index])
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is marked as an output only, but the code reads its old value\n"
                    "  pass it unmarked, so that it is copied in too, or assign to it first",
                    output->name);
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *other = &call->operands[i];
        const ww_array *array = argument_array(other->value);
        if (i == index || !array || !arrays_overlap(written, array))
            continue;
        if (other->is_table || output->is_table)
            return FAIL(WW_ERROR_ARGUMENT,
                        "the output `%s` overlaps `%s`, and one of them is a table, so the result "
                        "would depend on the order of elements\n  copy one of them first",
                        output->name, other->name);
        if (traits->is_written[i])
            return FAIL(WW_ERROR_ARGUMENT, "the outputs `%s` and `%s` overlap", output->name,
                        other->name);
        if (written->pointer != array->pointer || array_bytes(written) != array_bytes(array))
            return FAIL(WW_ERROR_ARGUMENT,
                        "the output `%s` partly overlaps `%s`, so the result would depend on the "
                        "order of elements\n  copy one of them first",
                        output->name, other->name);
    }
    return WW_OK;
}

static ww_status pack_operand(const vector_call *call, size_t index, vector_launch *launch)
{
    const vector_program *program = launch->program;
    const operand *given = &call->operands[index];
    const parameter *wanted = &program->kernel.signature.parameters[program->first_operand + index];
    if (!given->is_vector && !given->is_table) {
        if (!argument_pack_number(wanted, given->value,
                                  launch->packed.bytes + wanted->offset_bytes))
            return FAIL(WW_ERROR_ARGUMENT, "`%s` is %s, but was given %s", given->name,
                        element_info(given->type)->name, ww_last_error());
        return WW_OK;
    }
    const ww_array *array = argument_array(given->value);
    if (program->traits.is_written[index] || given->is_output_table)
        WW_TRY(check_output(call, &program->traits, index));
    size_t pack_bytes = program->division.lanes * element_info(array->type)->size_bytes;
    /* A host array's stand-in is at least as well aligned as the array. */
    launch->is_aligned &=
        given->is_table || (uintptr_t)array->pointer % smaller(pack_bytes, 16) == 0;
    launch_set(launch, program->first_operand + index, &array->pointer);
    host_visit_add(&launch->visit, array, wanted, true);
    return array_check_use(array, wanted, given->name);
}

ww_status launch_prepare(const vector_call *call, vector_launch *launch)
{
    WW_TRY(program_find(call, &launch->program));
    launch->is_aligned = true;
    host_visit_begin(&launch->visit, false);
    for (size_t i = 0; i < call->operand_count; i++)
        WW_TRY(pack_operand(call, i, launch));
    return WW_OK;
}

void launch_set(vector_launch *launch, size_t index, const void *value)
{
    const parameter *slot = &launch->program->kernel.signature.parameters[index];
    memcpy(launch->packed.bytes + slot->offset_bytes, value, slot->size_bytes);
}

ww_status launch_finish(vector_launch *launch, size_t block_count)
{
    vector_program *program = launch->program;
    if (block_count > INT32_MAX)
        return FAIL(WW_ERROR_ARGUMENT, "the vectors need more blocks than a grid holds");
    launch_shape shape = {.grid = {(uint32_t)block_count, 1, 1},
                          .block = {(uint32_t)program->division.block_threads, 1, 1}};
    return host_visit_launch(&launch->visit, &program->kernel, &shape, launch->packed.bytes, NULL);
}
