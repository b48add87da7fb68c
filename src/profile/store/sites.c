/* Finding the user's own frame in each call site, once the program has ended. */
#include "profile/store/sites.h"

#include "base/demangle.h"
#include "base/file.h"
#include "base/process.h"
#include "base/secrets.h"
#include "options/expression.h"
#include "profile/record/site_format.h"
#include "profile/store/symbols.h"
#include "source/source.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { FIELD_KIND, FIELD_FILE, FIELD_FUNCTION, FIELD_LINE, FIELD_POSITION, MOST_FIELDS_OF_PART };
enum { FIELD_WRITTEN = FIELD_FUNCTION, FIELD_ADDRESS = FIELD_LINE };
enum { FIELD_LIBRARY, FIELD_THREAD };
enum { LONGEST_QUOTE_BYTES = 200 };

typedef struct resolver {
    store *profile;
    int64_t run;
    int64_t started_ns;
    json_t *modules; /* by path: by address, its frames */
    json_t *kernels; /* their symbols, as keys */
    json_t *unlined; /* as keys, the modules that gave a function and no line */
    char quoted_path[PATH_MAX];
    text quoted_file;
} resolver;

typedef struct site_part {
    char fields[MOST_FIELDS_OF_PART][PATH_MAX];
} site_part;

/* Returns false after the last. */
static bool take_part(byte_span *rest, site_part *part)
{
    if (!rest->data)
        return false;
    byte_span fields = span_take(rest, *SITE_PART);
    for (size_t i = 0; i < MOST_FIELDS_OF_PART; i++) {
        byte_span field = fields.data ? span_take(&fields, *SITE_FIELD) : string_span("");
        FORMAT(part->fields[i], "%.*s", (int)field.size, (const char *)field.data);
    }
    return true;
}

/* INT64_MAX if it has gone. */
static int64_t written_ns(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode)
               ? facts.st_mtim.tv_sec * 1000000000LL + facts.st_mtim.tv_nsec
               : INT64_MAX;
}

/* A module that was built again since would give wrong lines. */
static void want_addresses(resolver *state, const char *description)
{
    site_part part;
    for (byte_span rest = string_span(description); take_part(&rest, &part);) {
        const char *module = part.fields[FIELD_FILE];
        if (!string_equal(part.fields[FIELD_KIND], SITE_NATIVE) ||
            written_ns(module) != strtoll(part.fields[FIELD_WRITTEN], NULL, 10))
            continue;
        if (!json_object_get(state->modules, module))
            json_object_set_new_nocheck(state->modules, module, json_object());
        json_object_set_new_nocheck(json_object_get(state->modules, module),
                                    part.fields[FIELD_ADDRESS], json_array());
    }
}

static json_t *quote_line(resolver *state, const char *path, long line, int64_t newest_ns)
{
    if (written_ns(path) > newest_ns)
        return json_null();
    if (!string_equal(path, state->quoted_path)) {
        FORMAT(state->quoted_path, "%s", path);
        text_clear(&state->quoted_file);
        file_read(path, SOURCE_LIMIT_BYTES, &state->quoted_file);
    }
    byte_span rest = string_span(text_string(&state->quoted_file));
    byte_span found = {0};
    for (; line > 0 && rest.data; line--)
        found = span_take(&rest, '\n');
    const char *start = found.data;
    const char *end = start + found.size;
    if (line > 0 || !start)
        return json_null();
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    text whole = {0};
    text masked = {0};
    text_append(&whole, start, (size_t)(end - start));
    secrets_mask_text(text_string(&whole), &masked);
    json_t *quoted = result_printf("%.*s", LONGEST_QUOTE_BYTES, text_string(&masked));
    text_free(&whole);
    text_free(&masked);
    return quoted;
}

static void set_line(resolver *state, const char *path, long line, int64_t newest_ns, json_t *site)
{
    result_set(site, "file", result_string(path));
    if (line <= 0)
        return;
    result_set(site, "line", json_integer(line));
    result_set(site, "source", quote_line(state, path, line, newest_ns));
}

static void take_python_frame(resolver *state, const site_part *part, json_t *site)
{
    set_line(state, part->fields[FIELD_FILE], strtol(part->fields[FIELD_LINE], NULL, 10),
             state->started_ns, site);
    result_set(site, "function", result_string(part->fields[FIELD_FUNCTION]));
    result_set(site, "position", json_integer(strtol(part->fields[FIELD_POSITION], NULL, 10)));
}

