/* The rules, which read the launch shape, the compiler's report, the times and the PTX. */
#include "advice/rules.h"

#include "base/units.h"
#include "source/spaces.h"

#include <ctype.h>
#include <math.h>

/* With no GPU at hand, a grid is tiny if it would not fill a modest one. */
enum { MODEST_MULTIPROCESSORS = 24 };

static const double idle_lane_share = 0.1;
static const double low_occupancy = 0.26;
static const double brief_kernel_ns = 20e3;
static const double brief_copies_ns = 1e6;

/* Of each block. A launch of one warp is meant to be so small. */
static size_t count_idle_lanes(const launch_shape *shape)
{
    size_t threads = shape_block_threads(shape);
    size_t lanes = round_up(threads, WARP_THREADS);
    bool is_small = shape_blocks(shape) < WARP_THREADS && shape_blocks(shape) * threads <= lanes;
    return is_small ? 0 : lanes - threads;
}

static void find_tiny_block(const launch_facts *facts, finding found, finding_list *findings)
{
    size_t threads = shape_block_threads(&facts->shape);
    size_t idle = count_idle_lanes(&facts->shape);
    found.stake_share = (double)idle / (double)(threads + idle);
    if (threads < WARP_THREADS && idle > 0)
        findings_add(findings, found, "blocks of %zu thread%s leave %zu of 32 lanes idle", threads,
                     threads == 1 ? "" : "s", idle);
}

static void find_partial_warp(const launch_facts *facts, finding found, finding_list *findings)
{
    size_t threads = shape_block_threads(&facts->shape);
    size_t idle = count_idle_lanes(&facts->shape);
    found.stake_share = (double)idle / (double)(threads + idle);
    if (threads >= WARP_THREADS && found.stake_share > idle_lane_share)
        findings_add(findings, found, "blocks of %zu threads leave %zu of %zu lanes idle", threads,
                     idle, threads + idle);
}

static void find_tiny_grid(const launch_facts *facts, finding found, finding_list *findings)
{
    uint64_t blocks = shape_blocks(&facts->shape);
    int wanted = facts->multiprocessors ? facts->multiprocessors : MODEST_MULTIPROCESSORS;
    if (2 * blocks > (uint64_t)wanted)
        return;
    bool has_work = facts->count > 4 * blocks * shape_block_threads(&facts->shape);
    for (size_t i = 0; i < facts->code->instructions.count; i++)
        has_work |= facts->code->instructions.items[i].loop_last > 0;
    if (isnan(facts->kernel_ns) ? !has_work : facts->kernel_ns < brief_kernel_ns)
        return;
    char idle[64] = "most of a GPU's";
    if (facts->multiprocessors)
        FORMAT(idle, "%d of %d", wanted - (int)blocks, wanted);
    findings_add(findings, found, "a grid of %d block%s leaves %s multiprocessors idle",
                 (int)blocks, blocks == 1 ? "" : "s", idle);
}

int compiler_report_figure(const char *report, const char *label)
{
    const char *found = report ? strstr(report, label) : NULL;
    if (!found)
        return -1;
    while (found > report && (found[-1] == ' ' || isdigit((unsigned char)found[-1])))
        found--;
    return (int)strtol(found, NULL, 10);
}

static void find_spills(const launch_facts *facts, finding found, finding_list *findings)
{
    int spilled_bytes = compiler_report_figure(facts->compiler_report, "bytes spill stores");
    if (spilled_bytes > 0)
        findings_add(findings, found,
                     "%d registers are too few, so %d bytes a thread spill to memory",
                     compiler_report_figure(facts->compiler_report, "registers"), spilled_bytes);
}

static void find_low_occupancy(const launch_facts *facts, finding found, finding_list *findings)
{
    enum { FULL_THREADS = 2048 };
    if (!(facts->occupancy < low_occupancy) || facts->kernel_ns < brief_kernel_ns)
        return;
    char cause[64];
    if (facts->registers * FULL_THREADS * low_occupancy * 1.5 > REGISTER_FILE)
        FORMAT(cause, "%d registers a thread", facts->registers);
    else
        FORMAT(cause, "%s of shared memory a block", units_bytes(facts->shared_bytes).text);
    findings_add(findings, found, "%s limit occupancy to %s", cause,
                 units_share(facts->occupancy).text);
}

static void find_slow_copies(const launch_facts *facts, finding found, finding_list *findings)
{
    found.line = 0;
    if (facts->copies_ns > brief_copies_ns && facts->copies_ns > 2 * facts->kernel_ns)
        findings_add(findings, found,
                     "the copies take %s as long as the kernel: keep the arrays on the GPU "
                     "between kernels, or copy from pinned memory",
                     units_ratio(facts->copies_ns / facts->kernel_ns).text);
}

/* The rules that read the PTX name the source line. */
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
    found.file = where->file;
    found.line = where->line;
    return found;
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
static void find_memory_in_loops(const launch_facts *facts, finding found, finding_list *findings)
{
    found.stake_share = facts->steady_access_share;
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

static bool arrays_are_single(const parameter *parameters, size_t count)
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

static void find_doubles(const launch_facts *facts, finding found, finding_list *findings)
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
static void find_local_array(const launch_facts *facts, finding found, finding_list *findings)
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

/* Machine code shows that there is such arithmetic, but not where. */
static void find_float64_arrays(const launch_facts *facts, finding found, finding_list *findings)
{
    const kernel_signature *signature = facts->signature;
    text arrays = {0};
    for (size_t i = 0; i < signature->slot_count; i++)
        if (signature->slots[i].is_pointer && signature->slots[i].type == WW_TYPE_FLOAT64)
            text_join(&arrays, ", ", signature->slots[i].name);
    if (signature->traits.computes_in_double && arrays.size > 0)
        findings_add(findings, found,
                     "it computes in float64, which %s seem%s to hold: if float32 would do, "
                     "that halves the bytes",
                     arrays.data, strchr(arrays.data, ',') ? "" : "s");
    text_free(&arrays);
}

static void find_doubles_in_machine_code(const launch_facts *facts, finding found,
                                         finding_list *findings)
{
    const kernel_signature *signature = facts->signature;
    if (signature->traits.computes_in_double &&
        arrays_are_single(signature->slots, signature->slot_count))
        findings_add(findings, found,
                     "it has float64 arithmetic, and its arrays seem to hold float32: look "
                     "for a literal such as 1.0");
}

/* In the order of their findings. Each is given one at the kernel's first line, to complete. */
static const struct {
    const char *name;
    void (*find)(const launch_facts *facts, finding found, finding_list *findings);
} rules[] = {
    {"tiny-block", find_tiny_block},        {"partial-warp", find_partial_warp},
    {"tiny-grid", find_tiny_grid},          {"memory-in-loop", find_memory_in_loops},
    {"double-in-float", find_doubles},      {"local-array", find_local_array},
    {"float64-array", find_float64_arrays}, {"double-in-float", find_doubles_in_machine_code},
    {"register-spill", find_spills},        {"low-occupancy", find_low_occupancy},
    {"copy-dominates", find_slow_copies},
};

void rules_apply(launch_facts facts, finding_list *findings)
{
    const kernel_signature *signature = facts.signature;
    ptx_kernel code = {0};
    if (facts.ptx && ptx_read(facts.ptx, signature->symbol, &code) != WW_OK)
        ptx_free(&code);
    facts.code = &code;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i].find(&facts,
                      finding_at(rules[i].name, SEVERITY_ADVICE, signature->file, signature->line),
                      findings);
    findings_sort(findings);
    ptx_free(&code);
}
