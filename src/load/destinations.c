/* Checking where results are to go, before any work is done. An option whose FILE was forgotten
 * takes the next word, which is then nobody's input, so a file is also judged by what it is. */
#include "load/destinations.h"

#include "base/file.h"
#include "job/bind/array_source.h"
#include "job/import/capture.h"
#include "job/import/compiled.h"
#include "options/parser.h"
#include "options/recipe.h"
#include "source/slice/slice.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 64 };

/* Files that are known by their names, and the options whose format they have. */
static const struct {
    const char *pattern;
    const char *what;
    size_t writer_count;
    option writers[3];
} named_kinds[] = {
    {.pattern = "*.@(cu|cuh|c|cc|cpp|cxx|c++|h|hh|hpp|hxx|inc|inl|tcc|hip|cl|cuf|f|f90|f95|rs|go)",
     .what = "a source file"},
    {.pattern = "@(*.@(py|pyx|ipynb|sh|bash|sbatch|slurm|jl|m|r|pl|cmake)|Makefile|CMakeLists.txt)",
     .what = "a script"},
    {.pattern = "*.@(ptx|cubin|fatbin)", .what = "compiled code"},
    {"*.json", "a JSON file", 3, {OPTION_JSON, OPTION_T4, OPTION_TRACE}},
    {"*.@(db|sqlite|prof|nvprof|nvvp)", "a saved profile", 1, {OPTION_OUTPUT}},
    {"*.npy", "an array", 1, {OPTION_SAVE}},
};

static bool matches(const char *pattern, const char *string)
{
    return fnmatch(pattern, string, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool has_name_of_capture_part(const char *path)
{
    return matches("@(" CAPTURE_MANIFEST "|" CAPTURE_CUBIN "|allocation-+([0-9]).@(before|after))",
                   basename(path));
}

static bool is_part_of_capture(const char *path)
{
    char folder[PATH_MAX];
    file_folder(path, folder);
    return has_name_of_capture_part(path) && file_exists(folder, CAPTURE_MANIFEST) &&
           file_exists(folder, CAPTURE_CUBIN);
}

static const char *kind_by_name(const char *path, option writer)
{
    if (is_part_of_capture(path))
        return "a part of a capture";
    for (size_t i = 0; i < COUNT_OF(named_kinds); i++) {
        bool is_own_format = false;
        for (size_t k = 0; k < named_kinds[i].writer_count; k++)
            is_own_format |= named_kinds[i].writers[k] == writer;
        if (!is_own_format && matches(named_kinds[i].pattern, basename(path)))
            return named_kinds[i].what;
    }
    return NULL;
}

/* As JSON, a page, a profile, a diff, nvprof's log or the heading of a CSV table does. */
static bool starts_as_result(const char *head)
{
    size_t column_length = strcspn(head, ", \t\n");
    return matches("@([{]|<!doctype|SQLite format|--- |==)*", head) || head[column_length] == ',';
}

static const char *kind_by_contents(const char *path, mode_t mode)
{
    char head[HEAD_BYTES + 1] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return mode & S_IXUSR ? "a program" : NULL;
    ssize_t size = read(descriptor, head, HEAD_BYTES);
    close(descriptor);
    if (string_starts(head, "\177ELF") || string_starts(head, "!<arch>"))
        return "a program or a library";
    /* A shell also runs a file with no #!, but on some file systems every file is executable. */
    bool is_bare_script =
        size > 0 && (mode & S_IXUSR) && !strchr(basename(path), '.') && !starts_as_result(head);
    return string_starts(head, "#!") || is_bare_script ? "a script" : NULL;
}

ww_status destination_check_replaceable(const char *path, option writer, const char *spelling)
{
    /* A pipe or a device loses nothing, and must not be read. Writing follows links. */
    struct stat facts;
    char target[PATH_MAX];
    if (!realpath(path, target) || stat(target, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_size == 0)
        return WW_OK;
    const char *kind = kind_by_name(target, writer);
    if (!kind)
        kind = kind_by_contents(target, facts.st_mode);
    if (!kind)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "%s is %s, and would be overwritten\n"
                "  the word after %s names the file to write: give another, or remove that file",
                path, kind, spelling);
}

bool word_names_file(const char *word, const char *path)
{
    const char *equals = strchr(word, '=');
    return file_is_same(word, path) || (equals && !file_is_stream(path) &&
                                        access(path, F_OK) == 0 && file_is_same(equals + 1, path));
}

static bool words_name(const command_request *words, const char *path)
{
    FOR_EACH (const setting, each, *words) {
        bool names_file = each->which == OPTION_OPERAND || each->which == OPTION_INPUT ||
                          each->which == OPTION_SOURCE;
        if (names_file && word_names_file(each->value, path))
            return true;
    }
    return false;
}

/* A tuning folder has a folder for each search. */
static bool is_kept_trial(const command_request *typed, const char *path)
{
    const char *results = typed->results_folder;
    char target[PATH_MAX];
    char search[PATH_MAX];
    char above[PATH_MAX];
    if (!results || !realpath(path, target))
        return false;
    file_folder(target, search);
    file_folder(search, above);
    return file_exists(search, "search.json") && file_is_same(above, results);
}

/* What a job reads besides is known only with its source: see inputs_check_kept(). */
static bool is_input(const command_request *typed, unsigned place, const char *path)
{
    bool is_read = words_name(typed, path) || is_kept_trial(typed, path);
    for (const setting *each = typed->operands; place == FOR_COMPARE && each; each = each->next) {
        command_request own = {0};
        is_read |= request_parse_entry(each->value, &own) == WW_OK && words_name(&own, path);
        request_free(&own);
    }
    return is_read;
}

/* The file that a setting writes, or NULL. */
static const char *destination_of(const setting *each)
{
    if (each->which == OPTION_SAVE)
        return each->assigned;
    bool is_file = each->which < OPTION_ARGUMENT && option_table[each->which].value_name &&
                   string_equal(option_table[each->which].value_name, "FILE");
    return is_file && !each->is_overridden ? each->value : NULL;
}

static bool is_taken_by_another(const command_request *typed, const setting *writer,
                                const char *path)
{
    FOR_EACH (const setting, other, *typed) {
        const char *written = other == writer ? NULL : destination_of(other);
        if (written && file_is_same(written, path) && !string_equal(path, "/dev/null"))
            return true;
    }
    const char *new_capture = typed->capture_folder;
    char folder[PATH_MAX];
    file_folder(path, folder);
    return new_capture && has_name_of_capture_part(path) && file_is_same(new_capture, folder);
}

ww_status destinations_check(const command_request *typed, unsigned place)
{
    FOR_EACH (const setting, each, *typed) {
        const char *path = destination_of(each);
        if (path && is_taken_by_another(typed, each, path))
            return FAIL(WW_ERROR_ARGUMENT, "two results cannot both go to %s", path);
        if (!path || string_equal(path, "-"))
            continue;
        if (is_input(typed, place, path))
            return FAIL(WW_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path);
        WW_TRY(
            destination_check_replaceable(path, each->which, option_table[each->which].spelling));
        WW_TRY(file_check_writable(path));
    }
    return WW_OK;
}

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
