/* Figures as people read them: three significant digits and a unit. */
#include "base/units.h"

#include "base/text.h"

#include <math.h>

static quantity scaled(double value, double step, const char *const *prefixes, size_t prefix_count,
                       const char *unit)
{
    quantity result = {"unknown"};
    if (isnan(value))
        return result;
    size_t prefix = 0;
    for (; fabs(value) >= step - 0.5 && prefix + 1 < prefix_count; prefix++)
        value /= step;
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    if (prefix == 0 && value == floor(value))
        decimals = 0;
    FORMAT(result.text, "%.*f %s%s", decimals, value, prefixes[prefix], unit);
    return result;
}

quantity units_time(double nanoseconds)
{
    static const char *const prefixes[] = {"n", "µ", "m", ""};
    return scaled(round(nanoseconds), 1000, prefixes, COUNT_OF(prefixes), "s");
}

quantity units_bytes(double bytes)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    return scaled(bytes, 1024, prefixes, COUNT_OF(prefixes), "B");
}

quantity units_rate(double rate, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    return scaled(rate, 1000, prefixes, COUNT_OF(prefixes), unit);
}

quantity units_ratio(double ratio)
{
    quantity result = {"unknown"};
    if (!isnan(ratio))
        FORMAT(result.text, "%.*fx", ratio >= 9.95 ? 0 : ratio >= 1.495 ? 1 : 2, ratio);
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
