/* C = alpha A B + beta C as an operation in a stream. Each of cuBLAS's routines is one of these. */
#pragma once

#include "program/cudart/records.h"

/* Element (i, j) is `i * row_step + j * column_step` items from the first. With a negative step,
 * `address` is that of the last, as in BLAS. */
typedef struct strided_matrix {
    const void *address;
    const char *role; /* for a reason, as in "the matrix A" */
    ptrdiff_t row_step;
    ptrdiff_t column_step;
} strided_matrix;

typedef struct product_factor {
    const void *on_device; /* NULL to use the value */
    double value;
} product_factor;

typedef struct matrix_product {
    size_t item_bytes; /* of a float or a double */
    size_t rows, columns, depth;
    product_factor alpha, beta;
    strided_matrix a, b, c; /* B has no role where it is the number 1 */
    bool is_c_on_host;
} matrix_product;

cudaError_t matrix_product_submit(const matrix_product *wanted, cudaStream_t handle);
