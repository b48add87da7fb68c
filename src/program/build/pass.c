/* The code that the host compiler is given for one pass over a .cu file. */
#include "program/build/pass.h"

#include "backend/cpu/compile/compile.h"
#include "backend/cpu/compile/features.h"
#include "backend/cpu/compile/operator_marks.h"
#include "backend/cpu/compile/program.h"
#include "backend/cpu/function.h"
#include "program/build/launches.h"
#include "program/build/registration.h"
#include "source/file_names.h"

#include <inttypes.h>
#include <library_sources/embedded.h>

enum { FIRST_WITH_MASKS = 70 };

static bool may_be_virtual(const outline *file, const item *function)
{
    bool is_destructor = token_is(function->name - 1, "~");
    FOR_EACH (const outlined_function, each, file->functions) {
        const token *name = each->declaration.name;
        if (each->is_member && item_is_marked(&each->declaration, "virtual") &&
            (is_destructor ? token_is(name - 1, "~") : token_compare(name, function->name) == 0))
            return true;
    }
    return false;
}

/* A kernel that reaches a host function is refused, and no other needs it compiled. An empty
 * constructor may be that of a __shared__ variable. A virtual function is reached through its
 * class's table, called or not. */
static ww_status cut_host_functions(compiler_pass *pass)
{
    FOR_EACH (const outlined_function, each, pass->file.functions) {
        token *body = each->declaration.body;
        if (each->side != SIDE_HOST || !body || token_is(body + 1, "}"))
            continue;
        if (may_be_virtual(&pass->file, &each->declaration)) {
            outline_append(&pass->file, body, " __builtin_trap(); ");
            continue;
        }
        outline_append(&pass->file, body, " ::ww::refused<%zu>(); ", pass->refusals.count);
        WW_TRY(LIST_PUSH(&pass->refusals, each->declaration.name));
    }
    return WW_OK;
}

/* With its writers gone, the compiler would take one for a constant. */
static void keep_host_variables(outline *file)
{
    FOR_EACH (const item, each, file->slice.items.items)
        if ((item_is_host_variable(each) ||
             (each->kind == ITEM_TYPE && token_is(each->first, "static"))) &&
            !item_is_marked(each, "extern alignas") && !token_is(each->first, "["))
            each->first->before = "__attribute__((used)) ";
}

/* Headers often have PTX in functions that no kernel calls. */
static ww_status cut_assembly(compiler_pass *pass, const outlined_function *function)
{
    for (token *word = function->declaration.body; word < function->declaration.end; word++) {
        if (!token_is_any(word, "asm __asm __asm__") || cpu_translate_assembly(word))
            continue;
        token *open = token_seek(word, "( ;", "");
        if (!token_is(open, "(") || token_is(open + 1, "\"\""))
            continue;
        outline_remove(&pass->file, word, token_after_group(open));
        outline_append(&pass->file, word, "::ww::refused<%zu>()", pass->refusals.count);
        if (!pass->is_device)
            word->after = "__builtin_trap()";
        WW_TRY(LIST_PUSH(&pass->refusals, word));
    }
    return WW_OK;
}

static bool is_library_call(const outline *file, const token *word)
{
    if (!word->is_kept || !token_is(word + 1, "(") || token_is_any(word - 1, ". ->"))
        return false;
    FOR_EACH (const outlined_function, each, file->functions)
        if (token_compare(each->declaration.name, word) == 0)
            return false;
    return true;
}

/* program_names.cuh and hooks.cuh have the device's forms. */
static void redirect_library_calls(outline *file, bool is_instrumented)
{
    static const char *const forms[][2] = {{"__assert_fail", "ww_fail_assertion"},
                                           {"clock", "ww_clock"},
                                           {"memcpy", "__tsan_memcpy"},
                                           {"memset", "__tsan_memset"},
                                           {"sincos", "ww_sincos"},
                                           {"sincosf", "ww_sincosf"},
                                           {"__sincosf", "ww_sincosf"},
                                           {"frexp", "ww_frexp"},
                                           {"frexpf", "ww_frexp<float>"},
                                           {"modf", "ww_modf"},
                                           {"modff", "ww_modf"},
                                           {"remquo", "ww_remquo"},
                                           {"remquof", "ww_remquo<float, float>"}};
    size_t count = is_instrumented ? COUNT_OF(forms) : 2;
    for (token *word = file->slice.tokens.code.items + 1; word->kind != TOKEN_END; word++)
        for (size_t i = 0; i < count; i++)
            if (token_is(word, forms[i][0]) && is_library_call(file, word))
                word->replacement = forms[i][1];
}

/* Before compute capability 7.0, these were for all the lanes that were active. */
static void add_warp_masks(outline *file)
{
    for (token *word = file->slice.tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (token_is_any(word, "__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all") &&
            is_library_call(file, word)) {
            outline_append(file, word, "_sync");
            outline_append(file, word + 1, "__activemask(), ");
        }
    }
}

/* Their macros are not expanded, and only nvcc needs them. */
static void drop_device_pragmas(outline *file)
{
    FOR_EACH (token, directive, file->slice.tokens.directives) {
        token word = {0};
        if (directive_is(directive, "pragma") && token_next_word(directive, &word) &&
            token_next_word(directive, &word) &&
            token_is_any(&word, "unroll nounroll nv_* hd_warning_disable diag_*"))
            directive->replacement = "";
    }
}

