/* Seeded properties of the slicer, and its limits. */
#include "base/random.h"
#include "source/repair.h"
#include "source/slice/slice.h"
#include "support.h"

#include <warpwatch/warpwatch.h>

enum { ROUNDS = 300, NODES = 24 };

typedef struct dice {
    uint64_t seed;
    uint64_t throws;
} dice;

static size_t roll(dice *chance, size_t sides)
{
    return random_bits(chance->seed, chance->throws++) % sides;
}

/* Declarations that each use two earlier ones, with host code between them, and then a kernel. */
typedef struct program {
    text source;
    size_t uses[NODES + 1][2];
    int lines[NODES + 1];
    bool is_reached[NODES + 1];
} program;

static void add_host_code(dice *chance, text *source)
{
    static const char *const pieces[] = {
        "",
        "\n",
        "/* __global__ void host_fake() { node_0\n */\n",
        "const char *host_text = \"} __global__ node_1 {\";\n",
        "void host_call() { kernel<<<1, 1>>>(node_2); if (a < b) {} }\n",
        "std::vector<std::pair<int, int>> host_list = {{1, 2}};\n",
        "void host_broken() { printf(\"open\n); }\n",
        "namespace extra { int host_count; }\n",
        "auto host_raw = R\"x(\n)\" })x\";\n",
        "__global__ void host_other(int *p) { *p = node_3; }\n"};
    text_add(source, pieces[roll(chance, COUNT_OF(pieces))]);
}

static int next_line(const text *source)
{
    int line = 1;
    for (size_t i = 0; i < source->size; i++)
        line += source->data[i] == '\n';
    return line;
}

static program make_program(dice *chance)
{
    static const char *const shapes[][3] = {
        {"__device__ int", "(int a) { return a <", "; }"},
        {"template <class T, int N = 2> __host__ __device__ T", "(T a) { return", "; }"},
        {"constexpr int", " =", ";"},
        {"static const float", "[2] = {", "};"},
        {"struct", " { int field[", "]; };"},
        {"enum {", " =", "};"},
        {"using", " = decltype(", ");"},
        {"__constant__ int", " =", ";"},
        {"__global__ void kernel(int *", ") { use(", "); }"}};
    program made = {0};
    for (size_t node = 0; node <= NODES; node++) {
        add_host_code(chance, &made.source);
        const char *const *shape =
            shapes[node == NODES ? COUNT_OF(shapes) - 1 : roll(chance, COUNT_OF(shapes) - 1)];
        size_t *uses = made.uses[node];
        uses[0] = roll(chance, larger(node, 1));
        uses[1] = roll(chance, larger(node, 1));
        made.lines[node] = next_line(&made.source);
        text_printf(&made.source, "%s node_%zu%s node_%zu +%snode_%zu %s\n", shape[0], node,
                    shape[1], uses[0], roll(chance, 2) ? "\n" : " ", uses[1], shape[2]);
    }
    made.is_reached[NODES] = true;
    for (size_t node = NODES; node > 0; node--)
        for (size_t i = 0; made.is_reached[node] && i < 2; i++)
            made.is_reached[made.uses[node][i]] = true;
    return made;
}

static ww_status cut(byte_span contents, source_slice *slice)
{
    source_input input = {
        .path = "made.cu", .contents = contents, .name = "kernel", .is_as_is = true};
    return slice_create(&input, 90, slice);
}

static void check_slice(const program *made, const source_slice *slice)
{
    EXPECT(!slice_find(slice, "host_*"), "host code stayed in\n%s", made->source.data);
    for (size_t node = 0; node <= NODES; node++) {
        char name[16];
        FORMAT(name, "node_%zu", node);
        const token *kept = slice_find(slice, name);
        EXPECT((kept ? kept->line : 0) == (made->is_reached[node] ? made->lines[node] : 0),
               "%s in\n%s", name, made->source.data);
    }
}

TEST(exactly_what_is_reached_stays_on_its_own_line)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        program made = make_program(&(dice){round, 0});
        source_slice slice;
        assert_ok(cut(text_span(&made.source), &slice));
        check_slice(&made, &slice);
        slice_free(&slice);
        text_free(&made.source);
    }
}

static void paste(dice *chance, const text *source, text *pasted)
{
    static const char *const separators[] = {" ", ". ", ":\t", "\xc2\xa0"};
    const char *separator = separators[roll(chance, COUNT_OF(separators))];
    size_t number = roll(chance, 200);
    for (size_t i = 0; i < source->size; i++) {
        if (i == 0 || source->data[i - 1] == '\n')
            text_printf(pasted, "%3zu%s", number++, separator);
        if (source->data[i] == ' ' && roll(chance, 4) == 0)
            text_add(pasted, "\xc2\xa0");
        else if (source->data[i] == '\n' && roll(chance, 2) == 0)
            text_add(pasted, "\r\n");
        else
            text_append(pasted, &source->data[i], 1);
    }
}

