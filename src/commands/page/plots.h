/* Arrays reduced to what a page can draw. */
#pragma once

#include "base/result.h"

/* Runs of neighbouring elements as columns: the least, median and greatest finite value of each,
 * where its values lie, and how many are not finite. NULL if memory runs out. */
json_t *plot_columns(array_view array);

/* Rectangles of a matrix as cells, each with the mean of its elements. NULL if memory runs out. */
json_t *plot_image(array_view array, size_t row_length);
