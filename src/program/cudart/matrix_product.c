/* C = alpha A B + beta C as an operation in a stream. Each of cuBLAS's routines is one of these. */
#include "program/cudart/matrix_product.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"
#include "program/cudart/queue.h"

#include <stdlib.h>

enum { TILE_ROWS = 512 };

/* The places of the operands among the operation's ranges. An absent one is empty. */
enum { RANGE_C, RANGE_A, RANGE_B, RANGE_ALPHA, RANGE_BETA, RANGE_COUNT };

static inline double load(const char *first, ptrdiff_t index, size_t item_bytes)
{
    return item_bytes == sizeof(float) ? ((const float *)first)[index]
                                       : ((const double *)first)[index];
}

static inline void store(char *first, ptrdiff_t index, size_t item_bytes, double value)
{
    if (item_bytes == sizeof(float))
        ((float *)first)[index] = (float)value;
    else
        ((double *)first)[index] = value;
}

static inline ptrdiff_t index_in(const strided_matrix *matrix, size_t row, size_t column)
{
    return (ptrdiff_t)row * matrix->row_step + (ptrdiff_t)column * matrix->column_step;
}

/* Where element (0, 0) is; NULL for an absent operand. */
static char *first_item(const memory_range *range, const strided_matrix *matrix, size_t item_bytes)
{
    size_t span_bytes = range_span_bytes(range);
    if (span_bytes == 0)
        return NULL;
    bool is_reversed = matrix->row_step < 0 || matrix->column_step < 0;
    return range_bytes(range) + (is_reversed ? span_bytes - item_bytes : 0);
}

static double value_of(const product_factor *factor, const memory_range *range, size_t item_bytes)
{
    return factor->on_device ? load(range_bytes(range), 0, item_bytes) : factor->value;
}

/* As in BLAS, a factor of 0 means that its operands are not read, and so may hold NaNs. */
static inline __attribute__((always_inline)) void multiply(const operation *self, size_t item_bytes)
{
    const matrix_product *work = self->payload;
    const char *a = first_item(&self->ranges[RANGE_A], &work->a, item_bytes);
    const char *b = first_item(&self->ranges[RANGE_B], &work->b, item_bytes);
    char *c = first_item(&self->ranges[RANGE_C], &work->c, item_bytes);
    double alpha = value_of(&work->alpha, &self->ranges[RANGE_ALPHA], item_bytes);
    double beta = value_of(&work->beta, &self->ranges[RANGE_BETA], item_bytes);
    size_t depth = a && alpha != 0 ? work->depth : 0;
    for (size_t column = 0; column < work->columns; column++) {
        for (size_t top = 0; top < work->rows; top += TILE_ROWS) {
            size_t count = smaller(TILE_ROWS, work->rows - top);
            double sums[TILE_ROWS];
            for (size_t i = 0; i < count; i++)
                sums[i] = 0;
            for (size_t term = 0; term < depth; term++) {
                double factor = b ? load(b, index_in(&work->b, term, column), item_bytes) : 1;
                for (size_t i = 0; i < count; i++)
                    sums[i] += factor * load(a, index_in(&work->a, top + i, term), item_bytes);
            }
            for (size_t i = 0; i < count; i++) {
                ptrdiff_t index = index_in(&work->c, top + i, column);
                double kept = beta == 0 ? 0 : beta * load(c, index, item_bytes);
                store(c, index, item_bytes, depth > 0 ? alpha * sums[i] + kept : kept);
            }
        }
    }
}

static cudaError_t run(operation *self)
{
    for (size_t i = 0; i < self->range_count; i++)
        if (self->ranges[i].owner && self->ranges[i].owner->is_released)
            return cudaErrorIllegalAddress;
    if (((const matrix_product *)self->payload)->item_bytes == sizeof(float))
        multiply(self, sizeof(float));
    else
        multiply(self, sizeof(double));
    return cudaSuccess;
}

/* Either a vector with any step, or a matrix of which one step is 1. */
static memory_range range_of_matrix(const strided_matrix *matrix, size_t rows, size_t columns,
                                    size_t item_bytes)
{
    size_t steps[2] = {(size_t)labs(matrix->row_step), (size_t)labs(matrix->column_step)};
    size_t counts[2] = {steps[0] ? rows : 1, steps[1] ? columns : 1};
    size_t outer = counts[0] == 1 || (counts[1] > 1 && steps[1] > steps[0]);
    size_t run_bytes = counts[!outer] * item_bytes;
    if (steps[outer] == counts[!outer] || counts[outer] == 1)
        return range_of_bytes(matrix->address, run_bytes * counts[outer]);
    return range_of_rows(matrix->address, steps[outer] * item_bytes, run_bytes, counts[outer]);
}

static cudaError_t add_input(memory_range wanted, const char *role, memory_range *range)
{
    *range = wanted;
    range->is_read = true;
    return range_resolve_device(range, role);
}

static cudaError_t add_inputs(const matrix_product *work, memory_range *ranges)
{
    size_t item_bytes = work->item_bytes;
    if (work->alpha.on_device)
        CUDA_TRY(add_input(range_of_bytes(work->alpha.on_device, item_bytes), "alpha",
                           &ranges[RANGE_ALPHA]));
    if (work->beta.on_device)
        CUDA_TRY(add_input(range_of_bytes(work->beta.on_device, item_bytes), "beta",
                           &ranges[RANGE_BETA]));
    if (work->depth == 0 || (!work->alpha.on_device && work->alpha.value == 0))
        return cudaSuccess;
    CUDA_TRY(add_input(range_of_matrix(&work->a, work->rows, work->depth, item_bytes), work->a.role,
                       &ranges[RANGE_A]));
    if (!work->b.role)
        return cudaSuccess;
    return add_input(range_of_matrix(&work->b, work->depth, work->columns, item_bytes),
                     work->b.role, &ranges[RANGE_B]);
}

cudaError_t matrix_product_submit(const matrix_product *wanted, cudaStream_t handle)
{
    if (wanted->rows == 0 || wanted->columns == 0)
        return cudaSuccess;
    operation work = {.kind = OPERATION_LIBRARY,
                      .run = run,
                      .range_count = RANGE_COUNT,
                      .payload = (void *)wanted,
                      .payload_bytes = sizeof *wanted};
    CUDA_TRY(add_inputs(wanted, work.ranges));
    memory_range *output = &work.ranges[RANGE_C];
    *output = range_of_matrix(&wanted->c, wanted->rows, wanted->columns, wanted->item_bytes);
    /* A beta on the device may turn out to be 0. */
    output->is_read = !wanted->beta.on_device && wanted->beta.value != 0;
    output->is_written = true;
    if (!wanted->is_c_on_host)
        CUDA_TRY(range_resolve_device(output, wanted->c.role));
    return queue_submit_to(handle, &work);
}
