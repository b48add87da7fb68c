/* A result as JSON, and a tuning result in T4, the format that Kernel Tuner reads and writes. */
#include "report/json.h"

#include "base/list.h"
#include "report/escape.h"

#include <math.h>
#include <time.h>

/* Jansson passes whole characters. It escapes only the controls of ASCII, and the output may be a
 * terminal. */
static int append_json(const char *bytes, size_t size, void *output)
{
    for (size_t at = 0, length; at < size; at += length) {
        unsigned code;
        length = larger(utf8_length(bytes + at, size - at), 1);
        if (report_is_steering(bytes + at, length, &code))
            text_printf(output, "\\u%04x", code);
        else
            text_append(output, bytes + at, length);
    }
    return 0;
}

/* Results hold other results, so it may be at any depth. */
static json_t *without_page_data(json_t *value)
{
    if (!json_is_object(value) && !json_is_object(json_array_get(value, 0)))
        return json_incref(value);
    json_t *copy = json_is_object(value) ? json_object() : json_array();
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        if (!string_equal(key, RESULT_PAGE_KEY))
            result_set(copy, key, without_page_data(member));
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, without_page_data(json_array_get(value, i)));
    return copy;
}

void report_json(const json_t *result, text *output)
{
    json_t *promised = without_page_data((json_t *)result);
    output->failed |= json_dump_callback(promised, append_json, output, JSON_INDENT(2)) != 0;
    json_decref(promised);
    text_add(output, "\n");
}

static const char *invalidity_of(const char *status)
{
    if (string_equal(status, "ok"))
        return "correct";
    if (string_equal(status, "mismatch") || string_equal(status, "unchecked"))
        return "correctness";
    return string_equal(status, "compile") || string_equal(status, "timeout") ? status : "runtime";
}

static json_t *t4_result(const json_t *trial)
{
    const char *status = result_string_at(trial, "status");
    bool works = string_equal(status, "ok");
    char timestamp[48] = "";
    struct tm calendar;
    /* A stored trial may hold a time that no calendar has. */
    double started_s = json_number_value(result_at(trial, "started_s"));
    if (fabs(started_s) < 0x1p62 && gmtime_r(&(time_t){(time_t)started_s}, &calendar))
        strftime(timestamp, sizeof timestamp, "%Y-%m-%d %H:%M:%S+00:00", &calendar);

    json_t *runtimes = json_array();
    const json_t *samples = result_at(trial, "samples_ns");
    for (size_t i = 0; i < json_array_size(samples); i++)
        json_array_append_new(runtimes,
                              json_real(json_number_value(json_array_get(samples, i)) / 1e6));
    json_t *value =
        works ? result_figure(result_figure_at(trial, "median_ns") / 1e6) : json_string(status);
    return json_pack("{s:s, s:O, s:{s:f, s:o}, s:s, s:i, s:[{s:s, s:o, s:s}], s:[s]}", "timestamp",
                     timestamp, "configuration", result_at(trial, "config"), "times",
                     "compilation_time", json_number_value(result_at(trial, "compile_ns")) / 1e6,
                     "runtimes", runtimes, "invalidity", invalidity_of(status), "correctness",
                     works, "measurements", "name", "time", "value", value, "unit", "ms",
                     "objectives", "time");
}

void report_t4(const json_t *result, text *output)
{
    json_t *results = json_array();
    const json_t *trials = result_at(result, "trials");
    for (size_t i = 0; i < json_array_size(trials); i++)
        json_array_append_new(results, t4_result(json_array_get(trials, i)));
    json_t *document = json_pack("{s:s, s:{s:s}, s:o}", "schema_version", "1.0.0", "metadata",
                                 "timeunit", "milliseconds", "results", results);
    report_json(document, output);
    json_decref(document);
}