/* A kernel has a host function of its own name, which makes its launch. */
static bool take_native_frame(resolver *state, const site_part *part, json_t *site)
{
    const char *module = part->fields[FIELD_FILE];
    const json_t *frames =
        json_object_get(json_object_get(state->modules, module), part->fields[FIELD_ADDRESS]);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const char *symbol = result_string_at(frame, "symbol");
        const char *library = NULL;
        if (symbols_frame_is_foreign(frame, &library) || !*symbol ||
            json_object_get(state->kernels, symbol)) {
            if (library && !result_at(site, "library"))
                result_set(site, "library", json_string(library));
            continue;
        }
        text function = {0};
        demangle_function_name(symbol, &function);
        result_set(site, "function", result_string(text_string(&function)));
        text_free(&function);
        if (result_at(frame, "file"))
            set_line(state, result_string_at(frame, "file"), (long)result_integer_at(frame, "line"),
                     written_ns(module), site);
        else
            json_object_set_new_nocheck(state->unlined, module, json_true());
        return true;
    }
    return false;
}

static json_t *describe_thread(const char *thread, const char *module)
{
    if (*module)
        return result_printf("(unknown code in %s)", basename(module));
    if (string_starts(thread, "pt_autograd"))
        return json_string("(PyTorch's backward pass, on a thread with no user code)");
    return result_printf("(no user code, on the thread %s)", thread);
}

static ww_status resolve(resolver *state, const char *description, json_t *id)
{
    json_t *site = json_pack("{s:O}", "id", id);
    byte_span rest = string_span(description);
    site_part head;
    site_part part;
    char unknown_module[PATH_MAX] = "";
    take_part(&rest, &head);
    if (*head.fields[FIELD_LIBRARY])
        result_set(site, "library", result_string(head.fields[FIELD_LIBRARY]));
    while (!result_at(site, "function") && take_part(&rest, &part)) {
        if (string_equal(part.fields[FIELD_KIND], SITE_PYTHON))
            take_python_frame(state, &part, site);
        else if (!take_native_frame(state, &part, site))
            FORMAT(unknown_module, "%s", part.fields[FIELD_FILE]);
    }
    if (!result_at(site, "function")) {
        result_set(site, "function", describe_thread(head.fields[FIELD_THREAD], unknown_module));
        if (*unknown_module)
            json_object_set_new_nocheck(state->unlined, unknown_module, json_true());
    }
    return store_run(state->profile, "add_site", site);
}

static ww_status add_kernel(sqlite3_stmt *row, void *kernels)
{
    json_object_set_new_nocheck(kernels, row_text(row, 0), json_true());
    return WW_OK;
}

static ww_status note_unlined(const resolver *state, const char *module)
{
    char program[PATH_MAX];
    json_t *sentence =
        !json_object_get(state->modules, module)
            ? result_printf("%s has gone or changed since it ran, so its call sites have no lines",
                            module)
        : !process_find_program("addr2line", program)
            ? json_string("native call sites need addr2line, of binutils, which was not found")
            : result_printf(
                  "%s has no debug information, so its call sites have no lines: build it with -g",
                  basename(module));
    return store_run(state->profile, "add_note_of_sites",
                     json_pack("{s:I, s:o}", "run", (json_int_t)state->run, "text", sentence));
}

static ww_status resolve_all(resolver *state, json_t *descriptions)
{
    const char *key;
    json_t *value;
    json_object_foreach(descriptions, key, value)
    {
        want_addresses(state, key);
    }
    json_object_foreach(state->modules, key, value)
    {
        symbols_look_up(key, value);
    }
    if (json_object_size(state->modules) > 0)
        WW_TRY(store_visit(state->profile, "all_names", NULL, add_kernel, state->kernels));
    json_object_foreach(descriptions, key, value)
    {
        WW_TRY(resolve(state, key, value));
    }
    json_object_foreach(state->unlined, key, value)
    {
        WW_TRY(note_unlined(state, key));
    }
    return WW_OK;
}

ww_status sites_resolve(store *profile, json_t *descriptions, int64_t run, int64_t started_ns)
{
    resolver state = {profile,       run,           started_ns, json_object(),
                      json_object(), json_object(), "",         {0}};
    ww_status status = resolve_all(&state, descriptions);
    json_decref(state.modules);
    json_decref(state.kernels);
    json_decref(state.unlined);
    text_free(&state.quoted_file);
    return status;
}
