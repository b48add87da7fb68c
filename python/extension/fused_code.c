/* The code of fused values. It holds no numbers, lengths or strides, which are operands, so new
 * ones compile nothing. */
#include "fused_code.h"

#include <stdio.h>

extern const char embedded_operations[], embedded_looping_operations[];

static const struct {
    const char *computed_as;
    const char *conversion;
} types[] = {
    [WW_TYPE_BOOL] = {"bool", "np::to<bool>("},
    [WW_TYPE_INT8] = {"int8_t", "np::to<int8_t>("},
    [WW_TYPE_UINT8] = {"uint8_t", "np::to<uint8_t>("},
    [WW_TYPE_INT16] = {"int16_t", "np::to<int16_t>("},
    [WW_TYPE_UINT16] = {"uint16_t", "np::to<uint16_t>("},
    [WW_TYPE_INT32] = {"int32_t", "np::to<int32_t>("},
    [WW_TYPE_UINT32] = {"uint32_t", "np::to<uint32_t>("},
    [WW_TYPE_INT64] = {"int64_t", "np::to<int64_t>("},
    [WW_TYPE_UINT64] = {"uint64_t", "np::to<uint64_t>("},
    [WW_TYPE_FLOAT16] = {"float", "np::rounded_to<half>("},
    [WW_TYPE_BFLOAT16] = {"float", "np::rounded_to<nv_bfloat16>("},
    [WW_TYPE_FLOAT32] = {"float", "np::to<float>("},
    [WW_TYPE_FLOAT64] = {"double", "np::to<double>("},
};

/* Code is written at each evaluation, and formatting its names would take most of that time. */
static char operand_names[MOST_OPERANDS][8], value_names[MOST_FUSED][8];

static PyObject *all_operations;

/* Inlined, it copies a literal with no call. */
__attribute__((always_inline)) static inline void add(fused_code *code, const char *words)
{
    size_t length = strlen(words);
    code->is_full |= code->size + length >= CODE_BYTES;
    if (code->is_full)
        return;
    memcpy(code->text + code->size, words, length + 1);
    code->size += length;
}

