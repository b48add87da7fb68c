/* The rules that read the PTX, and name the source line. */
#include "advice/code_rules.h"

#include "source/spaces.h"

enum { MOST_LINES_A_RULE = 3, LONGEST_QUOTE = 40 };

/* One line of the user's source. */
typedef struct site {
    char file[PATH_MAX];
    int line;
    token_list tokens; /* empty if the line is in a header */
} site;

/* The PTX has absolute paths, and findings use the user's own. */
static void site_open(const launch_facts *facts, const ptx_instruction *instruction, site *opened)
{
    *opened = (site){.line = instruction->line};
    const char *path = facts->source->path;
    byte_span line = {0};
    if (!ptx_file_name(facts->code, instruction->file, opened->file) ||
        string_ends(opened->file, path) || file_is_same(opened->file, path)) {
        FORMAT(opened->file, "%s", path);
        line = span_line(facts->source->contents, opened->line);
    }
    tokens_read(line, path, &opened->tokens);
}

static finding at_site(finding found, const site *where)
{
    return finding_at(found.rule, found.severity, where->file, where->line);
}

static bool is_worth_reporting(const finding_list *findings, const char *rule, int line)
{
    size_t rule_count = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (!string_equal(findings->items[i].rule, rule))
            continue;
        if (line > 0 && findings->items[i].line == line)
            return false;
        rule_count++;
    }
    return rule_count < MOST_LINES_A_RULE;
}

/* As the line writes it, such as sum[i]. */
static void quote_element(const site *where, const char *array, char quote[LONGEST_QUOTE])
{
    for (size_t i = 1; i + 1 < where->tokens.code.count; i++) {
        const token *name = &where->tokens.code.items[i];
        if (!token_is(name, array) || !token_is(name + 1, "["))
            continue;
        const token *close = token_after_group(name + 1) - 1;
        if (string_format(quote, LONGEST_QUOTE, "%.*s", (int)(close->start + 1 - name->start),
                          name->start))
            return;
    }
    string_format(quote, LONGEST_QUOTE, "one element of %s", array);
}

/* Whether the instruction is `operation` on global memory at an address that its loop never
 * changes. Volatile accesses are meant to be repeated. */
static bool repeats(const ptx_kernel *kernel, const ptx_instruction *each, const char *operation)
{
    token address = ptx_address(each);
    return each->loop_last > 0 && token_is(&each->opcode, operation) && address.length > 0 &&
           !ptx_loop_writes(kernel, each, &address) && !ptx_is_conditional(kernel, each);
}

static bool loop_has(const ptx_kernel *kernel, const ptx_instruction *inside, const char *opcodes,
                     const token *address)
{
    for (size_t i = inside->loop_first; i <= inside->loop_last; i++) {
        const ptx_instruction *each = &kernel->instructions.items[i];
        token own = ptx_address(each);
        if (token_is_any(&each->opcode, opcodes) && (!address || token_compare(&own, address) == 0))
            return true;
    }
    return false;
}

static void find_repeated(const launch_facts *facts, bool wants_stores, finding found,
                          finding_list *findings)
{
    const ptx_kernel *kernel = facts->code;
    FOR_EACH (const ptx_instruction, each, kernel->instructions) {
        if (!repeats(kernel, each, wants_stores ? "st.global*" : "ld.global*") ||
            !is_worth_reporting(findings, found.rule, each->line) ||
            loop_has(kernel, each, "bar* membar* fence* atom*", NULL) ||
            !loop_has(kernel, each, "st.global*", NULL))
            continue;
        token address = ptx_address(each);
        const parameter *array = ptx_trace_pointer(kernel, facts->signature, &address);
        const char *verb = !wants_stores                                    ? "reads"
                           : loop_has(kernel, each, "ld.global*", &address) ? "reads and writes"
                                                                            : "writes";
        site where;
        char quote[LONGEST_QUOTE];
        site_open(facts, each, &where);
        quote_element(&where, array ? array->name : "an array", quote);
        findings_add(findings, at_site(found, &where), "line %d %s %s at every step", where.line,
                     verb, quote);
        tokens_free(&where.tokens);
    }
}

