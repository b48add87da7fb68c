/* Arrays reduced to what a page can draw. Every element counts: nothing is sampled. */
#include "commands/page/plots.h"

#include "base/list.h"
#include "base/random.h"

#include <math.h>

enum { MOST_COLUMNS = 960, DENSITY_ROWS = 160, MOST_CELLS_A_SIDE = 400, LEVELS = 64 };

/* A grid is a string with one of these for each cell, as in html_arrays.js. */
static const char level_digits[LEVELS + 1] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char not_finite_digit = '!';

typedef struct census {
    double least; /* of the finite values */
    double greatest;
    size_t minus_infinities;
    size_t infinities;
    size_t nans;
} census;

static const census empty_census = {.least = INFINITY, .greatest = -INFINITY};

static bool census_take(census *seen, double value)
{
    if (isfinite(value)) {
        seen->least = value < seen->least ? value : seen->least;
        seen->greatest = value > seen->greatest ? value : seen->greatest;
        return true;
    }
    seen->minus_infinities += value < 0;
    seen->infinities += value > 0;
    seen->nans += isnan(value) != 0;
    return false;
}

/* Which of `steps` equal parts of the range holds the value. Halves cannot overflow. */
static size_t census_step(const census *seen, double value, size_t steps)
{
    double half_range = seen->greatest / 2 - seen->least / 2;
    double share = half_range > 0 ? (value / 2 - seen->least / 2) / half_range : 0.5;
    return smaller((size_t)(share * (double)steps), steps - 1);
}

static json_t *describe_census(const census *seen, array_view array)
{
    return json_pack("{s:s, s:I, s:o, s:o, s:I, s:I, s:I}", "type", element_info(array.type)->name,
                     "count", (json_int_t)array.count, "least", result_figure(seen->least),
                     "greatest", result_figure(seen->greatest), "minus_infinities",
                     (json_int_t)seen->minus_infinities, "infinities", (json_int_t)seen->infinities,
                     "nans", (json_int_t)seen->nans);
}

