/* The folder of --results, and the summary of a list of trials. */
#include "commands/tune/tune_store.h"

#include "options/settings.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define HEADING_FILE "search.json"
#define BUGS_FILE "bugs.json"
enum { STORE_FORMAT = 1 };

static ww_status write_document(const char *path, const json_t *contents)
{
    json_t *document = json_pack("{s:i}", "format", STORE_FORMAT);
    json_object_update_missing(document, (json_t *)contents);
    char *dumped = json_dumps(document, JSON_INDENT(1));
    json_decref(document);
    if (!dumped)
        return FAIL_MEMORY();
    byte_span parts[] = {string_span(dumped), string_span("\n")};
    ww_status status = file_write(path, parts, COUNT_OF(parts));
    free(dumped);
    return status;
}

/* A search without --results has no folder, and stores nothing. */
static ww_status put_document(const tune_store *store, const char *name, const json_t *contents)
{
    if (!store->folder[0])
        return WW_OK;
    char path[PATH_MAX];
    FORMAT(path, "%s/%s", store->folder, name);
    return write_document(path, contents);
}

/* NULL for a file that is damaged, or in a later format. */
static json_t *read_document(const char *folder, const char *name)
{
    char path[PATH_MAX];
    json_t *document = FORMAT(path, "%s/%s", folder, name) ? json_load_file(path, 0, NULL) : NULL;
    if (result_figure_at(document, "format") == STORE_FORMAT) {
        json_object_del(document, "format");
        return document;
    }
    json_decref(document);
    return NULL;
}

/* A character for each combination, with the first name varying fastest. */
static json_t *describe_allowed(const space *choices)
{
    text marks = {0};
    for (size_t i = 0; i < choices->size; i++)
        text_add(&marks, choices->is_allowed[i] ? "1" : "0");
    json_t *described = result_string(text_string(&marks));
    text_free(&marks);
    return described;
}

ww_status tune_store_open(const char *directory, const cache_key *key, const json_t *heading,
                          const space *choices, tune_store *store)
{
    char path[PATH_MAX];
    FORMAT(store->folder, "%s/%016" PRIx64, directory, key->words[0]);
    if (!FORMAT(path, "%s/" HEADING_FILE, store->folder) || !file_make_parents(path))
        return FAIL(WW_ERROR_FILE, "cannot create %s: %s", store->folder, strerror(errno));
    json_t *stored = json_copy((json_t *)heading);
    json_object_del(stored, RESULT_PAGE_KEY);
    if (choices->allowed_count < choices->size)
        result_set(stored, "allowed", describe_allowed(choices));
    ww_status status = write_document(path, stored);
    json_decref(stored);
    return status;
}

static void trial_file_name(const json_t *config, char name[32])
{
    char *dumped = json_dumps(config, JSON_COMPACT | JSON_SORT_KEYS);
    cache_key key = {0};
    cache_key_add_string(&key, dumped ? dumped : "");
    free(dumped);
    string_format(name, 32, "%016" PRIx64 ".json", key.words[0]);
}

ww_status tune_store_put(const tune_store *store, const json_t *trial)
{
    char name[32];
    trial_file_name(result_at(trial, "config"), name);
    return put_document(store, name, trial);
}

ww_status tune_store_put_bugs(const tune_store *store, const json_t *report)
{
    json_t *bugs = json_pack("{s:O, s:O}", "findings", result_at(report, "findings"), "notes",
                             result_at(report, "notes"));
    ww_status status = put_document(store, BUGS_FILE, bugs);
    json_decref(bugs);
    return status;
}

static bool is_trial(const json_t *document)
{
    return json_is_object(result_at(document, "config")) && *result_string_at(document, "status");
}

json_t *tune_store_get(const tune_store *store, const json_t *config)
{
    char name[32];
    trial_file_name(config, name);
    json_t *trial = store->folder[0] ? read_document(store->folder, name) : NULL;
    if (is_trial(trial) && json_equal(result_at(trial, "config"), config))
        return trial;
    json_decref(trial);
    return NULL;
}

static ww_status list_folder(const char *folder, string_list *names)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(WW_ERROR_FILE, "cannot read %s: %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            string_list_add(names, "%s", entry->d_name);
    closedir(listing);
    return string_list_status(names);
}