__attribute__((format(printf, 2, 3))) static void add_formatted(fused_code *code,
                                                                const char *format, ...)
{
    char words[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    add(code, words);
}

void fused_begin(fused_code *code, size_t count)
{
    code->options = (ww_vector_options){sizeof code->options, embedded_operations, .length = count,
                                        .unfused = true};
    code->is_full = false;
    code->operand_count = code->size = 0;
    code->name_count = 0;
}

void fused_end(fused_code *code)
{
    for (size_t i = 0; i < code->operand_count; i++)
        ww_array_free(code->slices[i]);
}

/* When there is no room, the last operand's place is used again. */
static size_t take_operand(fused_code *code)
{
    code->is_full |= code->operand_count == MOST_OPERANDS;
    if (code->operand_count == MOST_OPERANDS)
        ww_array_free(code->slices[--code->operand_count]);
    size_t place = code->operand_count++;
    code->vectors[place] = code->tables[place] = NULL;
    code->slices[place] = NULL;
    return place;
}

static const char *name_number(fused_code *code, ww_type type, ww_argument number)
{
    size_t place = take_operand(code);
    code->operands[place] = ww_scalar(operand_names[place], type, number);
    return operand_names[place];
}

static const char *name_stored(fused_code *code, const graph_value *stored, bool is_table)
{
    const graph_value **known = is_table ? code->tables : code->vectors;
    for (size_t i = 0; i < code->operand_count; i++)
        if (known[i] == stored)
            return operand_names[i];
    size_t place = take_operand(code);
    known[place] = stored;
    code->operands[place] = (is_table ? ww_table : ww_vector)(operand_names[place], stored->memory);
    return operand_names[place];
}

static const char *name_value(fused_code *code, const graph_value *named)
{
    return named->memory ? name_stored(code, named, false) : value_names[named->name];
}

static int add_slice(fused_code *code, const ww_array *memory, Py_ssize_t offset)
{
    size_t place = take_operand(code);
    WW_CHECK(ww_array_slice(memory, (size_t)offset, code->options.length, &code->slices[place]));
    code->operands[place] = ww_vector(operand_names[place], code->slices[place]);
    add(code, operand_names[place]);
    return 0;
}

static int take_name(fused_code *code)
{
    code->is_full |= code->name_count == MOST_FUSED;
    int name = code->name_count == MOST_FUSED ? 0 : code->name_count++;
    code->places[name] = NULL;
    return name;
}

static bool have_one_shape(const element_places *one, const element_places *other)
{
    return one->dimensions == other->dimensions &&
           memcmp(one->shape, other->shape, (size_t)one->dimensions * sizeof one->shape[0]) == 0;
}

/* Declares cN_0, cN_1 and so on, unless an earlier view has, and returns the N. */
static int add_coordinates(fused_code *code, const element_places *places)
{
    for (int name = 0; name < code->name_count; name++)
        if (code->places[name] && have_one_shape(code->places[name], places))
            return name;
    int name = take_name(code);
    code->places[name] = places;
    bool is_long = code->options.length > INT32_MAX;
    const char *type = is_long ? "int64_t" : "int";
    add_formatted(code, "%s c%d_0 = i;\n", type, name);
    for (int axis = places->dimensions - 1; axis > 0; axis--) {
        Py_ssize_t length = places->shape[axis];
        add_formatted(
            code, "const %s c%d_%d = np::take_coordinate(c%d_0, %s", type, name, axis, name,
            name_number(code, is_long ? WW_TYPE_INT64 : WW_TYPE_INT32, ww_argument_int(length)));
        if (!is_long)
            add_formatted(code, ", %s",
                          name_number(code, WW_TYPE_UINT64,
                                      ww_argument_uint(UINT64_MAX / (uint64_t)length + 1)));
        add(code, ");\n");
    }
    return name;
}

static void add_index(fused_code *code, const element_places *places, int coordinates,
                      const ww_array *memory)
{
    ww_type type = ww_array_count(memory) > INT32_MAX ? WW_TYPE_INT64 : WW_TYPE_INT32;
    add_formatted(code, "[%s", name_number(code, type, ww_argument_int(places->offset)));
    for (int axis = 0; axis < places->dimensions; axis++) {
        Py_ssize_t stride = places->strides[axis];
        if (stride != 0)
            add_formatted(code, " + c%d_%d", coordinates, axis);
        if (stride != 0 && stride != 1)
            add_formatted(code, " * %s", name_number(code, type, ww_argument_int(stride)));
    }
    add(code, "]");
}

/* Not as const: NVRTC would try to fold each use through every path to the operands, which for an
 * iteration such as Mandelbrot's takes exponential time. */
static void declare(fused_code *code, graph_value *computed)
{
    computed->name = take_name(code);
    add(code, types[computed->type].computed_as);
    add(code, " ");
    add(code, value_names[computed->name]);
    add(code, " = ");
}

static int add_view(fused_code *code, graph_value *view)
{
    const element_places *places = view->places;
    const graph_value *whole = view->inputs[0].value;
    if (places_are_contiguous(places)) {
        declare(code, view);
        return add_slice(code, whole->memory, places->offset);
    }
    int coordinates = add_coordinates(code, places);
    declare(code, view);
    add(code, name_stored(code, whole, true));
    add_index(code, places, coordinates, whole->memory);
    return 0;
}

static void add_input(fused_code *code, const value_input *input)
{
    if (input->is_table) {
        add(code, name_stored(code, input->value, true));
        return;
    }
    bool converts = input->type != (input->value ? input->value->type : input->number_type);
    if (converts)
        add(code, types[input->type].conversion);
    add(code, input->value ? name_value(code, input->value)
                           : name_number(code, input->number_type, input->number));
    if (converts)
        add(code, ")");
}

static void add_operation(fused_code *code, graph_value *computed)
{
    declare(code, computed);
    if (!computed->function) {
        add_input(code, &computed->inputs[0]);
        return;
    }
    bool is_rounded = computed->type == WW_TYPE_FLOAT16 || computed->type == WW_TYPE_BFLOAT16;
    if (is_rounded)
        add(code, types[computed->type].conversion);
    add(code, "np::");
    add(code, computed->function);
    for (int i = 0; i < computed->input_count; i++) {
        add(code, i == 0 ? "(" : ", ");
        add_input(code, &computed->inputs[i]);
    }
    add(code, is_rounded ? "))" : ")");
}

int fused_add(fused_code *code, graph_value *computed)
{
    if (computed->has_loop)
        code->options.preamble = PyBytes_AsString(all_operations);
    int result = 0;
    if (computed->places)
        result = add_view(code, computed);
    else
        add_operation(code, computed);
    add(code, ";\n");
    return result;
}

int fused_add_store(fused_code *code, const graph_value *source, ww_array *memory,
                    const element_places *places)
{
    if (places && places_are_contiguous(places)) {
        if (add_slice(code, memory, places->offset) < 0)
            return -1;
    } else {
        int coordinates = places ? add_coordinates(code, places) : 0;
        size_t place = take_operand(code);
        const char *name = operand_names[place];
        code->operands[place] = places ? ww_output_table(name, memory) : ww_vector(name, memory);
        add(code, name);
        if (places)
            add_index(code, places, coordinates, memory);
    }
    add(code, " = ");
    add(code, name_value(code, source));
    add(code, ";\n");
    return 0;
}

void fused_add_scatter(fused_code *code, const graph_value *source, ww_array *memory,
                       const graph_value *indices)
{
    size_t place = take_operand(code);
    code->operands[place] = ww_output_table(operand_names[place], memory);
    const char *index = name_value(code, indices);
    add_formatted(code, "%s[%s] = %s;\n", operand_names[place], index, name_value(code, source));
}

void fused_add_return(fused_code *code, const graph_value *result)
{
    add(code, "return ");
    add(code, name_value(code, result));
    add(code, ";");
}

int fused_code_add_to_module(PyObject *Py_UNUSED(module))
{
    for (int i = 0; i < MOST_OPERANDS; i++)
        snprintf(operand_names[i], sizeof operand_names[i], "a%d", i);
    for (int i = 0; i < MOST_FUSED; i++)
        snprintf(value_names[i], sizeof value_names[i], "v%d", i);
    all_operations = PyBytes_FromFormat("%s%s", embedded_operations, embedded_looping_operations);
    return all_operations ? 0 : -1;
}
