/* Turning a slice into a program for the host compiler, with what the checker needs added. */
#include "backend/cpu/compile/program.h"

#include "backend/cpu/compile/features.h"
#include "backend/cpu/compile/operator_marks.h"
#include "backend/cpu/function.h"
#include "source/file_names.h"
#include "source/signature/from_image.h"
#include "source/signature/from_tokens.h"
#include "source/signature/launch_bounds.h"
#include "source/slice/write.h"

#include <embedded.h>
#include <inttypes.h>
#include <string.h>

enum { FAST_CLOCK_RATE = 1009 };

/* `extern __shared__ T name[];` becomes `static thread_local T (&name)[] = ...;`. A tag in its
 * symbol keeps it from counting as static shared memory. */
static void rewrite_dynamic_shared(token *keyword, bool is_tagged)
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
            cursor->after = is_tagged ? " __attribute__((abi_tag(\"ww_\"))) = ww::dynamic_shared()"
                                      : " = ww::dynamic_shared()";
        }
    }
}

void cpu_rewrite_keywords(source_slice *slice, bool uses_fibers)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (token_declares_dynamic_shared(word))
            rewrite_dynamic_shared(word, slice->is_program);
        /* As a macro, this would also replace the attribute of the same name. */
        if (token_is(word, "__noinline__") && !token_is(word - 1, "("))
            word->replacement = "";
        /* Other threads write at a barrier, which a host compiler takes restrict to rule out. */
        if (uses_fibers && token_is(word, "__restrict*"))
            word->replacement = "";
    }
}

#define ATTRIBUTE_WORDS "alignas __align__ __attribute__ __declspec"
#define TYPE_WORDS "struct class union enum"

/* These start something else, or give a variable that is not the thread's own. */
#define OTHER_WORDS                                                                                \
    "return goto else do case default break continue new delete throw sizeof typedef using "       \
    "namespace static extern thread_local constexpr operator asm __shared__ __constant__ "         \
    "__device__"

static token *skip_attributes(token *word)
{
    while ((token_is_any(word, ATTRIBUTE_WORDS) && token_is(word + 1, "(")) ||
           (token_is(word, "[") && token_is(word + 1, "[")))
        word = token_after_group(token_is(word, "[") ? word : word + 1);
    return word;
}

static bool opens_angles(const token *word)
{
    return token_is(word, "<") && token_after_group(word) > word + 1;
}

/* Returns the token after a declarator's type, stars and name, or NULL if they are not that.
 * `words` counts the names in it. */
static token *skip_to_name_end(token *word, token **name, size_t *words)
{
    for (bool is_qualified = false;; word++) {
        word = skip_attributes(word);
        if (token_is_any(word, OTHER_WORDS))
            return NULL;
        if (opens_angles(word)) {
            word = token_after_group(word) - 1;
        } else if (token_is_any(word, "decltype struct union") && token_is_any(word + 1, "( {")) {
            word = token_after_group(word + 1) - 1;
            ++*words;
        } else if (word->kind == TOKEN_WORD) {
            *name = is_qualified ? NULL : word;
            *words += !is_qualified && !token_is_any(word, TYPE_WORDS);
        } else if (!token_is_any(word, ":: *")) {
            return word;
        }
        is_qualified = token_is(word, "::");
    }
}

/* The comma or semicolon that ends a declarator. NULL where a comma between `<` and `>` leaves that
 * in doubt. */
static token *find_declarator_end(token *word)
{
    while (!token_is_any(word, ", ;")) {
        if (word->kind == TOKEN_END || token_is_any(word, ") }") ||
            (opens_angles(word) && tokens_contain(word, token_after_group(word), ",")))
            return NULL;
        word = token_is_any(word, "( [ {") ? token_after_group(word) : word + 1;
    }
    return word;
}

static const token *find_mention(const token *name, const token *first, const token *end)
{
    for (const token *word = first; word < end && word->kind != TOKEN_END; word++)
        if (word->kind == TOKEN_WORD && token_compare(word, name) == 0)
            return word;
    return NULL;
}

/* Watching a variable slows each use of it, and `int i; for (i = 0; ...)` needs none. */
static bool is_assigned_at_once(const token *name, token *statement)
{
    while (statement->kind != TOKEN_END && !token_is(statement, "}")) {
        token *first = token_is(statement, "for") ? statement + 2 : statement;
        token *end = token_seek(first, "; }", "( [ {");
        if (token_compare(first, name) == 0 && token_is(first + 1, "=") &&
            !token_is(first + 2, "="))
            return !find_mention(name, first + 1, end);
        if (token_is_any(statement, "for if while do switch goto {") ||
            find_mention(name, statement, end))
            return false;
        statement = token_is(end, ";") ? end + 1 : end;
    }
    return false;
}

/* In the head of a `for` no statement can follow, so each call is one more declarator there.
 * Elsewhere that would be an initialiser, which a `case` or a `goto` may not jump over. */
