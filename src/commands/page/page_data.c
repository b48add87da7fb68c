/* What only the HTML view needs of a job: its source, and plots of its arrays and blocks. */
#include "commands/page/page_data.h"

#include "commands/page/plots.h"
#include "source/slice/written.h"
#include "source/spaces.h"

#include <ctype.h>
#include <math.h>

enum { MOST_PLOTS = 12, NARROWEST_IMAGE = 5 };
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
        FOR_EACH (const token, each, *arrays[i]) {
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

/* What the job's kernels reach, and nothing else of the file. */
static json_t *describe_source(const loaded_job *described, int architecture)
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

static bool wants_page(const loaded_job *asked)
{
    return asked->options.html_path && !asked->options.swept;
}

void page_data_begin(const loaded_job *described, int architecture, json_t *result)
{
    if (!wants_page(described))
        return;
    result_set(result, RESULT_PAGE_KEY, json_object());
    if (!described->is_compiled)
        result_set(result_page(result), "source", describe_source(described, architecture));
}

static bool has_finding(const finding_list *findings, const char *path, int line)
{
    FOR_EACH (const finding, each, *findings)
        if (each->file && each->line > 0 && string_equal(each->file, path) &&
            (each->line == line || each->other_line == line))
            return true;
    return false;
}

void page_data_add_program(const loaded_job *file, const finding_list *findings, const text *output,
                           json_t *result)
{
    if (!wants_page(file))
        return;
    json_t *lines = json_array();
    int current = 1;
    for (byte_span line = {0}; span_next_line(text_span(&file->source), &line); current++)
        if (has_finding(findings, file->path, current))
            json_array_append_new(
                lines, json_pack("[i, o]", current,
                                 result_printf("%.*s", (int)smaller(line.size, LONGEST_LINE_BYTES),
                                               (const char *)line.data)));
    result_set(result, RESULT_PAGE_KEY,
               json_pack("{s:o, s:{s:i, s:o}}", "output", result_string(text_string(output)),
                         "source", "kernel_line", 0, "lines", lines));
}

/* 0 for a parameter that is no integer. */
static double integer_argument_at(const job *work, size_t slot)
{
    const parameter *scalar = &work->images[0]->signature.slots[slot];
    if (scalar->is_pointer || scalar->lanes > 1 || element_info(scalar->type)->is_float)
        return 0;
    const void *value = work->layout.launches[0].parameters.bytes + scalar->offset_bytes;
    return (double)element_get(scalar->type, value, 0);
}

/* Under a 2-D launch, a flat array is taken for a matrix if two integer arguments, or the launch's
 * own extents, multiply to its length. Of several such shapes, the most like the launch's wins. */
static size_t guess_row_length(size_t count, const job *work)
{
    const launch_shape *shape = &work->layout.launches[0].shape;
    size_t slot_count = work->images[0]->signature.slot_count;
    double across = (double)shape->grid[0] * shape->block[0];
    double down = (double)shape->grid[1] * shape->block[1];
    size_t best = 0;
    double best_distance = INFINITY;
    if (down == 1)
        return 0;
    for (size_t i = 0; i < slot_count; i++) {
        for (size_t j = 0; j < slot_count; j++) {
            double width = integer_argument_at(work, i);
            double height = integer_argument_at(work, j);
            if (width <= 0 || width * height != (double)count)
                continue;
            double distance = fabs(log(width / height * down / across));
            best = distance < best_distance ? (size_t)width : best;
            best_distance = fmin(distance, best_distance);
        }
    }
    return best == 0 && across * down == (double)count ? (size_t)across : best;
}

/* The one input of this length that is an even ramp, and so can label the horizontal axis. */
static json_t *describe_axis(const loaded_job *asked, const trial *finished, size_t count)
{
    const job_layout *layout = &asked->work.layout;
    size_t found = 0;
    size_t ramp_count = 0;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const setting *given = asked->bound->origins[i].given;
        if (given && string_starts(given->assigned, "linspace:") &&
            layout->buffers[i].count == count && element_info(layout->buffers[i].type)->is_float &&
            !finished->facts.buffers[i].was_changed) {
            found = i;
            ramp_count++;
        }
    }
    if (ramp_count != 1)
        return json_null();
    array_view ramp = trial_output(finished, found);
    return json_pack("{s:o, s:o, s:o}", "name", result_string(layout->buffers[found].name), "first",
                     result_figure((double)element_get(ramp.type, ramp.data, 0)), "last",
                     result_figure((double)element_get(ramp.type, ramp.data, count - 1)));
}

static json_t *plot_buffer(const loaded_job *asked, const trial *finished, size_t index)
{
    const job_buffer *buffer = &asked->work.layout.buffers[index];
    bool has_shape = buffer->shape.rank > 1;
    size_t row_length = has_shape ? buffer->count / buffer->shape.extents[0]
                                  : guess_row_length(buffer->count, &asked->work);
    bool is_image = row_length >= NARROWEST_IMAGE && buffer->count / row_length >= NARROWEST_IMAGE;
    array_view array = trial_output(finished, index);
    json_t *plot = is_image ? plot_image(array, row_length) : plot_columns(array);
    result_set(plot, "name", result_string(buffer->name));
    if (is_image)
        result_set(plot, "shape_guessed", json_boolean(!has_shape));
    else
        result_set(plot, "axis", describe_axis(asked, finished, buffer->count));
    return plot;
}

void page_data_add_arrays(const loaded_job *asked, const trial *finished, json_t *result)
{
    if (!wants_page(asked))
        return;
    json_t *plots = json_array();
    for (size_t i = 0; i < asked->work.layout.buffer_count; i++)
        if (finished->facts.buffers[i].was_changed && json_array_size(plots) < MOST_PLOTS &&
            asked->work.layout.buffers[i].type != WW_TYPE_BYTES)
            json_array_append_new(plots, plot_buffer(asked, finished, i));
    result_set(result_page(result), "arrays", plots);
}

void page_data_add_blocks(const loaded_job *asked, const block_stamp *stamps, size_t count,
                          json_t *result)
{
    double *cycles = wants_page(asked) ? calloc(count, sizeof *cycles) : NULL;
    if (!cycles)
        return;
    for (size_t i = 0; i < count; i++)
        cycles[i] = (double)(stamps[i].end - ~stamps[i].inverse_start);
    result_set(result_page(result), "blocks",
               plot_columns((array_view){WW_TYPE_FLOAT64, count, cycles}));
    free(cycles);
}