/* Stores come first, since they are what makes the loads necessary. */
void find_memory_in_loops(const launch_facts *facts, finding found, finding_list *findings)
{
    find_repeated(facts, true, found, findings);
    find_repeated(facts, false, found, findings);
}

bool token_is_double_literal(const token *literal)
{
    if (literal->kind != TOKEN_NUMBER || token_is_any(literal, "0x* 0X*"))
        return false;
    bool is_real = false;
    for (size_t i = 0; i < literal->length; i++)
        is_real |= strchr(".eE", literal->start[i]) != NULL;
    return is_real && strchr(".0123456789", literal->start[literal->length - 1]);
}

bool arrays_are_single(const parameter *parameters, size_t count)
{
    bool has_floats = false;
    for (const parameter *each = parameters; each < parameters + count; each++) {
        if (each->is_pointer && each->type == WW_TYPE_FLOAT64)
            return false;
        has_floats |= each->is_pointer && each->type == WW_TYPE_FLOAT32;
    }
    return has_floats;
}

/* Whether the same statement rounds the result back to a float. */
static bool is_rounded_to_float(const ptx_kernel *kernel, const ptx_instruction *arithmetic)
{
    FOR_EACH (const ptx_instruction, each, kernel->instructions) {
        if (each->line == arithmetic->line && each->loop_last == arithmetic->loop_last &&
            token_is(&each->opcode, "cvt.rn.f32.f64"))
            return true;
    }
    return false;
}

static void report_double(const launch_facts *facts, const site *where, finding found,
                          finding_list *findings)
{
    FOR_EACH (const token, word, where->tokens.code) {
        if (token_is(word, "double"))
            return;
        if (token_is_double_literal(word) || token_is(word, "M_*")) {
            findings_add(findings, found, "line %d: %.*s is a double", where->line,
                         (int)word->length, word->start);
            return;
        }
    }
    /* Where the source asks for doubles by name, they are meant. */
    if (!facts->signature->traits.names_double)
        findings_add(findings, found, "line %d computes in double precision", where->line);
}

void find_doubles(const launch_facts *facts, finding found, finding_list *findings)
{
    const ptx_kernel *kernel = facts->code;
    const kernel_signature *signature = facts->signature;
    if (!arrays_are_single(signature->parameters, signature->parameter_count))
        return;
    FOR_EACH (const ptx_instruction, each, kernel->instructions) {
        if (!ptx_has_suffix(each, "f64") ||
            !token_is_any(&each->opcode, "add* sub* mul* fma* div* sqrt* rcp* rsqrt*") ||
            !is_worth_reporting(findings, found.rule, each->line) ||
            (signature->traits.names_double && !is_rounded_to_float(kernel, each)))
            continue;
        site where;
        site_open(facts, each, &where);
        report_double(facts, &where, at_site(found, &where), findings);
        tokens_free(&where.tokens);
    }
}

/* The maths library and printf use local memory too, but never in the line's own array. */
void find_local_array(const launch_facts *facts, finding found, finding_list *findings)
{
    const ptx_kernel *kernel = facts->code;
    FOR_EACH (const ptx_instruction, each, kernel->instructions) {
        if (!token_is(&each->opcode, "ld.local*") || each->loop_last == 0)
            continue;
        site where;
        site_open(facts, each, &where);
        const token_array *code = &where.tokens.code;
        bool is_own =
            tokens_contain(code->items, code->items + code->count, "[") &&
            !tokens_contain(code->items, code->items + code->count, "sin* cos* tan* printf");
        if (is_own)
            findings_add(findings, at_site(found, &where),
                         "line %d indexes an array at run time, which keeps it out of registers",
                         where.line);
        tokens_free(&where.tokens);
        if (is_own)
            return;
    }
}
