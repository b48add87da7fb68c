/* Turning a slice into a program for the host compiler. */
#include "backend/cpu/compile/program.h"

#include "backend/cpu/compile/checked_locals.h"
#include "backend/cpu/compile/features.h"
#include "backend/cpu/compile/operator_marks.h"
#include "backend/cpu/function.h"
#include "source/file_names.h"
#include "source/preprocess/diagnostics.h"
#include "source/signature/from_image.h"
#include "source/signature/from_tokens.h"
#include "source/signature/launch_bounds.h"
#include "source/slice/write.h"

#include <embedded.h>
#include <inttypes.h>
#include <string.h>

enum { FAST_CLOCK_RATE = 1009 };

/* `extern __shared__ T name[];` becomes `static thread_local T (&name)[] = ...;`. */
static void rewrite_dynamic_shared(token *keyword)
{
    keyword->replacement = "static";
    token *cursor = keyword;
    for (; cursor->kind != TOKEN_END && !token_is(cursor, ";"); cursor++) {
        if (token_is_any(cursor, "__align__ alignas __attribute__")) {
            for (const token *end = token_after_group(cursor + 1); cursor < end; cursor++)
                cursor->replacement = "";
            cursor--;
        } else if (token_is(cursor, "__shared__")) {
            cursor->replacement = "thread_local";
        } else if (token_is(cursor, "[") && cursor[-1].kind == TOKEN_WORD) {
            cursor[-1].before = "(&";
            cursor[-1].after = ")";
        } else if (token_is(cursor, "]") && token_is_any(cursor + 1, ", ;")) {
            cursor->after = " = ww::dynamic_shared()";
        }
    }
}

static void rewrite_tokens(source_slice *slice, bool uses_fibers)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (token_declares_dynamic_shared(word))
            rewrite_dynamic_shared(word);
        /* As a macro, this would also replace the attribute of the same name. */
        if (token_is(word, "__noinline__") && !token_is(word - 1, "("))
            word->replacement = "";
        /* Other threads write at a barrier, which a host compiler takes restrict to rule out. */
        if (uses_fibers && token_is(word, "__restrict*"))
            word->replacement = "";
    }
}

/* The image's symbols give a shared array's size, and through these its elements' too. */
static void note_item_sizes(token *word, string_list *kept)
{
    text notes = {0};
    while (word->kind != TOKEN_END && !token_is(word, ";")) {
        if (word->kind == TOKEN_WORD && token_is(word + 1, "["))
            text_printf(&notes,
                        " __attribute__((used)) static thread_local char " CPU_ITEM_PREFIX
                        "%.*s[ww::item_bytes<decltype(%.*s)>];",
                        (int)word->length, word->start, (int)word->length, word->start);
        word = token_is_any(word, "( [ < {") ? token_after_group(word) : word + 1;
    }
    if (word->kind != TOKEN_END)
        word->after = string_list_add(kept, "%s", text_string(&notes));
    text_free(&notes);
}

/* The strings that the tokens then point to are added to `kept`. */
static void rewrite_for_checker(source_slice *slice, string_list *kept)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (word->is_kept && token_is(word, "__shared__"))
            note_item_sizes(word, kept);
        if (token_is(word, "return") && token_is(word + 1, ";"))
            word->after = " ww::leave()";
        if (token_is_any(word, "__device__ __constant__ __managed__") && !token_is(word - 1, "]") &&
            !tokens_contain(word, token_seek(word, "; = [ {", ""),
                            "( ) operator __shared__ extern"))
            word->after = " WW_APART";
    }
    checked_locals_declare(slice, kept);
}

static void write_dynamic_shared_name(const source_slice *slice, text *code)
{
    const token *word = slice->tokens.code.items + 1;
    while (word->kind != TOKEN_END && !(word->is_kept && token_declares_dynamic_shared(word)))
        word++;
    while (word->kind != TOKEN_END && !token_is(word + 1, "["))
        word++;
    if (word->kind != TOKEN_END)
        text_printf(code,
                    "extern \"C\" WW_EXPORT const char " CPU_DYNAMIC_SHARED_NAME "[] = \"%.*s\";\n",
                    (int)word->length, word->start);
}

static void write_checked_slice(const source_slice *slice, text *code)
{
    text written = {0};
    slice_write(slice, &written);
    text_add(code, text_string(&written));
    text_add(code, "extern \"C\" WW_EXPORT const char " CPU_CHECKED_CODE_NAME "[] = ");
    text_add_literal(code, text_string(&written));
    text_add(code, ";\n");
    write_dynamic_shared_name(slice, code);
    text_free(&written);
}

