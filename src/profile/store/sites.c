/* Finding the user's own frame in each call site, once the program has ended. */
#include "profile/store/sites.h"

#include "base/demangle.h"
#include "base/process.h"
#include "options/expression.h"
#include "profile/record/site_format.h"
#include "profile/store/site_text.h"
#include "profile/store/symbols.h"

#include <string.h>

enum { FIELD_KIND, FIELD_FILE, FIELD_FUNCTION, FIELD_LINE, FIELD_POSITION, MOST_FIELDS_OF_PART };
enum { FIELD_WRITTEN = FIELD_FUNCTION, FIELD_ADDRESS = FIELD_LINE };
enum { FIELD_LIBRARY, FIELD_THREAD };
enum { BARE_NAME_BYTES = 256 };

typedef struct resolver {
    store *profile;
    int64_t run;
    int64_t started_ns;
    json_t *modules; /* by path: by address, its frames */
    json_t *kernels; /* their bare names, as keys */
    json_t *unlined; /* as keys, the modules that gave a function and no line */
    site_file source;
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

/* A module that was built again since would give wrong lines. */
static void want_addresses(resolver *state, const char *description)
{
    site_part part;
    for (byte_span rest = string_span(description); take_part(&rest, &part);) {
        const char *module = part.fields[FIELD_FILE];
        if (!string_equal(part.fields[FIELD_KIND], SITE_NATIVE) ||
            site_file_written_ns(module) != strtoll(part.fields[FIELD_WRITTEN], NULL, 10))
            continue;
        if (!json_object_get(state->modules, module))
            json_object_set_new_nocheck(state->modules, module, json_object());
        json_object_set_new_nocheck(json_object_get(state->modules, module),
                                    part.fields[FIELD_ADDRESS], json_array());
    }
}

static void set_line(resolver *state, site_place place, json_t *site)
{
    result_set(site, "file", result_string(place.path));
    if (place.line <= 0)
        return;
    result_set(site, "line", json_integer(place.line));
    result_set(site, "source", site_quote_line(&state->source, place));
}

static void take_python_frame(resolver *state, const site_part *part, json_t *site)
{
    site_place place = {part->fields[FIELD_FILE], strtol(part->fields[FIELD_LINE], NULL, 10),
                        state->started_ns};
    set_line(state, place, site);
    result_set(site, "function", result_string(part->fields[FIELD_FUNCTION]));
    result_set(site, "position", json_integer(strtol(part->fields[FIELD_POSITION], NULL, 10)));
}

static void write_bare_name(const char *symbol, char bare[BARE_NAME_BYTES])
{
    text function = {0};
    demangle_function_name(symbol, &function);
    demangle_bare_name(text_string(&function), bare, BARE_NAME_BYTES);
    text_free(&function);
}

/* A kernel has a host function of its own name and line, which calls its stub. A tail call leaves
 * no frame of it, and when it is inlined, addr2line may give it its caller's name. */
static bool is_kernels_own(resolver *state, const char *symbol, site_place place)
{
    char bare[BARE_NAME_BYTES];
    write_bare_name(symbol, bare);
    return json_object_get(state->kernels, bare) || site_heads_kernel(&state->source, place);
}

/* `follows_stub` passes from each of a site's frames to the next. */
static bool take_native_frame(resolver *state, const site_part *part, bool *follows_stub,
                              json_t *site)
{
    const char *module = part->fields[FIELD_FILE];
    const json_t *frames =
        json_object_get(json_object_get(state->modules, module), part->fields[FIELD_ADDRESS]);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        const char *symbol = result_string_at(frame, "symbol");
        site_place place = {result_string_at(frame, "file"), (long)result_integer_at(frame, "line"),
                            site_file_written_ns(module)};
        const char *library = NULL;
        bool is_foreign = symbols_frame_is_foreign(frame, &library) || !*symbol ||
                          (*follows_stub && is_kernels_own(state, symbol, place));
        *follows_stub = symbols_frame_is_stub(frame);
        if (library && !result_at(site, "library"))
            result_set(site, "library", json_string(library));
        if (is_foreign)
            continue;
        text function = {0};
        demangle_function_name(symbol, &function);
        result_set(site, "function", result_string(text_string(&function)));
        text_free(&function);
        if (*place.path)
            set_line(state, place, site);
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
    site_part head = {0};
    site_part part;
    char unknown_module[PATH_MAX] = "";
    bool follows_stub = false;
    take_part(&rest, &head);
    if (*head.fields[FIELD_LIBRARY])
        result_set(site, "library", result_string(head.fields[FIELD_LIBRARY]));
    while (!result_at(site, "function") && take_part(&rest, &part)) {
        if (string_equal(part.fields[FIELD_KIND], SITE_PYTHON))
            take_python_frame(state, &part, site);
        else if (!take_native_frame(state, &part, &follows_stub, site))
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
    char bare[BARE_NAME_BYTES];
    write_bare_name(row_text(row, 0), bare);
    if (*bare)
        json_object_set_new_nocheck(kernels, bare, json_true());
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
    resolver state = {profile,
                      run,
                      started_ns,
                      .modules = json_object(),
                      .kernels = json_object(),
                      .unlined = json_object()};
    ww_status status = resolve_all(&state, descriptions);
    json_decref(state.modules);
    json_decref(state.kernels);
    json_decref(state.unlined);
    text_free(&state.source.contents);
    return status;
}
