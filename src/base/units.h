/* Figures as people read them: three significant digits and a unit. */
#pragma once

#include <stddef.h>

/* Returned by value, so that `units_time(ns).text` can be an argument of printf. */
typedef struct quantity {
    char text[32];
} quantity;

/* NaN is "unknown" in each. */
quantity units_time(double nanoseconds);
quantity units_fine_time(double nanoseconds); /* with four digits, for medians and intervals */
quantity units_bytes(double bytes);           /* powers of 1024 */
quantity units_rate(double rate, const char *unit); /* powers of 1000, as in "GB/s" */
quantity units_count(double count);                 /* as in "4.19M" */
quantity units_ratio(double ratio);                 /* as in "4.5x" */
quantity units_fine_ratio(double ratio);            /* as in "1.020" and "0.00241" */

/* Never rounds a part to 0% or 100%. */
quantity units_share(double share);

/* As in "2 rows of 3 columns". */
quantity units_table(size_t row_count, size_t column_count);