static ww_status rewrite(const build_settings *settings, uint64_t unit, bool uses_fibers,
                         compiler_pass *pass)
{
    outline *file = &pass->file;
    drop_device_pragmas(file);
    if (settings->architecture < FIRST_WITH_MASKS)
        add_warp_masks(file);
    cpu_rewrite_keywords(&file->slice, uses_fibers);
    if (pass->is_device && settings->is_checked)
        cpu_rewrite_for_checker(&file->slice, &file->insertions);
    FOR_EACH (const outlined_function, each, file->functions)
        if (each->declaration.body && each->side != SIDE_HOST &&
            (pass->is_device || each->side != SIDE_BOTH))
            WW_TRY(cut_assembly(pass, each));
    WW_TRY(rewrite_launches(file));
    WW_TRY(register_variables(file, pass->is_device, unit));
    register_kernels(file, pass->is_device, settings->is_checked);
    if (!pass->is_device)
        return WW_OK;
    WW_TRY(cut_host_functions(pass));
    keep_host_variables(file);
    redirect_library_calls(file, settings->is_checked || pass->is_lock_step);
    return cpu_mark_operators(&file->slice, &file->insertions);
}

/* Host code needs parts of the prelude too, such as the half types. */
static ww_status write_features(const source_slice *slice, text *prelude)
{
    source_slice whole = *slice;
    whole.tokens.code = (token_array){0};
    FOR_EACH (const token, word, slice->tokens.code) {
        if (LIST_PUSH(&whole.tokens.code, *word) != WW_OK) {
            free(whole.tokens.code.items);
            return WW_ERROR_MEMORY;
        }
        whole.tokens.code.items[whole.tokens.code.count - 1].is_kept = true;
    }
    cpu_write_features(&whole, prelude);
    free(whole.tokens.code.items);
    return WW_OK;
}

static ww_status write_prelude(const build_settings *settings, const compiler_pass *pass,
                               text *prelude)
{
    bool is_checked = pass->is_device && settings->is_checked;
    text_printf(prelude, "\n# 1 \"" GENERATED_FILE "\" 3\n%s%s", embedded_launch_abi,
                embedded_module_abi);
    WW_TRY(write_features(&pass->file.slice, prelude));
    text_add(prelude, is_checked || pass->is_lock_step ? embedded_hooks : "");
    text_add(prelude, is_checked ? embedded_checked : "");
    text_add(prelude, embedded_program_names);
    return text_status(prelude);
}

static void write_unit(const compiler_pass *pass, uint64_t unit, text *code)
{
    text_printf(code, "# 1 \"" GENERATED_FILE "\" 3\n#define WW_UNIT 0x%" PRIx64 "UL\n", unit);
    text_printf(code, "#define WW_IMAGE " IMAGE_SYMBOL_FORMAT "\n", unit);
    text_add(code, pass->is_device ? embedded_device_pass : embedded_host_pass);
}

static void write_choices(const build_settings *settings, const compiler_pass *pass,
                          bool uses_fibers, text *code)
{
    bool is_checked = pass->is_device && settings->is_checked;
    text_add(code, "# 1 \"" GENERATED_FILE "\" 3\n#define WW_CLOCK_RATE 1\n");
    text_add(code, pass->is_device ? "" : "#define WW_HOST_PASS\n");
    text_add(code, settings->is_relocatable ? "#define WW_RELOCATABLE\n" : "");
    text_add(code, uses_fibers ? "#define WW_FIBERS\n" : "");
    text_add(code, pass->is_lock_step ? "#define WW_LOCK_STEP\n" : "");
    text_add(code, is_checked ? "#define WW_CHECKED\n" : "");
    text_add(code, is_checked || pass->is_lock_step ? "#define WW_INSTRUMENTED\n" : "");
    text_add(code, embedded_program_start);
}

ww_status pass_write(const build_settings *settings, const source_file *source, uint64_t unit,
                     pass_kind kind, compiler_pass *pass)
{
    bool is_device = kind != HOST_PASS;
    *pass = (compiler_pass){.is_device = is_device};
    outline *file = &pass->file;
    WW_TRY(outline_make(settings, source, is_device ? FOR_DEVICE_PASS : FOR_HOST_PASS, file));
    pass->is_lock_step = kind == DEVICE_PASS && cpu_needs_lock_step(&file->slice);
    bool uses_fibers = is_device && (pass->is_lock_step || settings->is_checked ||
                                     settings->is_relocatable || cpu_threads_meet(&file->slice));
    WW_TRY(rewrite(settings, unit, uses_fibers, pass));
    WW_TRY(string_list_status(&file->insertions));

    text prelude = {0};
    text own = {0};
    text user = {0};
    ww_status status = write_prelude(settings, pass, &prelude);
    expansion_write_user(&file->source, &file->slice.tokens, &user);
    write_unit(pass, unit, &own);
    write_choices(settings, pass, uses_fibers, &pass->code);
    pass->common_bytes = expansion_write_whole(&file->source, &user, &prelude, &own, &pass->code);
    if (is_device && settings->is_checked) {
        text_add(&pass->code, "\nextern \"C\" WW_EXPORT const char " CPU_CHECKED_CODE_NAME "[] = ");
        text_add_literal(&pass->code, text_string(&user));
        text_add(&pass->code, ";\n");
    }
    pass->code.failed |= user.failed || own.failed;
    text_free(&prelude);
    text_free(&own);
    text_free(&user);
    return status == WW_OK ? text_status(&pass->code) : status;
}

void pass_free(compiler_pass *pass)
{
    outline_free(&pass->file);
    free(pass->refusals.items);
    text_free(&pass->code);
}