static void declare_in_statement(token *first, bool is_in_for, string_list *kept)
{
    first = skip_attributes(first);
    token *last = token_seek(first, "; }", "( [ {");
    if (first->kind != TOKEN_WORD || !token_is(last, ";"))
        return;
    text calls = {0};
    size_t words = 0;
    for (token *word = first; word && word < last; word = word ? word + 1 : NULL) {
        token *name = NULL;
        word = skip_to_name_end(word, &name, &words);
        if (!word || !name || words < 2)
            break;
        while (token_is(word, "["))
            word = token_after_group(word);
        bool is_unset = token_is_any(word, ", ;") && !find_mention(name, word, last) &&
                        (is_in_for || !is_assigned_at_once(name, last + 1));
        int length = (int)name->length;
        if (is_unset && is_in_for)
            text_printf(&calls, ", *ww_unset_%.*s = ", length, name->start);
        if (is_unset)
            text_printf(&calls, "ww::declare(%.*s, \"%.*s\")%s", length, name->start, length,
                        name->start, is_in_for ? "" : ";");
        word = token_is_any(word, ", ; = ( {") ? find_declarator_end(word) : NULL;
    }
    if (calls.size > 0)
        *(is_in_for ? &last->before : &last->after) =
            string_list_add(kept, "%s", text_string(&calls));
    text_free(&calls);
}

/* Whether the brace after these tokens holds members, enumerators or a namespace's items. Any other
 * holds statements, or initialisers, which have no semicolons to be taken for those. */
static bool opens_members(token *head, const token *brace)
{
    bool is_type = brace[-1].kind == TOKEN_STRING;
    for (token *word = skip_attributes(head); word < brace; word = skip_attributes(word)) {
        if (is_type && token_is_any(word, ": <") && !opens_angles(word))
            return true;
        is_type = token_is_any(word, TYPE_WORDS " namespace") || (is_type && !token_is(word, "("));
        word = token_is_any(word, "( [ <") ? token_after_group(word) : word + 1;
    }
    return is_type;
}

/* The colon of `case 1:`, `default:` or `name:`, in the statement that starts at `head`. */
static bool ends_label(const token *head, const token *word)
{
    return token_is(word, ":") && (token_is(head, "case") || word == head + 1);
}

/* Marks the struct whose members start at `word` if it has a constructor `Name() {}`. */
static void mark_empty_constructor(const token *head, token *word, string_list *kept)
{
    const token *brace = word - 1;
    for (; word->kind != TOKEN_END && !token_is(word, "}");
         word = token_is_any(word, "( {") ? token_after_group(word) : word + 1) {
        bool is_empty = word->kind == TOKEN_WORD && !token_is_any(word - 1, "~ void") &&
                        token_is(word + 1, "(") && token_is(word + 2, ")") &&
                        token_is(word + 3, "{") && token_is(word + 4, "}");
        const token *name = is_empty ? find_mention(word, head, brace) : NULL;
        if (!name || !token_is_any(name + 1, "{ : final") ||
            tokens_contain(head, brace, "namespace"))
            continue;
        word[4].after = string_list_add(kept, " typedef %.*s ww_leaves_members_unset;",
                                        (int)name->length, name->start);
        return;
    }
}

/* Goes through the bracket that `word` is just inside, and returns the token that closes it. */
static token *visit_group(token *word, bool is_in_code, string_list *kept)
{
    for (token *head = word; word->kind != TOKEN_END && !token_is_any(word, ") }"); word++) {
        if (word->is_kept && is_in_code && word == head)
            declare_in_statement(word, false, kept);
        if (word->is_kept && token_is(word, "for") && token_is(word + 1, "("))
            declare_in_statement(word + 2, true, kept);
        bool opens_type = token_is(word, "{") && opens_members(head, word);
        if (word->is_kept && opens_type)
            mark_empty_constructor(head, word + 1, kept);
        if (token_is_any(word, "( {"))
            word = visit_group(word + 1, token_is(word, "{") && !opens_type, kept);
        if (word->kind == TOKEN_END)
            break;
        /* Declarators may follow a type's members. */
        if (token_is(word, ";") || (token_is(word, "}") && !(opens_type && is_in_code)) ||
            ends_label(head, word))
            head = word + 1;
    }
    return word;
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

void cpu_rewrite_for_checker(source_slice *slice, string_list *kept)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (word->is_kept && token_is(word, "__shared__"))
            note_item_sizes(word, kept);
        if (word->is_kept && token_is(word, "return") && token_is(word + 1, ";"))
            word->after = " ww::leave()";
        if (token_is_any(word, "__device__ __constant__ __managed__") && !token_is(word - 1, "]") &&
            !tokens_contain(word, token_seek(word, "; = [ {", ""),
                            "( ) operator __shared__ extern"))
            word->after = " WW_APART";
    }
    /* A call of ww::declare() follows each local variable that has no initialiser. One that is not
     * recognised among the tokens only goes unchecked. */
    visit_group(slice->tokens.code.items + 1, false, kept);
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
                            const kernel_signature *signature, bool is_lock_step, text *code,
                            size_t *common_bytes)
{
    bool uses_fibers = is_lock_step || request->is_checked || cpu_threads_meet(slice);
    text_add(code, embedded_launch_abi);
    if (request->source.is_host_function) {
        write_host_prelude(slice, code);
    } else {
        WW_TRY(cpu_rewrite_assembly(slice));
        write_kernel_prelude(request, slice, uses_fibers, is_lock_step, code);
    }
    /* A prelude with a launch's constants in it serves no other launch. */
    *common_bytes = request->constants && !uses_fibers ? 0 : code->size;
    text_add(code, "#line 1 \"" GENERATED_FILE "\"\n");
    cpu_rewrite_keywords(slice, uses_fibers);
    string_list insertions = {0};
    if (request->is_checked)
        cpu_rewrite_for_checker(slice, &insertions);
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
