/* The files that a job reads, which no result may replace. */
#include "load/input_files.h"

#include "load/destinations.h"
#include "job/bind/sequence.h"
#include "options/expression.h"
#include "options/recipe.h"
#include "source/slice.h"

#include <string.h>
#include <unistd.h>

typedef struct threat {
    const loaded_job *read;
    const setting *writer;
    const char *path;
} threat;

static bool names_path(const threat *posed, const setting *reader, byte_span written)
{
    char name[PATH_MAX];
    char path[PATH_MAX];
    FORMAT(name, "%.*s", (int)written.size, (const char *)written.data);
    setting_path(reader, posed->read->path, name, path);
    return array_source_is_file(name) && file_is_same(path, posed->path);
}

static bool reads_path(const threat *posed, const setting *reader)
{
    byte_span value = string_span(setting_assigned(reader));
    if (reader->which == OPTION_TRY || reader->which == OPTION_SWEEP) {
        while (value.data)
            if (names_path(posed, reader, span_take(&value, ',')))
                return true;
        return false;
    }
    bool names_data = reader->which == OPTION_ARGUMENT || reader->which == OPTION_EXPECT ||
                      reader->which == OPTION_SET;
    return names_data && names_path(posed, reader, value);
}

/* Whether the reader fills the very array that is saved, under this name or another. */
static bool is_saved_array(const threat *posed, const setting *reader)
{
    char saved[NAME_BYTES];
    char name[NAME_BYTES];
    setting_name(posed->writer, saved, sizeof saved);
    setting_name(reader, name, sizeof name);
    const setting *given = settings_find_named(&posed->read->words, OPTION_ARGUMENT, saved);
    const char *contents = given ? setting_assigned(given) : "";
    return string_equal(name, saved) || (string_starts(contents, ALIAS_PREFIX) &&
                                         string_equal(name, contents + strlen(ALIAS_PREFIX)));
}

static bool may_update(const threat *posed, const settings *words, const setting *reader)
{
    if (posed->writer->which != OPTION_SAVE)
        return false;
    if (!settings_is_in_force(words, reader))
        return true;
    if (reader->which == OPTION_EXPECT)
        return settings_find(words, OPTION_NO_CHECK) != NULL;
    return is_saved_array(posed, reader);
}

static ww_status refuse(const threat *posed, const char *role)
{
    return FAIL(WW_ERROR_ARGUMENT,
                "%s is an input, and would be overwritten\n"
                "  the job reads it for%s: give %s another file",
                posed->path, role, option_table[posed->writer->which].spelling);
}

static ww_status check_words(const threat *posed, const settings *words)
{
    for (const setting *each = words->items; each < words->items + words->count; each++) {
        if (!reads_path(posed, each) || may_update(posed, words, each))
            continue;
        text role = {0};
        setting_write(each, &role);
        text_add(&role, each->is_from_recipe ? ", in the recipe" : "");
        ww_status status = refuse(posed, text_string(&role));
        text_free(&role);
        return status;
    }
    return WW_OK;
}

/* A --then that cannot be read is refused later, with its reason. */
static ww_status check_later_launches(const threat *posed)
{
    const settings *words = &posed->read->words;
    for (const setting *each = NULL; (each = settings_next(words, OPTION_THEN, each));) {
        settings own = {0};
        bool is_read = sequence_read_launch(each, words, &own) == WW_OK;
        ww_status status = is_read ? check_words(posed, &own) : WW_OK;
        settings_free(&own);
        WW_TRY(status);
    }
    return WW_OK;
}

/* A header may have any name, as in `#include "weights.csv"`. */
static ww_status check_sources(const threat *posed)
{
    const source_input *source = &posed->read->request.source;
    if (file_is_same(string_equal(source->path, "<stdin>") ? "/dev/stdin" : source->path,
                     posed->path))
        return refuse(posed, " its source");
    if (posed->read->is_compiled || !span_has_word(source->contents, "include"))
        return WW_OK;
    source_slice slice;
    slice_read(source, NOMINAL_ARCHITECTURE, &slice);
    bool is_included = false;
    for (size_t i = 0; i < slice.source.user_headers.count; i++)
        is_included |= file_is_same(slice.source.user_headers.items[i], posed->path);
    slice_free(&slice);
    return is_included ? refuse(posed, " an #include") : WW_OK;
}

ww_status inputs_check_kept(const loaded_job *read)
{
    const settings *typed = &read->typed;
    for (const setting *each = typed->items; each < typed->items + typed->count; each++) {
        threat posed = {read, each, destination_of(typed, each)};
        if (!posed.path || file_is_stream(posed.path) || access(posed.path, F_OK) != 0)
            continue;
        WW_TRY(check_words(&posed, &read->words));
        WW_TRY(check_later_launches(&posed));
        WW_TRY(check_sources(&posed));
    }
    return WW_OK;
}