static void read_values(array_view array, size_t first, size_t count, double *values)
{
    if (element_info(array.type)->is_float) {
        elements_get_floats(array.type, array.data, first, count, values);
        return;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = (double)element_get(array.type, array.data, first + i);
}

/* The lower one, so that it is a value of the array. It reorders the values. */
static double select_median(double *values, size_t count)
{
    ptrdiff_t wanted = (ptrdiff_t)(count - 1) / 2;
    ptrdiff_t low = 0;
    ptrdiff_t high = (ptrdiff_t)count - 1;
    for (uint64_t round = 0; low < high; round++) {
        double pivot =
            values[low + (ptrdiff_t)(random_bits(0, round) % (uint64_t)(high - low + 1))];
        ptrdiff_t left = low;
        ptrdiff_t right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return values[wanted];
}

/* On a logarithmic scale, on which one value alone still shows. */
static void add_density(const census *whole, const double *values, size_t count, text *density)
{
    size_t counts[DENSITY_ROWS] = {0};
    char digits[DENSITY_ROWS];
    for (size_t i = 0; i < count; i++)
        counts[census_step(whole, values[i], DENSITY_ROWS)]++;
    for (size_t row = 0; row < DENSITY_ROWS; row++) {
        double share = counts[row] ? log1p((double)counts[row]) / log1p((double)count) : 0;
        digits[row] = level_digits[smaller((size_t)ceil(share * (LEVELS - 1)), LEVELS - 1)];
    }
    text_append(density, digits, sizeof digits);
}

static json_t *describe_column(const census *whole, double *values, size_t count, text *density)
{
    census own = empty_census;
    size_t finite_count = 0;
    for (size_t i = 0; i < count; i++)
        if (census_take(&own, values[i]))
            values[finite_count++] = values[i];
    if (density)
        add_density(whole, values, finite_count, density);
    double median = finite_count ? select_median(values, finite_count) : NAN;
    return json_pack("[o, o, o, I, I, I]", result_figure(own.least), result_figure(median),
                     result_figure(own.greatest), (json_int_t)own.minus_infinities,
                     (json_int_t)own.infinities, (json_int_t)own.nans);
}

json_t *plot_columns(array_view array)
{
    size_t width = larger(divide_up(array.count, MOST_COLUMNS), 1);
    double *values = calloc(width, sizeof *values);
    if (!values)
        return NULL;
    census whole = empty_census;
    for (size_t first = 0; first < array.count; first += width) {
        size_t count = smaller(width, array.count - first);
        read_values(array, first, count, values);
        for (size_t i = 0; i < count; i++)
            census_take(&whole, values[i]);
    }
    json_t *columns = json_array();
    text density = {0};
    for (size_t first = 0; first < array.count; first += width) {
        size_t count = smaller(width, array.count - first);
        read_values(array, first, count, values);
        json_array_append_new(columns,
                              describe_column(&whole, values, count, width > 1 ? &density : NULL));
    }
    json_t *plot = describe_census(&whole, array);
    result_set(plot, "column_width", json_integer((json_int_t)width));
    result_set(plot, "columns", columns);
    result_set(plot, "density", json_string(text_string(&density)));
    text_free(&density);
    free(values);
    return plot;
}

typedef struct tiling {
    size_t rows;
    size_t row_length;
    size_t cell_height; /* in elements; the last row and column of cells may have fewer */
    size_t cell_width;
    size_t height; /* in cells */
    size_t width;
} tiling;

/* A cell with an element that is not finite has a mean that is not. */
static void average_cells(array_view array, const tiling *tiles, double *values, double *means,
                          census *whole)
{
    for (size_t row = 0; row < tiles->rows; row++) {
        size_t top = row - row % tiles->cell_height;
        size_t height = smaller(tiles->cell_height, tiles->rows - top);
        double *cells = means + row / tiles->cell_height * tiles->width;
        for (size_t cell = 0; cell < tiles->width; cell++) {
            size_t left = cell * tiles->cell_width;
            size_t width = smaller(tiles->cell_width, tiles->row_length - left);
            read_values(array, row * tiles->row_length + left, width, values);
            for (size_t i = 0; i < width; i++) {
                census_take(whole, values[i]);
                cells[cell] += values[i] / (double)(width * height);
            }
        }
    }
}

static json_t *describe_cells(const tiling *tiles, const double *means)
{
    size_t count = tiles->width * tiles->height;
    census shown = empty_census;
    for (size_t i = 0; i < count; i++)
        census_take(&shown, means[i]);
    text digits = {0};
    for (size_t i = 0; i < count; i++)
        text_append(&digits,
                    isfinite(means[i]) ? &level_digits[census_step(&shown, means[i], LEVELS)]
                                       : &not_finite_digit,
                    1);
    json_t *image = json_pack(
        "{s:I, s:I, s:I, s:I, s:o, s:o, s:s}", "rows", (json_int_t)tiles->rows, "row_length",
        (json_int_t)tiles->row_length, "cell_height", (json_int_t)tiles->cell_height, "cell_width",
        (json_int_t)tiles->cell_width, "least", result_figure(shown.least), "greatest",
        result_figure(shown.greatest), "cells", text_string(&digits));
    text_free(&digits);
    return image;
}

json_t *plot_image(array_view array, size_t row_length)
{
    tiling tiles = {.rows = array.count / row_length, .row_length = row_length};
    tiles.cell_height = divide_up(tiles.rows, MOST_CELLS_A_SIDE);
    tiles.cell_width = divide_up(row_length, MOST_CELLS_A_SIDE);
    tiles.height = divide_up(tiles.rows, tiles.cell_height);
    tiles.width = divide_up(row_length, tiles.cell_width);
    double *values = calloc(tiles.cell_width, sizeof *values);
    double *means = calloc(tiles.height * tiles.width, sizeof *means);
    json_t *plot = NULL;
    if (values && means) {
        census whole = empty_census;
        average_cells(array, &tiles, values, means, &whole);
        plot = describe_census(&whole, array);
        result_set(plot, "image", describe_cells(&tiles, means));
    }
    free(means);
    free(values);
    return plot;
}
