/* Writing the source of a map or a reduction around the user's code. */
#include "vector/generate.h"

#include <embedded.h>

static const char *const operations[] = {
    [WW_REDUCE_SUM] = "ww_vectors::sum",
    [WW_REDUCE_MIN] = "ww_vectors::least",
    [WW_REDUCE_MAX] = "ww_vectors::greatest",
    [WW_REDUCE_ARGMIN] = "ww_vectors::place_of_least",
    [WW_REDUCE_ARGMAX] = "ww_vectors::place_of_greatest",
    [WW_REDUCE_CUSTOM] = "ww_custom",
};

/* A plain char is unsigned on some hosts. */
static const char *stored_type(ww_type type)
{
    return type == WW_TYPE_INT8 ? "int8_t" : element_info(type)->c_name;
}

static const char *computed_type(ww_type type)
{
    return type == WW_TYPE_FLOAT16 || type == WW_TYPE_BFLOAT16 ? "float" : stored_type(type);
}

static void write_settings(const vector_call *call, const code_traits *traits,
                           work_division division, text *source)
{
    bool is_host = call->device->info.is_host;
    text_printf(source, "#define WW_ON_HOST %d\n#define WW_HAS_LOOP %d\n", is_host,
                traits->has_loop);
    text_printf(source,
                "#define WW_LANES %zu\n#define WW_PACKS %zu\n#define WW_BLOCK_THREADS %zu\n",
                division.lanes, division.packs, division.block_threads);
    text_printf(source, "#define WW_OPERATION %s\n#define WW_VARIANT %d\n",
                operations[call->reduction], call->variant);
    for (size_t i = 0; i < call->operand_count; i++) {
        ww_type type = call->operands[i].type;
        text_add(source, type == WW_TYPE_FLOAT16 ? "#define WW_HAS_FLOAT16\n" : "");
        text_add(source, type == WW_TYPE_BFLOAT16 ? "#define WW_HAS_BFLOAT16\n" : "");
    }
}

static const char *constness(const operand *array, bool is_written)
{
    return is_written || array->is_output_table ? "" : "const ";
}

/* The kernel's parameters, and the types and values that it passes on. */
static void write_lists(const vector_call *call, const code_traits *traits, text *source)
{
    text parameters = {0};
    text types = {0};
    text arguments = {0};
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *each = &call->operands[i];
        const char *comma = i > 0 ? ", " : "";
        bool is_array = each->is_vector || each->is_table;
        char declared[64];
        FORMAT(declared, "%s%s%s", is_array ? constness(each, traits->is_written[i]) : "",
               stored_type(each->type), is_array ? " *" : "");
        char passed[96];
        FORMAT(passed, each->is_table ? "ww_vectors::table<%s>" : "%s", declared);
        text_printf(&parameters, "%s%s ww_operand%zu", comma, declared, i);
        text_printf(&types, "%s%s", comma, passed);
        text_printf(&arguments, each->is_table ? "%s%s{ww_operand%zu}" : "%s%.0sww_operand%zu",
                    comma, passed, i);
    }
    text_printf(source, "#define WW_PARAMETERS %s\n#define WW_TYPES %s\n#define WW_ARGUMENTS %s\n",
                text_string(&parameters), text_string(&types), text_string(&arguments));
    source->failed |= parameters.failed || types.failed || arguments.failed;
    text_free(&parameters);
    text_free(&types);
    text_free(&arguments);
}

/* For WW_KNOWING_BOUNDS in elementwise.cuh. */
static void write_loop_bounds(const vector_call *call, const code_traits *traits, text *source)
{
    text_add(source, "#define WW_LOOP_BOUNDS(X)");
    for (size_t i = 0; i < call->operand_count; i++)
        if (traits->is_loop_bound[i])
            text_printf(source, " X(ww_operand%zu)", i);
    text_add(source, "\n");
}

/* Under a name of its own, so that a compiler's message counts the user's lines. */
static void write_users_text(const char *name, const char *code, text *source)
{
    text_printf(source, "\n#line 1 \"<%s>\"\n%s\n", name, code);
}

static void write_code_head(const vector_call *call, const code_traits *traits, const char *name,
                            text *source)
{
    text_printf(source,
                "#line 1 \"<operands>\"\n"
                "template <int ww_unrolled> struct %s : ww_vectors::predicates {"
                " static __device__ __forceinline__ auto run(const int64_t i",
                name);
    for (size_t i = 0; i < call->operand_count; i++) {
        const operand *each = &call->operands[i];
        if (each->is_table)
            text_printf(source, ", %s%s *const %s", constness(each, false), stored_type(each->type),
                        each->name);
        else
            text_printf(source, traits->is_written[i] ? ", %s &%s" : ", const %s %s",
                        computed_type(each->type), each->name);
    }
}

static void write_code(const vector_call *call, const code_traits *traits, text *source)
{
    write_code_head(call, traits, "ww_code", source);
    text_add(source, traits->is_expression ? ") { return" : ") {");
    text code = {0};
    const char *rest = traits->lone_loop ? traits->lone_loop : call->code;
    text_append(&code, call->code, (size_t)(rest - call->code));
    text_printf(&code, "%s%s", traits->lone_loop ? " WW_EACH_STEP " : "", rest);
    write_users_text("code", text_string(&code), source);
    source->failed |= code.failed;
    text_free(&code);
    text_add(source, "; } };\n");
}

/* With no selector, WW_SELECTOR is the code itself. */
static void write_selector(const vector_call *call, const code_traits *traits, text *source)
{
    text_printf(source, "#define WW_SELECTOR %s\n", call->selector ? "ww_selector" : "ww_code");
    if (!call->selector)
        return;
    write_code_head(call, traits, "ww_selector", source);
    text_add(source, traits->selector_is_expression ? ") { return" : ") {");
    write_users_text(call->selector_name, call->selector, source);
    text_add(source, "; } };\n");
}

static void write_custom_operation(const ww_vector_options *options, text *source)
{
    text_add(source, "template <class ww_t> struct ww_custom : ww_vectors::plain<ww_t> {"
                     " static __device__ ww_t combine(const ww_t left, const ww_t right)"
                     " { return");
    write_users_text("combine", options->combine, source);
    text_add(source, "; } static __device__ auto ww_given_identity() { return");
    write_users_text("identity", options->identity, source);
    text_add(source, "; } static __device__ ww_t identity() { return ww_given_identity(); } };\n");
}

void program_write(const vector_call *call, const code_traits *traits, work_division division,
                   text *source)
{
    write_settings(call, traits, division, source);
    write_lists(call, traits, source);
    write_loop_bounds(call, traits, source);
    text_printf(source, "#line 1 \"" GENERATED_FILE "\"\n%s", embedded_elementwise);
    const vector_algorithm *algorithm = call->algorithm;
    for (size_t i = 0; i < COUNT_OF(algorithm->definitions) && algorithm->definitions[i]; i++)
        text_add(source, algorithm->definitions[i]);
    if (call->reduction == WW_REDUCE_CUSTOM)
        text_add(source, embedded_identity_check);
    if (call->options.preamble)
        write_users_text("preamble", call->options.preamble, source);
    write_code(call, traits, source);
    write_selector(call, traits, source);
    if (call->reduction == WW_REDUCE_CUSTOM)
        write_custom_operation(&call->options, source);
    text_printf(source, "#line 1 \"" GENERATED_FILE "\"\n%s", algorithm->entry);
}