static void write_constants(const launch_constants *constants, text *code)
{
    const launch_shape *shape = &constants->shape;
    text_printf(code, "#define WW_BLOCK %u, %u, %u\n#define WW_GRID %u, %u, %u\n", shape->block[0],
                shape->block[1], shape->block[2], shape->grid[0], shape->grid[1], shape->grid[2]);
    if (constants->arrays_are_distinct)
        text_add(code, "#define WW_DISTINCT_ARRAYS\n");
    text_add(code, "#define WW_CONSTANTS");
    for (size_t i = 0; i < constants->signature->parameter_count; i++) {
        const parameter *scalar = &constants->signature->parameters[i];
        if (!parameter_is_integer(scalar))
            continue;
        uint64_t bits = 0;
        memcpy(&bits, constants->parameters + scalar->offset_bytes, scalar->size_bytes);
        text_printf(code, " WW_CONSTANT(%zu, %" PRIu64 "ULL)", i, bits);
    }
    text_add(code, "\n");
}

static void write_host_prelude(const source_slice *slice, text *code)
{
    text_printf(code, "#define WW_HOST_FUNCTION\n%s", embedded_host_prelude);
    const string_list *headers = &slice->source.absent_headers;
    for (size_t i = 0; i < headers->count; i++)
        if (header_is_standard(headers->items[i]))
            text_printf(code, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", headers->items[i],
                        headers->items[i]);
    cpu_write_features(slice, code);
}

static void write_kernel_prelude(const compile_request *request, const source_slice *slice,
                                 bool uses_fibers, bool is_lock_step, text *code)
{
    bool is_instrumented = is_lock_step || request->is_checked;
    text_add(code, is_instrumented ? "#define WW_INSTRUMENTED\n" : "");
    text_add(code, is_lock_step ? "#define WW_LOCK_STEP\n" : "");
    if (request->is_checked)
        text_add(code, "#define WW_CHECKED\n#line 1 \"" GENERATED_FILE "\"\n");
    if (uses_fibers)
        text_add(code, "#define WW_FIBERS\n");
    else if (request->constants)
        write_constants(request->constants, code);
    text_printf(code, "#define WW_CLOCK_RATE %d\n", request->has_fast_clock ? FAST_CLOCK_RATE : 1);
    cpu_write_features(slice, code);
    text_add(code, is_instrumented ? embedded_hooks : "");
    text_add(code, request->is_checked ? embedded_checked : "");
}

static void write_entry(const kernel_signature *signature, bool uses_fibers, text *code)
{
    signature_write_table(signature, code);
    text_printf(code, "#define WW_KERNEL ::%s\n", signature->name);
    if (signature->traits.uses_dynamic_shared)
        text_add(code, "#define WW_DYNAMIC_SHARED\n");
    text_printf(code, "%sextern \"C\" {\n", embedded_entry);
    if (uses_fibers)
        text_add(code, "WW_EXPORT char " CPU_FIBER_MARK ";\n");
    for (size_t i = 0; i < signature->variable_count; i++)
        text_printf(code, "WW_EXPORT void *%s = (void *)&::%s;\n", signature->variables[i].symbol,
                    signature->variables[i].value.name);
    text_add(code, "}\n");
}

ww_status cpu_write_program(const compile_request *request, source_slice *slice,
                            const kernel_signature *signature, bool is_lock_step, text *code)
{
    bool uses_fibers = is_lock_step || request->is_checked || cpu_threads_meet(slice);
    text_add(code, embedded_launch_abi);
    if (request->source.is_host_function) {
        write_host_prelude(slice, code);
    } else {
        WW_TRY(cpu_rewrite_assembly(slice));
        write_kernel_prelude(request, slice, uses_fibers, is_lock_step, code);
    }
    rewrite_tokens(slice, uses_fibers);
    string_list insertions = {0};
    if (request->is_checked)
        rewrite_for_checker(slice, &insertions);
    ww_status status = slice->is_for_host ? WW_OK : cpu_mark_operators(slice, &insertions);
    if (request->is_checked)
        write_checked_slice(slice, code);
    else
        slice_write(slice, code);
    string_list_free(&insertions);
    WW_TRY(status);
    if (is_lock_step)
        text_add(code, "\nextern \"C\" { WW_EXPORT char " CPU_LOCK_STEP_MARK "; }\n");
    write_entry(signature, uses_fibers, code);
    launch_bounds_write(slice, code);
    return text_status(code);
}
