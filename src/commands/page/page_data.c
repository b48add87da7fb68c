/* What only the HTML view needs of a job: its source, and plots of its arrays and blocks. */
#include "commands/page/page_data.h"

#include "commands/page/page_source.h"
#include "commands/page/plots.h"

#include <math.h>
#include <string.h>

enum { MOST_PLOTS = 12, NARROWEST_IMAGE = 5 };

static int architecture_of(const json_t *result)
{
    const char *name = result_string_at(result, "device.architecture");
    return string_starts(name, "sm_") ? (int)strtol(name + strlen("sm_"), NULL, 10)
                                      : CPU_ARCHITECTURE;
}

void page_data_begin(const loaded_job *described, json_t *result)
{
    if (!settings_find(&described->words, OPTION_HTML) ||
        settings_find(&described->words, OPTION_SWEEP))
        return;
    result_set(result, RESULT_PAGE_KEY, json_object());
    if (!described->is_compiled)
        result_set(result_page(result), "source",
                   page_source_describe(described, architecture_of(result)));
}

/* Under a 2-D launch, a flat array is taken for a matrix if two integer arguments, or the launch's
 * own extents, multiply to its length. Of several such shapes, the most like the launch's wins. */
static size_t guess_row_length(size_t count, const launch_shape *shape, const json_t *arguments)
{
    double across = (double)shape->grid[0] * shape->block[0];
    double down = (double)shape->grid[1] * shape->block[1];
    size_t best = 0;
    double best_distance = INFINITY;
    if (down == 1)
        return 0;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        for (size_t j = 0; j < json_array_size(arguments); j++) {
            double width = (double)result_integer_at(json_array_get(arguments, i), "value");
            double height = (double)result_integer_at(json_array_get(arguments, j), "value");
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
        if (given && string_starts(setting_assigned(given), "linspace:") &&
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

static json_t *plot_buffer(const loaded_job *asked, const trial *finished, size_t index,
                           const json_t *result)
{
    const job_layout *layout = &asked->work.layout;
    const job_buffer *buffer = &layout->buffers[index];
    bool has_shape = buffer->shape.rank > 1;
    size_t row_length = has_shape ? buffer->count / buffer->shape.extents[0]
                                  : guess_row_length(buffer->count, &layout->launches[0].shape,
                                                     result_at(result, "arguments"));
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
    if (!result_page(result))
        return;
    json_t *plots = json_array();
    for (size_t i = 0; i < asked->work.layout.buffer_count; i++)
        if (finished->facts.buffers[i].was_changed && json_array_size(plots) < MOST_PLOTS &&
            asked->work.layout.buffers[i].type != WW_TYPE_BYTES)
            json_array_append_new(plots, plot_buffer(asked, finished, i, result));
    result_set(result_page(result), "arrays", plots);
}

void page_data_add_blocks(const block_stamp *stamps, size_t count, json_t *result)
{
    double *cycles = result_page(result) ? calloc(count, sizeof *cycles) : NULL;
    if (!cycles)
        return;
    for (size_t i = 0; i < count; i++)
        cycles[i] = (double)(stamps[i].end - ~stamps[i].inverse_start);
    result_set(result_page(result), "blocks",
               plot_columns((array_view){WW_TYPE_FLOAT64, count, cycles}));
    free(cycles);
}
