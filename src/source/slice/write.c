/* Writing a slice out, with the parts of the standard library that it names. */
#include "source/slice/write.h"

#include "source/file_names.h"
#include "source/slice/kernels.h"

#include <embedded.h>

#define RENAMING_PREFIX "ww_kernel_"

static const struct {
    const char *words;
    const char *code;
    bool is_by_name; /* it declares only the names that are used */
} std_parts[] = {
    {"integral_constant bool_constant true_type false_type void_t enable_if* conditional* remove_* "
     "decay* declval underlying_type* common_type* make_signed* make_unsigned* is_* move forward",
     embedded_std_traits, false},
    {"numeric_limits", embedded_std_limits, false},
    {"min max clamp swap pair make_pair array", embedded_std_utility, true},
};

/* Each of these may also end in f. */
static const char global_functions[] =
    "abs acos acosh asin asinh atan atan2 atanh cbrt ceil clock copysign cos cosh cospi erf erfc "
    "erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma fmax fmin fmod free "
    "frexp hypot ilogb isfinite isinf isnan j0 j1 jn labs ldexp lgamma llabs llmax llmin llrint "
    "llround log log10 log1p log2 logb lrint lround malloc max memcpy memset min modf nan "
    "nearbyint nextafter norm norm3d norm4d normcdf normcdfinv pow printf rcbrt remainder remquo "
    "rhypot rint rnorm round rsqrt saturate scalbn signbit sin sincos sincospi sinh sinpi sqrt "
    "tan tanh tgamma trunc umax umin y0 y1 yn atomicAdd atomicAnd atomicCAS atomicDec atomicExch "
    "atomicInc atomicMax atomicMin atomicOr atomicSub atomicXor";

static bool is_global_function(const token *word)
{
    token stem = *word;
    stem.length -= stem.start[stem.length - 1] == 'f';
    return token_is_any(word, global_functions) || token_is_any(&stem, global_functions);
}

static bool is_qualified_by_std(const token *word)
{
    return token_is(word - 1, "::") && token_is(word - 2, "std") &&
           !(token_is(word - 3, "::") && token_is(word - 4, "cuda"));
}

static bool is_using_std(const source_slice *slice)
{
    FOR_EACH (const token, word, slice->tokens.code)
        if (word->is_kept && token_is(word, "std") && token_is(word - 1, "namespace"))
            return true;
    return false;
}

static bool may_be_of_std(const source_slice *slice, const token *word, bool sees_std)
{
    return is_qualified_by_std(word) || (sees_std && !token_is_any(word - 1, ":: . ->") &&
                                         !names_contain(&slice->items.names, word));
}

static void write_library_parts(const source_slice *slice, text *code)
{
    const token *type =
        slice_find(slice, "CUdeviceptr CUtexObject CUsurfObject cufft* u_char u_short u_int* "
                          "u_long int_least* uint_least* int_fast* uint_fast* intmax_t uintmax_t");
    if (type && !names_contain(&slice->items.names, type))
        text_add(code, embedded_library_types);
    bool sees_std = is_using_std(slice);
    for (size_t i = 0; i < COUNT_OF(std_parts); i++) {
        bool is_used = false;
        for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
            if (!word->is_kept || !may_be_of_std(slice, word, sees_std) ||
                !token_is_any(word, std_parts[i].words))
                continue;
            is_used = true;
            if (std_parts[i].is_by_name)
                text_printf(code, "#define WW_STD_%.*s\n", (int)word->length, word->start);
        }
        text_add(code, is_used ? std_parts[i].code : "");
    }
}

static bool is_name_taken(const source_slice *slice)
{
    const item *entry = slice->entry;
    FOR_EACH (const item, other, slice->items.items)
        if (other->first->is_kept && items_share_name(&slice->items, other, entry) &&
            !slice_item_is_entry(slice, other))
            return true;
    return !*slice->items.scopes.items[entry->scope] && is_global_function(entry->name);
}

/* std_names.cuh has the common functions, for files that define one of the same name. */
static void redirect_std_function(const source_slice *slice, token *word)
{
    if (token_is_any(word, "min max")) {
        word->before = "ww_";
    } else if (is_global_function(word) && !names_contain(&slice->items.names, word)) {
        word[-2].replacement = " ";
        if (token_is(word - 3, "::"))
            word[-3].replacement = "";
    }
}

/* The address of an overloaded function cannot be taken, so such a kernel gets its own name. */
void slice_settle_names(source_slice *slice)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && word->kind == TOKEN_WORD && is_qualified_by_std(word))
            redirect_std_function(slice, word);
    slice->is_renamed = is_name_taken(slice);
    FOR_EACH (const item, each, slice->items.items)
        if (slice->is_renamed && slice_item_is_entry(slice, each))
            each->name->before = RENAMING_PREFIX;
}

typedef struct writer {
    text *code;
    bool is_for_nvrtc;
    const char *file;
    int line;
    const token *previous;
} writer;

static void write_line_marker(const writer *out, int line, const char *file)
{
    text name = {0};
    if (out->is_for_nvrtc)
        file_name_write_for_nvrtc(file, &name);
    else
        text_add(&name, file);
    text_printf(out->code, "\n#line %d ", line);
    text_add_literal(out->code, text_string(&name));
    text_add(out->code, "\n");
    text_free(&name);
}

static void move_to(writer *out, const token *next)
{
    bool follows_closely =
        out->previous && out->previous->start + out->previous->length == next->start;
    bool needs_own_line =
        next->kind == TOKEN_DIRECTIVE || (out->previous && out->previous->kind == TOKEN_DIRECTIVE);
    if (next->file != out->file || next->line < out->line + needs_own_line) {
        write_line_marker(out, next->line > 0 ? next->line : 1, next->file);
        out->file = next->file;
        out->line = next->line;
    } else if (next->line == out->line && !follows_closely) {
        text_add(out->code, " ");
    }
    for (; out->line < next->line; out->line++)
        text_add(out->code, "\n");
}

static void write_token(writer *out, const token *next)
{
    if (!next->is_kept)
        return;
    move_to(out, next);
    if (next->before)
        text_add(out->code, next->before);
    if (next->replacement)
        text_add(out->code, next->replacement);
    else
        text_append(out->code, next->start, next->length);
    if (next->after)
        text_add(out->code, next->after);
    for (size_t i = 0; i < next->length; i++)
        out->line += next->start[i] == '\n';
    out->previous = next;
}

static void write_slice(const source_slice *slice, bool is_for_nvrtc, text *code)
{
    if (!slice->is_for_host)
        write_library_parts(slice, code);
    if (slice->is_as_is)
        text_add(code, embedded_macros);
    writer out = {.code = code, .is_for_nvrtc = is_for_nvrtc};
    const token_array *directives = &slice->tokens.directives;
    size_t directive = 0;
    FOR_EACH (const token, next, slice->tokens.code) {
        for (; directive < directives->count && directives->items[directive].start < next->start;
             directive++)
            write_token(&out, &directives->items[directive]);
        write_token(&out, next);
    }
    const token *name = slice->entry->name;
    if (slice->is_renamed)
        text_printf(code, "\n#define %.*s " RENAMING_PREFIX "%.*s", (int)name->length, name->start,
                    (int)name->length, name->start);
    write_line_marker(&out, 1, GENERATED_FILE);
}

void slice_write(const source_slice *slice, text *code)
{
    write_slice(slice, false, code);
}

void slice_write_for_nvrtc(const source_slice *slice, text *code)
{
    write_slice(slice, true, code);
}
