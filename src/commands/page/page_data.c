/* What only the HTML view needs of a job: its source, and plots of its arrays and blocks. */
#include "commands/page/page_data.h"

#include "commands/page/page_source.h"
#include "commands/page/plots.h"

#include <math.h>

enum { MOST_PLOTS = 12, NARROWEST_IMAGE = 5 };

void page_data_begin(const loaded_job *described, int architecture, json_t *result)
{
    if (!described->options.html_path || described->options.swept)
        return;
    result_set(result, RESULT_PAGE_KEY, json_object());
    if (!described->is_compiled)
        result_set(result_page(result), "source", page_source_describe(described, architecture));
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
    if (!result_page(result))
        return;
    json_t *plots = json_array();
    for (size_t i = 0; i < asked->work.layout.buffer_count; i++)
        if (finished->facts.buffers[i].was_changed && json_array_size(plots) < MOST_PLOTS &&
            asked->work.layout.buffers[i].type != WW_TYPE_BYTES)
            json_array_append_new(plots, plot_buffer(asked, finished, i));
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
