/* Putting elements in another order: sorting, gathering and scattering.
 *
 * `code`, `operands` and `options` are as for ww_reduce(). The code must not assign to a vector.
 * Code that is just a vector's name gives that vector's own type and bits, even for 16-bit floats.
 * Each result is a new array, which the caller frees. */
#ifndef WARPWATCH_SORT_H
#define WARPWATCH_SORT_H

#include <warpwatch/vector.h>

typedef enum ww_order { WW_ORDER_ASCENDING = 0, WW_ORDER_DESCENDING = 1 } ww_order;

/* Sorts the values of `code`. Equal ones keep their order, in either direction. As in NumPy, -0
 * equals 0, and a NaN is greater than any number. It does not wait. */
WW_API ww_status ww_sort(ww_device *device, ww_order order, const char *code,
                         const ww_operand *operands, size_t operand_count,
                         const ww_vector_options *options, ww_array **sorted);

/* Sorts the values of `key`, and puts those of `code` in the same order. With the code "i", they
 * are the indices that sort the keys. `keys` may be NULL. */
WW_API ww_status ww_sort_by_key(ww_device *device, ww_order order, const char *key,
                                const char *code, const ww_operand *operands, size_t operand_count,
                                const ww_vector_options *options, ww_array **keys,
                                ww_array **values);

/* The elements of `source` at the integers that `index` gives. One outside it, such as a negative
 * one, is an error, so this waits. */
WW_API ww_status ww_gather(const ww_array *source, const char *index, const ww_operand *operands,
                           size_t operand_count, const ww_vector_options *options,
                           ww_array **result);

/* Stores the values of `code` in `target`, at the integers that `index` gives. Of those for one
 * place, the last wins. An index outside it is an error, and nothing is then stored; so this waits.
 * Values are converted as by an assignment in a map, and all are read before any is stored. There
 * may be at most 2^32, and the work takes 4 bytes for each element of `target`. */
WW_API ww_status ww_scatter(ww_array *target, const char *index, const char *code,
                            const ww_operand *operands, size_t operand_count,
                            const ww_vector_options *options);

#endif
