/* The files that a job reads, which no result may replace. */
#include "load/input_files.h"

#include "job/bind/array_source.h"
#include "job/import/compiled.h"
#include "load/destinations.h"
#include "options/recipe.h"
#include "source/slice/slice.h"

#include <string.h>
#include <unistd.h>

/* A result that is to go to a file which exists. */
typedef struct overwrite {
    const command_request *options;
    const source_input *source;
    const setting *writer;
    const char *path;
} overwrite;

static bool names_path(const overwrite *planned, const setting *reader, byte_span written)
{
    char name[PATH_MAX];
    char path[PATH_MAX];
    FORMAT(name, "%.*s", (int)written.size, (const char *)written.data);
    setting_path(reader, planned->source->path, name, path);
    return array_source_is_file(name) && file_is_same(path, planned->path);
}

static bool reads_path(const overwrite *planned, const setting *reader)
{
    byte_span value = string_span(reader->assigned);
    if (reader->which == OPTION_TRY || reader->which == OPTION_SWEEP) {
        while (value.data)
            if (names_path(planned, reader, span_take(&value, ',')))
                return true;
        return false;
    }
    bool names_data = reader->which == OPTION_ARGUMENT || reader->which == OPTION_EXPECT ||
                      reader->which == OPTION_SET;
    return names_data && names_path(planned, reader, value);
}

/* Whether the reader fills the very array that is saved, under this name or another. */
static bool is_saved_array(const overwrite *planned, const setting *reader)
{
    const char *saved = planned->writer->name;
    const setting *given = setting_named(planned->options->launch.arguments, saved);
    const char *contents = given ? given->assigned : "";
    return string_equal(reader->name, saved) ||
           (string_starts(contents, ALIAS_PREFIX) &&
            string_equal(reader->name, contents + strlen(ALIAS_PREFIX)));
}

static bool may_update(const overwrite *planned, const setting *reader)
{
    if (planned->writer->which != OPTION_SAVE)
        return false;
    if (reader->is_overridden)
        return true;
    if (reader->which == OPTION_EXPECT)
        return planned->options->skips_check;
    return is_saved_array(planned, reader);
}

static ww_status refuse(const overwrite *planned, const char *role)
{
    return FAIL(WW_ERROR_ARGUMENT,
                "%s is an input, and would be overwritten\n"
                "  the job reads it for%s: give %s another file",
                planned->path, role, option_table[planned->writer->which].spelling);
}

static ww_status check_settings(const overwrite *planned, const command_request *asked)
{
    FOR_EACH (const setting, each, *asked) {
        if (!reads_path(planned, each) || may_update(planned, each))
            continue;
        text role = {0};
        setting_write(each, &role);
        text_add(&role, each->is_from_recipe ? ", in the recipe" : "");
        ww_status status = refuse(planned, text_string(&role));
        text_free(&role);
        return status;
    }
    return WW_OK;
}

/* A header may have any name, as in `#include "weights.csv"`. */
static ww_status check_sources(const overwrite *planned)
{
    const source_input *source = planned->source;
    if (file_is_same(string_equal(source->path, "<stdin>") ? "/dev/stdin" : source->path,
                     planned->path))
        return refuse(planned, " its source");
    if (path_is_compiled(source->path) || !span_has_word(source->contents, "include"))
        return WW_OK;
    source_slice slice;
    slice_read(source, NOMINAL_ARCHITECTURE, &slice);
    bool is_included = false;
    for (size_t i = 0; i < slice.source.user_headers.count; i++)
        is_included |= file_is_same(slice.source.user_headers.items[i], planned->path);
    slice_free(&slice);
    return is_included ? refuse(planned, " an #include") : WW_OK;
}

ww_status inputs_check_kept(const command_request *options, const source_input *source)
{
    FOR_EACH (const setting, each, *options) {
        overwrite planned = {options, source, each, destination_of(each)};
        if (!planned.path || file_is_stream(planned.path) || access(planned.path, F_OK) != 0)
            continue;
        WW_TRY(check_settings(&planned, options));
        for (const setting *then = options->later_launches; then; then = then->next)
            if (then->later)
                WW_TRY(check_settings(&planned, then->later));
        WW_TRY(check_sources(&planned));
    }
    return WW_OK;
}