static ww_status find_latest(const char *directory, char latest[PATH_MAX], json_t *result)
{
    string_list names = {0};
    ww_status status = list_folder(directory, &names);
    size_t count = 0;
    double latest_s = -INFINITY;
    for (size_t i = 0; i < names.count; i++) {
        char path[PATH_MAX];
        struct stat facts;
        if (!FORMAT(path, "%s/%s/" HEADING_FILE, directory, names.items[i]) ||
            stat(path, &facts) != 0)
            continue;
        double written_s = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec / 1e9;
        count++;
        if (written_s > latest_s)
            file_folder(path, latest);
        latest_s = fmax(latest_s, written_s);
    }
    string_list_free(&names);
    if (count > 1)
        result_note(result,
                    "%s holds %zu searches, of other sources, jobs or devices; this is the latest",
                    directory, count);
    if (status == WW_OK && count == 0)
        return FAIL(WW_ERROR_FILE, "%s holds no results of `tune`", directory);
    return status;
}

/* Those that worked by time, and then the rest in the order tried. */
static int compare_trials(const void *first, const void *second)
{
    const json_t *trials[] = {*(json_t *const *)first, *(json_t *const *)second};
    double keys[2][2];
    for (size_t i = 0; i < 2; i++) {
        bool works = string_equal(result_string_at(trials[i], "status"), "ok");
        keys[i][0] = !works;
        keys[i][1] = result_figure_at(trials[i], works ? "median_ns" : "started_s");
    }
    size_t decider = keys[0][0] == keys[1][0];
    return (keys[0][decider] > keys[1][decider]) - (keys[0][decider] < keys[1][decider]);
}

static void sort_trials(json_t *trials)
{
    size_t count = json_array_size(trials);
    json_t **sorted = calloc(count + 1, sizeof(json_t *));
    for (size_t i = 0; sorted && i < count; i++)
        sorted[i] = json_incref(json_array_get(trials, i));
    if (sorted)
        qsort(sorted, count, sizeof(json_t *), compare_trials);
    for (size_t i = 0; sorted && i < count; i++)
        json_array_set_new(trials, i, sorted[i]);
    free(sorted);
}

static bool is_within(const json_t *heading, const json_t *config)
{
    json_t *names = result_at(heading, "space");
    size_t combination = 0;
    size_t stride = 1;
    const char *name;
    json_t *values;
    json_object_foreach(names, name, values)
    {
        size_t place = 0;
        while (place < json_array_size(values) &&
               !json_equal(json_array_get(values, place), json_object_get(config, name)))
            place++;
        if (place == json_array_size(values))
            return false;
        combination += place * stride;
        stride *= json_array_size(values);
    }
    const json_t *allowed = result_at(heading, "allowed");
    if (combination < json_string_length(allowed) && json_string_value(allowed)[combination] == '0')
        return false;
    return json_object_size(names) == json_object_size(config);
}

/* Returns whether the trial has a bug, be it in the latest search or not. */
static bool merge_trial(const char *folder, const char *name, json_t *result)
{
    json_t *document = read_document(folder, name);
    if (!is_trial(document))
        result_note(result, "%s/%s is not a trial, and was left out", folder, name);
    else if (is_within(result, result_at(document, "config")))
        json_array_append(result_at(result, "trials"), document);
    else
        result_note(result, "trials outside the latest search's values were left out");
    bool has_bug = result_at(document, "bug") != NULL;
    json_decref(document);
    return has_bug;
}

bool tune_trial_was_struck_out(const json_t *described)
{
    return result_at(described, "bug") &&
           string_equal(result_string_at(described, "status"), "fault");
}

/* Only finalists were checked. */
static bool are_leaders_clean(json_t *trials)
{
    sort_trials(trials);
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *each = json_array_get(trials, i);
        if ((result_at(each, "finalist") && result_at(each, "bug")) ||
            tune_trial_was_struck_out(each))
            return false;
    }
    return result_at(json_array_get(trials, 0), "finalist") != NULL;
}

static ww_status merge_bugs(const char *folder, json_t *result)
{
    json_t *bugs = read_document(folder, BUGS_FILE);
    if (!bugs)
        return FAIL(WW_ERROR_FILE, "%s/" BUGS_FILE " is damaged, or from a later warpwatch",
                    folder);
    json_array_extend(result_at(result, "findings"), result_at(bugs, "findings"));
    result_take_notes(result, bugs);
    json_decref(bugs);
    return WW_OK;
}

