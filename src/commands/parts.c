/* The parts of results that several commands share. */
#include "commands/parts.h"

#include <math.h>

json_t *describe_value(const char *written)
{
    json_t *value = json_loads(written, JSON_DECODE_ANY, NULL);
    text again = {0};
    result_write_value(value, &again);
    bool is_exact = json_is_number(value) && string_equal(text_string(&again), written);
    text_free(&again);
    if (is_exact)
        return value;
    json_decref(value);
    return result_string(written);
}

static bool has_option(const command_request *asked, option which)
{
    for (size_t i = 0; i < asked->count; i++)
        if (asked->items[i].which == which)
            return true;
    return false;
}

void write_run_command(const command_request *typed, const command_request *replaced, text *command)
{
    for (size_t i = 0; i < typed->count; i++)
        if (setting_is_held(&typed->items[i]))
            return;
    text_add(command, "warpwatch run");
    FOR_EACH (const setting, each, *typed)
        if (setting_is_of_job(each) && !each->is_from_recipe &&
            each->which != OPTION_PROGRAM_WORD && !has_option(replaced, each->which))
            setting_write(each, command);
}

json_t *describe_timing(const ww_timing *timing)
{
    const timing_facts *facts = &timing->facts;
    size_t count = timing->samples_ns.count;
    summary time = count ? facts->time_ns : (summary){NAN, NAN, NAN, NAN};
    json_t *described = json_object();
    result_set(described, "median_ns", result_figure(time.median));
    result_set(described, "low_ns", result_figure(time.low));
    result_set(described, "high_ns", result_figure(time.high));
    result_set(described, "confidence", result_figure(time.confidence));
    result_set(described, "sm_clock_mhz", result_figure(count ? facts->megahertz : NAN));
    result_set(described, "samples", json_integer((json_int_t)count));
    result_set(described, "clock", result_string(count ? clock_name(facts->clock) : NULL));
    result_set(described, "cache", result_string(count ? cache_name(facts->cache) : NULL));
    json_t *samples = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(samples, json_real(timing->samples_ns.items[i]));
    result_set(described, "samples_ns", samples);
    return described;
}
