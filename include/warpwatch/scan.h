/* Scans, selection, and work on runs of equal keys.
 *
 * `code`, `operands` and `options` are as for ww_reduce(). The code may run more than once for an
 * element, and no operand may be an output. Each result is a new array, which the caller frees. The
 * order of operations depends only on the lengths, the keys, the value's type and the device, so
 * the same values give the same bits. Functions whose result's length depends on the data wait for
 * that length. Among keys, and for ww_unique(), all NaNs are equal. */
#ifndef WARPWATCH_SCAN_H
#define WARPWATCH_SCAN_H

#include <warpwatch/vector.h>

typedef enum ww_scan_kind {
    WW_SCAN_INCLUSIVE = 0,
    WW_SCAN_EXCLUSIVE = 1 /* starts with the operation's identity */
} ww_scan_kind;

/* Running sums, minima, maxima or custom totals, of the type that a reduction would have. A custom
 * operation must be associative, and need not be commutative. With a `row_length` other than 0, the
 * scan starts again after each so many elements. */
WW_API ww_status ww_scan(ww_device *device, ww_scan_kind kind, ww_reduction reduction,
                         const char *code, const ww_operand *operands, size_t operand_count,
                         const ww_vector_options *options, size_t row_length, ww_array **result);

/* The values of `code` where `predicate`, which is code over the same operands, is true, in order.
 * The code runs only there. */
WW_API ww_status ww_select(ww_device *device, const char *code, const char *predicate,
                           const ww_operand *operands, size_t operand_count,
                           const ww_vector_options *options, ww_array **result);

/* The first of each run of equal values. After a sort, these are the distinct values. */
WW_API ww_status ww_unique(ww_device *device, const char *code, const ww_operand *operands,
                           size_t operand_count, const ww_vector_options *options,
                           ww_array **result);

/* A scan that starts again wherever `key`, which is code over the same operands, changes. */
WW_API ww_status ww_scan_by_key(ww_device *device, ww_scan_kind kind, ww_reduction reduction,
                                const char *key, const char *code, const ww_operand *operands,
                                size_t operand_count, const ww_vector_options *options,
                                ww_array **result);

/* The key of each run of equal keys, and the reduction of its values. An arg-minimum's or
 * arg-maximum's index counts from the start of the vectors. */
WW_API ww_status ww_reduce_by_key(ww_device *device, ww_reduction reduction, const char *key,
                                  const char *code, const ww_operand *operands,
                                  size_t operand_count, const ww_vector_options *options,
                                  ww_array **keys, ww_array **results);

#endif
