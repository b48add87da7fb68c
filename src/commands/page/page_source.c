/* The source that a page holds: what its kernels reach, and nothing else of the file. */
#include "commands/page/page_source.h"

#include "source/slice/written.h"
#include "source/spaces.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LINES = 2000, LONGEST_LINE_BYTES = 400, MOST_BLANK_LINES = 4 };

/* The file, and what the job's kernels reach of it. */
typedef struct excerpt {
    text contents;
    bool *is_shown; /* for each byte; spaces are not marked */
} excerpt;

static void show_kept(const written_file *file, excerpt *shown)
{
    const token_array *const arrays[] = {&file->tokens.code, &file->tokens.directives,
                                         &file->tokens.comments};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        for (size_t j = 0; j < arrays[i]->count; j++) {
            const token *each = &arrays[i]->items[j];
            if (each->is_kept)
                memset(shown->is_shown + (each->start - file->contents.data), true, each->length);
        }
    }
}

/* A kernel that cannot be read again adds nothing. */
static void show_reached(const source_input *input, int architecture, excerpt *shown)
{
    source_slice slice;
    written_source written = {0};
    if (slice_reach(input, architecture, &slice) == WW_OK &&
        written_read(&slice, input->path, DOUBT_IS_UNREACHED, &written) == WW_OK) {
        show_kept(&written.files.items[0], shown);
        text_clear(&shown->contents);
        text_append(&shown->contents, slice.repaired.data, slice.repaired.size);
    }
    written_free(&written);
    slice_free(&slice);
}

/* Returns whether any of the line is reached. An ellipsis stands for each other part. */
static bool write_line(const excerpt *shown, byte_span line, text *code)
{
    const char *bytes = line.data;
    const bool *is_shown = shown->is_shown + (bytes - shown->contents.data);
    bool is_reached = false;
    bool is_hiding = false;
    for (size_t i = 0; i < line.size; i++) {
        bool is_hidden = !is_shown[i] && (is_hiding || !isspace((unsigned char)bytes[i]));
        if (code->size >= LONGEST_LINE_BYTES) {
            text_add(code, "…");
            break;
        }
        if (is_hidden != is_hiding)
            text_add(code, is_hidden ? "…" : " ");
        text_append(code, &bytes[i], !is_hidden);
        is_reached |= is_shown[i];
        is_hiding = is_hidden;
    }
    return is_reached;
}

/* Each is its number and its text. Of too many, those around the kernel's first line. */
static json_t *describe_lines(const excerpt *shown, int kernel_line)
{
    size_t mark = utf8_mark_size(shown->contents.data, shown->contents.size);
    byte_span whole = {text_string(&shown->contents) + mark, shown->contents.size - mark};
    json_t *lines = json_array();
    text code = {0};
    int current = 1;
    int first_blank = 0; /* of the blank lines that follow a reached one */
    for (byte_span line = {0}; json_array_size(lines) < MOST_LINES && span_next_line(whole, &line);
         current++) {
        text_clear(&code);
        if (!write_line(shown, line, &code)) {
            first_blank = strstr(text_string(&code), "…") ? 0 : first_blank;
            continue;
        }
        for (;
             first_blank > 0 && first_blank < current && current - first_blank <= MOST_BLANK_LINES;
             first_blank++)
            json_array_append_new(lines, json_pack("[i, s]", first_blank, ""));
        json_array_append_new(lines, json_pack("[i, o]", current, result_string(code.data)));
        while (current <= kernel_line && json_array_size(lines) > MOST_LINES / 2)
            json_array_remove(lines, 0);
        first_blank = current + 1;
    }
    text_free(&code);
    return lines;
}

json_t *page_source_describe(const loaded_job *described, int architecture)
{
    source_input input = described->request.source;
    excerpt shown = {.is_shown = calloc(input.contents.size + 1, sizeof(bool))};
    if (!shown.is_shown)
        return json_null();
    for (size_t i = 0; i < described->launch_count; i++) {
        input.name = described->work.kernel_names[i];
        show_reached(&input, architecture, &shown);
    }
    const kernel_signature *signature = &described->images[0]->signature;
    int kernel_line = string_equal(signature->file, described->path) ? signature->line : 0;
    json_t *lines = describe_lines(&shown, kernel_line);
    text_free(&shown.contents);
    free(shown.is_shown);
    return json_pack("{s:i, s:o, s:b}", "kernel_line", kernel_line, "lines", lines, "is_cut",
                     json_array_size(lines) >= MOST_LINES);
}