TEST(a_pasted_listing_gives_the_same_slice_inside_its_own_bytes)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        dice chance = {round, 0};
        program made = make_program(&chance);
        text pasted = {0};
        paste(&chance, &made.source, &pasted);
        source_slice slice;
        assert_ok(cut(text_span(&pasted), &slice));
        check_slice(&made, &slice);
        const char *name = slice.entry->name->start;
        assert_ptr_equal(name, strstr(text_string(&pasted), "kernel(int"));
        slice_free(&slice);
        text_free(&pasted);
        text_free(&made.source);
    }
}

TEST(clean_code_needs_no_repair)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        program made = make_program(&(dice){round, 0});
        text repaired = {0};
        text notes = {0};
        assert_ok(source_repair(text_span(&made.source), "made.cu", &repaired, &notes));
        assert_string_equal(repaired.data, made.source.data);
        assert_int_equal(notes.size, 0);
        text_free(&repaired);
        text_free(&made.source);
    }
}

TEST(tokens_cover_every_visible_byte_in_order)
{
    static const char bytes[] = "ab1.e+-<>:#/*\"'R() \n\t\xa0";
    for (uint64_t round = 0; round < 10 * ROUNDS; round++) {
        dice chance = {round, 0};
        char source[64] = {0};
        for (size_t i = 0; i + 1 < sizeof source; i++)
            source[i] = bytes[roll(&chance, sizeof bytes - 1)];
        token_list tokens;
        assert_ok(tokens_read(string_span(source), "", &tokens));
        const token_array *const arrays[] = {&tokens.code, &tokens.directives, &tokens.comments};
        int covers[sizeof source] = {0};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            for (size_t j = 0; j < arrays[i]->count; j++)
                for (size_t k = 0; k < arrays[i]->items[j].length; k++)
                    covers[arrays[i]->items[j].start - source + (ptrdiff_t)k]++;
        bool has_line_marker = strstr(source, "# 1") != NULL;
        for (size_t i = 0; source[i] && !has_line_marker; i++)
            EXPECT(covers[i] == 1 || (covers[i] == 0 && strchr(" \n\t", source[i])), "%s", source);
        tokens_free(&tokens);
    }
}

/* A slicer that took quadratic time would need minutes for any of these. */
TEST(large_sources_are_sliced_or_refused_quickly)
{
    static const struct {
        const char *head;
        const char *piece;
        size_t count;
        const char *refusal; /* NULL if it is sliced */
    } cases[] = {
        {"", " ", SOURCE_LIMIT_BYTES, "limit of 16 MiB"},
        {"int table[] = {", "1,", MOST_TOKENS / 2, "more tokens than the limit"},
        {"int x = ", "(", DEEPEST_BRACKETS + 1, "nested more than 256 deep"},
        {"void f() ", "{", DEEPEST_BRACKETS + 1, "nested more than 256 deep"},
        {"", "namespace a {", 65, "nested more than 64 deep"},
        {"", "namespace a {}", 5000, "more namespaces than the limit"},
        {"", ";", 100001, "more declarations than the limit"},
        {"int x", "<a", 50000, NULL},
        {"", "__device__ int use() { use(); }", 20000, NULL},
        {"", "#define use use\n#pragma pack use\n", 20000, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        text source = {0};
        text_add(&source, cases[i].head);
        for (size_t j = 0; j < cases[i].count; j++)
            text_add(&source, cases[i].piece);
        text_add(&source, ";\n__global__ void kernel() { use(); }");
        int64_t start_ns = ww_host_time_ns();
        source_slice slice;
        if (cases[i].refusal)
            assert_fails(cut(text_span(&source), &slice), WW_ERROR_ARGUMENT, cases[i].refusal);
        else
            assert_ok(cut(text_span(&source), &slice));
        EXPECT(ww_host_time_ns() - start_ns < 20e9, "%s", cases[i].piece);
        slice_free(&slice);
        text_free(&source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_what_is_reached_stays_on_its_own_line),
        cmocka_unit_test(a_pasted_listing_gives_the_same_slice_inside_its_own_bytes),
        cmocka_unit_test(clean_code_needs_no_repair),
        cmocka_unit_test(tokens_cover_every_visible_byte_in_order),
        cmocka_unit_test(large_sources_are_sliced_or_refused_quickly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
