/* Figures as people read them: three significant digits and a unit. */
#include "base/units.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* `prefixes` ends with NULL. */
static quantity scaled(double value, double step, const char *const *prefixes, int digits,
                       const char *unit)
{
    quantity result = {"unknown"};
    if (isnan(value))
        return result;
    size_t prefix = 0;
    for (; fabs(value) >= step - 0.5 && prefixes[prefix + 1]; prefix++)
        value /= step;
    int decimals = digits - (fabs(value) >= 99.95 ? 3 : fabs(value) >= 9.995 ? 2 : 1);
    if (prefix == 0 && value == floor(value))
        decimals = 0;
    FORMAT(result.text, "%.*f %s%s", decimals, value, prefixes[prefix], unit);
    return result;
}

static const char *const time_prefixes[] = {"n", "µ", "m", "", NULL};

quantity units_time(double nanoseconds)
{
    return scaled(round(nanoseconds), 1000, time_prefixes, 3, "s");
}

quantity units_fine_time(double nanoseconds)
{
    return scaled(round(nanoseconds), 1000, time_prefixes, 4, "s");
}

quantity units_bytes(double bytes)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", NULL};
    return scaled(bytes, 1024, prefixes, 3, "B");
}

quantity units_rate(double rate, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", NULL};
    return scaled(rate, 1000, prefixes, 3, unit);
}

quantity units_count(double count)
{
    quantity result = units_rate(round(count), "");
    char *space = strchr(result.text, ' ');
    if (space)
        memmove(space, space + 1, strlen(space));
    return result;
}

quantity units_ratio(double ratio)
{
    quantity result = {"unknown"};
    if (!isnan(ratio))
        FORMAT(result.text, "%.*fx", ratio >= 9.95 ? 0 : ratio >= 1.495 ? 1 : 2, ratio);
    return result;
}

quantity units_fine_ratio(double ratio)
{
    quantity result = {"unknown"};
    if (ratio > 0)
        FORMAT(result.text, "%.*f", (int)fmax(3, 2 - floor(log10(ratio))), ratio);
    return result;
}

quantity units_share(double share)
{
    quantity result = {"unknown"};
    if (share > 0 && share < 0.005)
        FORMAT(result.text, "under 1%%");
    else if (share >= 0.995 && share < 1)
        FORMAT(result.text, "over 99%%");
    else if (!isnan(share))
        FORMAT(result.text, "%.0f%%", share * 100);
    return result;
}

quantity units_table(size_t row_count, size_t column_count)
{
    quantity shown;
    FORMAT(shown.text, "%zu row%s of %zu column%s", row_count, row_count == 1 ? "" : "s",
           column_count, column_count == 1 ? "" : "s");
    return shown;
}
