/* Arrays as vectors: fills, copies, and maps and reductions written as C code.
 *
 * Work is queued on the default stream. Functions that give a value to the host wait for it. */
#ifndef WARPWATCH_VECTOR_H
#define WARPWATCH_VECTOR_H

#include <warpwatch/launch.h>

/* Numbers are made by ww_argument_int(), ww_argument_uint() or ww_argument_float(), and must fit
 * the array's type. */
WW_API ww_status ww_array_fill(ww_array *array, ww_argument value);

/* Element i becomes start + i * step. */
WW_API ww_status ww_array_sequence(ww_array *array, ww_argument start, ww_argument step);

/* Evenly spaced floats from `first` to `last`, both included. */
WW_API ww_status ww_array_linspace(ww_array *array, double first, double last);

/* Random values from `low` to below `high`. A seed gives the same values on every device. */
WW_API ww_status ww_array_uniform(ww_array *array, ww_argument low, ww_argument high,
                                  uint64_t seed);

/* Normally distributed floats. A seed gives the same values on every device, but for rounding. */
WW_API ww_status ww_array_normal(ww_array *array, double mean, double deviation, uint64_t seed);

/* The two must have the same type and length. */
WW_API ww_status ww_array_copy(ww_array *target, const ww_array *source);

/* A name in the code of a map or a reduction. Make it with one of the two functions below: the
 * fields are private. It borrows the name and the array. */
typedef struct ww_operand {
    uint64_t opaque[4];
} ww_operand;

/* In the code, `name` is the current element. The array is an output if the code assigns to the
 * name or takes its address. */
WW_API ww_operand ww_vector(const char *name, const ww_array *array);

/* In the code, `name` is a constant of this type. Code that never uses it is refused. */
WW_API ww_operand ww_scalar(const char *name, ww_type type, ww_argument value);

/* In the code, `name` points to the array's first element, whatever its length. As in a kernel, the
 * code must keep its indices within the array. It may write only to an output table, and must not
 * read there what it writes for another element. */
WW_API ww_operand ww_table(const char *name, const ww_array *array);
WW_API ww_operand ww_output_table(const char *name, ww_array *array);

/* In C, writes the `operands` and `operand_count` of a call. */
#define WW_OPERANDS(...)                                                                           \
    (const ww_operand[]){__VA_ARGS__},                                                             \
        sizeof((const ww_operand[]){__VA_ARGS__}) / sizeof(ww_operand)

/* Set `size` to sizeof(ww_vector_options). Zero means default. */
typedef struct ww_vector_options {
    size_t size;
    const char *preamble; /* CUDA C that the code may use, such as __device__ functions */
    int64_t fast_math;    /* nonzero for nvcc's --use_fast_math */
    /* For WW_REDUCE_CUSTOM: an associative and commutative expression of `left` and `right`, and
     * an expression for the value that changes nothing, such as "left * right" and "1". The
     * identity must fit the type of the code's value. */
    const char *combine;
    const char *identity;
    uint64_t length; /* the number of elements, where no operand is a vector */
    int64_t unfused; /* nonzero never fuses a multiply and an add, so the bits are as NumPy's */
} ww_vector_options;

/* Runs `code` for each element of vectors of one length. `i` is the element's index, an int64_t.
 * The code is compiled once for each set of names and types; `options` may be NULL.
 *
 * Code that has a value (an expression such as "a + b", or statements that `return`) makes a new
 * array, of the value's type, which the caller frees. Otherwise the code must assign to a vector,
 * as in "c = a + b"; *result is then set to NULL, and `result` may be NULL.
 *
 * An output may be the very same elements as an input, but must not partly overlap one. */
WW_API ww_status ww_map(ww_device *device, const char *code, const ww_operand *operands,
                        size_t operand_count, const ww_vector_options *options, ww_array **result);

/* As in NumPy: integers are summed in 64 bits, a NaN is both the least and the greatest value, and
 * the first of equal values wins. 16-bit floats are reduced as float32. */
typedef enum ww_reduction {
    WW_REDUCE_SUM = 0,
    WW_REDUCE_MIN = 1,
    WW_REDUCE_MAX = 2,
    WW_REDUCE_ARGMIN = 3, /* the index, an int64 */
    WW_REDUCE_ARGMAX = 4,
    WW_REDUCE_CUSTOM = 5 /* see ww_vector_options */
} ww_reduction;

/* A number and its type. The fields are private. */
typedef struct ww_number {
    uint64_t opaque[2];
} ww_number;

WW_API ww_type ww_number_type(ww_number value);

/* The value, converted as a cast would. A float beyond an integer's range gives its nearest end. */
WW_API double ww_number_float(ww_number value);
WW_API int64_t ww_number_int(ww_number value);
WW_API uint64_t ww_number_uint(ww_number value);

/* Reduces the values that `code` has, as for ww_map(), in one kernel and with no array between.
 * The same values on the same device give the same bits. With no elements, a sum is 0, a custom
 * reduction is its identity, and the others are errors. */
WW_API ww_status ww_reduce(ww_device *device, ww_reduction reduction, const char *code,
                           const ww_operand *operands, size_t operand_count,
                           const ww_vector_options *options, ww_number *result);

/* The same, but does not wait: the value goes to `result`, one element of the value's type. */
WW_API ww_status ww_reduce_into(ww_device *device, ww_reduction reduction, const char *code,
                                const ww_operand *operands, size_t operand_count,
                                const ww_vector_options *options, ww_array *result);

/* Takes the values as an array of the shape (outer, length, inner) in C order, and reduces along
 * its middle axis, to a new array of outer * inner elements that the caller frees. An arg-minimum's
 * or arg-maximum's index counts along that axis. The order of operations depends only on the shape
 * and the device, never on the code. It does not wait. */
WW_API ww_status ww_reduce_axis(ww_device *device, ww_reduction reduction, const char *code,
                                const ww_operand *operands, size_t operand_count,
                                const ww_vector_options *options, const size_t shape[3],
                                ww_array **result);

#endif
