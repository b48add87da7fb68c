/* A reference built again with double for float, which shows how far off it is itself. One that
 * does not compile or run so shows nothing, and is no error. */
#include "verify/double_reference.h"

enum { BATCH = 1024, SNAPSHOT_ALIGNMENT_BYTES = 4096 };

static bool is_float_literal(const token *word)
{
    if (word->kind != TOKEN_NUMBER || !strchr("fF", word->start[word->length - 1]))
        return false;
    bool is_hexadecimal = token_is_any(word, "0x* 0X*");
    return !is_hexadecimal || memchr(word->start, 'p', word->length) ||
           memchr(word->start, 'P', word->length);
}

/* Constants keep their values. With them and the functions in double too, a call such as
 * std::max(x, 0.0f) still has arguments of one type. */
static void widen_token(const token *word, edit_list *edits)
{
    int length = (int)word->length;
    if (token_is_any(word, "float float2 float3 float4"))
        edits_add(edits, word->start, strlen("float"), "double");
    else if (token_is_any(word, "make_float2 make_float3 make_float4"))
        edits_add(edits, word->start, strlen("make_float"), "make_double");
    else if (is_float_literal(word) || token_is_any(word, "FLT_MAX FLT_MIN FLT_EPSILON INFINITY"))
        edits_add(edits, word->start, word->length, "((double)%.*s)", length, word->start);
    else if (token_is(word + 1, "(") &&
             token_is_any(word, "sinf cosf tanf asinf acosf atanf atan2f sinhf coshf tanhf expf "
                                "exp2f expm1f logf log2f log10f log1pf powf sqrtf cbrtf hypotf "
                                "erff erfcf fmodf fminf fmaxf fabsf fmaf"))
        edits_add(edits, word->start + word->length - 1, 1, "%s", "");
}

static bool is_widening(const parameter *narrow, const parameter *wide)
{
    return narrow->is_pointer == wide->is_pointer && narrow->field_count == wide->field_count &&
           (narrow->field_count > 0 ||
            (narrow->lanes == wide->lanes && narrow->struct_bytes == wide->struct_bytes)) &&
           (narrow->type == wide->type ||
            (narrow->type == WW_TYPE_FLOAT32 && wide->type == WW_TYPE_FLOAT64));
}

static void convert(array_view narrow, ww_type type, void *wide)
{
    if (narrow.type == type) {
        memcpy(wide, narrow.data, narrow.count * element_info(type)->size_bytes);
        return;
    }
    for (size_t first = 0; first < narrow.count; first += BATCH) {
        double values[BATCH];
        size_t batch = smaller(BATCH, narrow.count - first);
        elements_get_floats(narrow.type, narrow.data, first, batch, values);
        elements_set_floats(type, wide, first, batch, values);
    }
}

static ww_status retype_buffer(const kernel_signature *signature, const parameter *pointer,
                               job_buffer *buffer)
{
    if (pointer->field_count != buffer->field_count)
        return WW_ERROR_UNSUPPORTED;
    buffer->type = pointer->type;
    if (buffer->field_count == 0)
        return WW_OK;
    buffer->count = buffer->count / buffer->struct_bytes * pointer->struct_bytes;
    buffer->struct_bytes = pointer->struct_bytes;
    for (size_t i = 0; i < pointer->field_count; i++) {
        const parameter *field = &signature->fields[pointer->first_field + i];
        job_buffer *column = &buffer[1 + i];
        if (field->lanes != column->field_lanes ||
            (field->type != column->type && column->type != WW_TYPE_FLOAT32))
            return WW_ERROR_UNSUPPORTED;
        column->type = field->type;
        column->field_offset_bytes = field->offset_bytes;
    }
    return WW_OK;
}

/* The wide build has the same parameters in the same order, at other offsets. */
static ww_status pass_arguments(const job *narrow, job *wide)
{
    const kernel_signature *before = &narrow->images[0]->signature;
    const kernel_signature *after = &wide->images[0]->signature;
    const job_launch *given = &narrow->layout.launches[0];
    job_launch *launch = &wide->layout.launches[0];
    if (before->slot_count != after->slot_count)
        return WW_ERROR_UNSUPPORTED;
    launch->relocation_count = 0;
    for (size_t i = 0; i < after->slot_count; i++) {
        const parameter *old = &before->slots[i];
        const parameter *slot = &after->slots[i];
        if (!is_widening(old, slot))
            return WW_ERROR_UNSUPPORTED;
        if (!slot->is_pointer) {
            array_view value = {old->type, old->lanes, given->parameters.bytes + old->offset_bytes};
            convert(value, slot->type, launch->parameters.bytes + slot->offset_bytes);
            continue;
        }
        size_t buffer = launch_buffer_of(given, old);
        launch->relocations[launch->relocation_count++] = (relocation){slot->offset_bytes, buffer};
        WW_TRY(retype_buffer(after, slot, &wide->layout.buffers[buffer]));
    }
    return WW_OK;
}

static ww_status convert_inputs(const job *narrow, job *wide, shared_memory *inputs)
{
    job_layout *layout = &wide->layout;
    layout->snapshot_bytes = 0;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        job_buffer *buffer = &layout->buffers[i];
        buffer->offset_bytes = layout->snapshot_bytes;
        buffer->region = 0;
        layout->snapshot_bytes += round_up(buffer_bytes(buffer), SNAPSHOT_ALIGNMENT_BYTES);
    }
    if (3.0 * (double)layout->snapshot_bytes > (double)host_memory_available_bytes())
        return WW_ERROR_MEMORY;
    WW_TRY(shared_memory_create(layout->snapshot_bytes, inputs));
    wide->inputs = inputs;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        if (buffer->field_count == 0)
            convert(buffer_view(&narrow->layout.buffers[i], narrow->inputs), buffer->type,
                    inputs->data + buffer->offset_bytes);
    }
    return WW_OK;
}

ww_status reference_build_in_double(const job_build *reference, rerun *again)
{
    WW_TRY(rerun_edit_source(again, widen_token, &reference->run.runner->device));
    WW_TRY(pass_arguments(&reference->work, &again->build->work));
    return convert_inputs(&reference->work, &again->build->work, &again->inputs);
}
