/* A result as one HTML page: the files of html/, and the result as data for their script. */
#include "report/html.h"

#include "base/list.h"
#include "base/secrets.h"
#include "measure/statistics.h"
#include "report/text/screens.h"

#include <embedded.h>
#include <string.h>

enum { MOST_SAMPLES_SHOWN = 2000, MOST_ROWS = 1000, MOST_TRIALS_SHOWN = 20000 };
enum { LONGEST_STRING_BYTES = 1 << 16, LONGEST_SCREEN_BYTES = 1 << 18 };

/* A script would round a greater integer, so it goes as a string. */
static const json_int_t exact_limit = 1LL << 53;

/* Evenly spaced in their sorted order, from the least to the greatest. */
static json_t *thin_samples(const json_t *samples)
{
    size_t count = json_array_size(samples);
    double *sorted = calloc(count, sizeof *sorted);
    json_t *thinned = json_array();
    if (!sorted)
        return thinned;
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_number_value(json_array_get(samples, i));
    summarise_in_place(sorted, count);
    for (size_t i = 0; i < MOST_SAMPLES_SHOWN; i++)
        json_array_append_new(thinned,
                              json_real(sorted[i * (count - 1) / (MOST_SAMPLES_SHOWN - 1)]));
    free(sorted);
    return thinned;
}

static json_t *abridge(json_t *value, const char *key);

/* A list that was cut has its true length beside it, under its key with a # before it. */
static json_t *abridge_object(json_t *object)
{
    json_t *copy = json_object();
    const char *key;
    json_t *member;
    json_object_foreach(object, key, member)
    {
        bool is_trial_samples = string_equal(key, "samples_ns") && result_at(object, "config");
        json_t *shown = is_trial_samples ? json_null() : abridge(member, key);
        if (json_is_array(shown) && json_array_size(shown) < json_array_size(member)) {
            char count_key[64];
            FORMAT(count_key, "#%s", key);
            result_set(copy, count_key, json_integer((json_int_t)json_array_size(member)));
        }
        result_set(copy, key, shown);
    }
    return copy;
}

/* A copy of bounded size. The page's own data and a tuning space are bounded already. */
static json_t *abridge(json_t *value, const char *key)
{
    if (string_equal(key, RESULT_PAGE_KEY) || string_equal(key, "space"))
        return json_incref(value);
    if (json_integer_value(value) > exact_limit || json_integer_value(value) < -exact_limit)
        return result_printf("%lld", (long long)json_integer_value(value));
    if (json_is_object(value))
        return abridge_object(value);
    if (json_string_length(value) > LONGEST_STRING_BYTES)
        return result_printf("%.*s… (cut at %d KiB)", LONGEST_STRING_BYTES,
                             json_string_value(value), LONGEST_STRING_BYTES >> 10);
    if (!json_is_array(value))
        return json_incref(value);
    if (string_equal(key, "samples_ns"))
        return json_array_size(value) > MOST_SAMPLES_SHOWN ? thin_samples(value)
                                                           : json_incref(value);
    size_t most = string_equal(key, "trials") ? MOST_TRIALS_SHOWN : MOST_ROWS;
    json_t *copy = json_array();
    for (size_t i = 0; i < smaller(json_array_size(value), most); i++)
        json_array_append_new(copy, abridge(json_array_get(value, i), ""));
    return copy;
}

/* Only a < could end the script element that holds the data, and it stands only in strings. */
static int append_data(const char *bytes, size_t size, void *output)
{
    for (const char *bracket; (bracket = memchr(bytes, '<', size));) {
        text_append(output, bytes, (size_t)(bracket - bytes));
        text_add(output, "\\u003c");
        size -= (size_t)(bracket + 1 - bytes);
        bytes = bracket + 1;
    }
    text_append(output, bytes, size);
    return 0;
}

static void write_screen(const json_t *result, text *output)
{
    text screen = {0};
    report_text(result, false, false, &screen);
    bool is_cut = screen.size > LONGEST_SCREEN_BYTES;
    json_t *shown =
        result_printf("%.*s%s", LONGEST_SCREEN_BYTES, text_string(&screen), is_cut ? "…" : "");
    for (const char *each = shown ? json_string_value(shown) : ""; *each; each++) {
        if (*each == '<' || *each == '&')
            text_printf(output, "&#%d;", *each);
        else
            text_append(output, each, 1);
    }
    output->failed |= screen.failed;
    json_decref(shown);
    text_free(&screen);
}

static json_t *mask_string(const char *string)
{
    text masked = {0};
    secrets_mask_text(string, &masked);
    json_t *copy = result_string(text_string(&masked));
    text_free(&masked);
    return copy;
}

/* A copy with no secret's value, be it an argument's own or a word of some command. */
static json_t *mask_secrets(json_t *value)
{
    if (json_is_string(value))
        return mask_string(json_string_value(value));
    if (!json_is_array(value) && !json_is_object(value))
        return json_incref(value);
    json_t *copy = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_append_new(copy, mask_secrets(json_array_get(value, i)));
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        bool is_drawn = string_equal(key, RESULT_PAGE_KEY);
        result_set(copy, key, is_drawn ? json_incref(member) : mask_secrets(member));
    }
    if (json_is_false(json_object_get(value, "guessed")) &&
        name_is_secret(string_span(result_string_at(value, "name"))))
        result_set(copy, "value", json_string(SECRET_MASK));
    return copy;
}

/* Appends the frame from `rest` up to the mark, and returns what follows that. */
static const char *write_frame_until(const char *rest, const char *mark, text *output)
{
    const char *place = strstr(rest, mark);
    text_append(output, rest, (size_t)(place - rest));
    return place + strlen(mark);
}

void report_html(const json_t *result, text *output)
{
    static const char *const scripts[] = {
        embedded_html_parts,   embedded_html_charts,   embedded_html_arrays,  embedded_html_job,
        embedded_html_run,     embedded_html_counts,   embedded_html_explain, embedded_html_tune,
        embedded_html_compare, embedded_html_timeline, embedded_html_sites,   embedded_html_profile,
        embedded_html_main};
    json_t *masked = mask_secrets((json_t *)result);
    json_t *shown = abridge(masked, "");
    const char *rest = write_frame_until(embedded_html_frame, "@style@", output);
    text_add(output, embedded_html_style);
    rest = write_frame_until(rest, "@screen@", output);
    write_screen(masked, output);
    rest = write_frame_until(rest, "@data@", output);
    output->failed |=
        json_dump_callback(shown, append_data, output, JSON_COMPACT | JSON_ENSURE_ASCII) != 0;
    rest = write_frame_until(rest, "@script@", output);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_printf(output, "\n%s", scripts[i]);
    text_add(output, rest);
    json_decref(shown);
    json_decref(masked);
}