ww_status tune_store_merge(const char *directory, json_t *result)
{
    char folder[PATH_MAX];
    WW_TRY(find_latest(directory, folder, result));
    json_t *heading = read_document(folder, HEADING_FILE);
    if (!heading)
        return FAIL(WW_ERROR_FILE, "%s/" HEADING_FILE " is damaged, or from a later warpwatch",
                    folder);
    json_object_update_missing(result, heading);
    json_decref(heading);

    result_set(result, "trials", json_array());
    string_list names = {0};
    ww_status status = list_folder(folder, &names);
    bool are_bugs_placed = false;
    for (size_t i = 0; i < names.count; i++)
        if (!string_equal(names.items[i], HEADING_FILE) && !string_equal(names.items[i], BUGS_FILE))
            are_bugs_placed |= merge_trial(folder, names.items[i], result);
    json_object_del(result, "allowed");
    size_t trial_count = json_array_size(result_at(result, "trials"));
    if ((double)trial_count < result_figure_at(result, "configurations"))
        result_note(result,
                    "only %zu of %.0f configurations are stored: a share is missing, or ran out "
                    "of its --budget",
                    trial_count, result_figure_at(result, "configurations"));
    /* If no trial says that it has the baseline's bug, any may have it. */
    bool is_clean = are_bugs_placed && are_leaders_clean(result_at(result, "trials"));
    if (status == WW_OK && !is_clean && string_list_has(&names, BUGS_FILE))
        status = merge_bugs(folder, result);
    string_list_free(&names);
    return status;
}

static json_t *winning_command(const json_t *result, const json_t *config)
{
    if (!result_at(result, "command"))
        return json_null();
    text command = {0};
    text_add(&command, result_string_at(result, "command"));
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)config, name, value)
    {
        text word = {0};
        text_printf(&word, "%s=", name);
        result_write_value(value, &word);
        text_add(&command, " --set");
        text_add_shell_word(&command, text_string(&word));
        text_free(&word);
    }
    json_t *described = result_string(text_string(&command));
    text_free(&command);
    return described;
}

static size_t count_with_status(const json_t *trials, const char *status, const json_t **first)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(trials); i++)
        if (string_equal(result_string_at(json_array_get(trials, i), "status"), status) &&
            count++ == 0)
            *first = json_array_get(trials, i);
    return count;
}

/* Where the job as given cannot run, the baseline is just the first configuration that can. */
static bool has_open_disagreement(const json_t *result)
{
    const json_t *first;
    return string_equal(result_string_at(result, "against"), "baseline") &&
           json_object_size(result_at(result, "baseline")) > 0 &&
           count_with_status(result_at(result, "trials"), "mismatch", &first) > 0;
}

static void report_no_winner(json_t *result)
{
    const json_t *trials = result_at(result, "trials");
    finding found =
        finding_at("no-configuration", SEVERITY_ERROR, result_string_at(result, "file"), 0);
    const json_t *unchecked;
    if (has_open_disagreement(result))
        result_add_finding(result, found,
                           "the configurations give different outputs, and nothing says which is "
                           "right: give --reference or --expect, or a default for each tried name");
    else if (count_with_status(trials, "unchecked", &unchecked) > 0)
        result_add_finding(result, found, "no configuration was shown to be right: %s",
                           result_string_at(unchecked, "message"));
    else
        result_add_finding(result, found, "none of the %zu configurations worked",
                           json_array_size(trials));
}

void tune_summarise(json_t *result)
{
    json_t *trials = result_at(result, "trials");
    sort_trials(trials);
    const json_t *first = json_array_get(trials, 0);
    result_set(result, "best", json_null());
    if (!first || result_figure_at(result, "shard.count") > 1)
        return;
    if (!string_equal(result_string_at(first, "status"), "ok") || has_open_disagreement(result)) {
        report_no_winner(result);
        return;
    }
    result_set(result, "best",
               json_pack("{s:O, s:o, s:o}", "config", result_at(first, "config"), "median_ns",
                         result_figure(result_figure_at(first, "median_ns")), "command",
                         winning_command(result, result_at(first, "config"))));
    if (result_at(first, "warning"))
        result_note(result, "the best configuration has a warning: %s",
                    result_string_at(first, "warning"));
}
