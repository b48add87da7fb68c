/* A capture: reading and writing its folder, and finding its pointers. */
#include "job/import/capture.h"

#include "base/demangle.h"
#include "base/result.h"
#include "base/units.h"
#include "job/bind/describe.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { CAPTURE_FORMAT = 1, MANIFEST_LIMIT_BYTES = 1 << 20 };

bool path_is_capture(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static ww_status read_part(const char *folder, const char *name, size_t limit_bytes, text *contents)
{
    char path[PATH_MAX];
    FORMAT(path, "%s/%s", folder, name);
    return file_read(path, limit_bytes, contents);
}

static ww_status write_part(const char *folder, const char *name, byte_span contents)
{
    char path[PATH_MAX];
    FORMAT(path, "%s/%s", folder, name);
    return file_write(path, &contents, 1);
}

static ww_status fail_damaged(const char *key)
{
    return FAIL(WW_ERROR_ARGUMENT, "`%s` is missing or out of range", key);
}

/* `key` is a path in `object`, or NULL for the object itself. */
static bool read_count(const json_t *object, const char *key, size_t below, size_t *count)
{
    const json_t *value = key ? result_at(object, key) : object;
    *count = (size_t)json_integer_value(value);
    return json_is_integer(value) && *count < below;
}

static ww_status read_extents(const json_t *manifest, const char *key, uint32_t extents[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        size_t extent;
        if (!read_count(json_array_get(result_at(manifest, key), axis), NULL, UINT32_MAX,
                        &extent) ||
            extent == 0)
            return fail_damaged(key);
        extents[axis] = (uint32_t)extent;
    }
    return WW_OK;
}

static ww_status read_parameters(const json_t *list, captured_launch *launch)
{
    launch->parameter_count = json_array_size(list);
    if (!json_is_array(list) || launch->parameter_count > MOST_PARAMETERS)
        return fail_damaged("parameters");
    for (size_t i = 0, at = 0; i < launch->parameter_count; i++) {
        const char *digits = json_string_value(json_array_get(list, i));
        size_t size_bytes = digits ? strspn(digits, "0123456789abcdefABCDEF") / 2 : 0;
        if (size_bytes == 0 || digits[2 * size_bytes] || size_bytes > PARAMETER_LIMIT_BYTES - at)
            return fail_damaged("parameters");
        launch->parameters[i].offset_bytes = at;
        launch->parameters[i].size_bytes = size_bytes;
        for (; *digits; digits += 2)
            launch->bytes[at++] =
                (unsigned char)strtoul((char[]){digits[0], digits[1], 0}, NULL, 16);
    }
    return WW_OK;
}

static ww_status read_allocations(const json_t *list, captured_launch *launch)
{
    launch->allocation_count = json_array_size(list);
    if (!json_is_array(list) || launch->allocation_count > MOST_PARAMETERS)
        return fail_damaged("allocations");
    for (size_t i = 0; i < launch->allocation_count; i++) {
        const json_t *each = json_array_get(list, i);
        size_t *size_bytes = &launch->allocations[i].size_bytes;
        launch->allocations[i].address = strtoull(result_string_at(each, "address"), NULL, 16);
        if (!read_count(each, "size_bytes", (size_t)1 << 48, size_bytes) || *size_bytes == 0 ||
            !json_is_boolean(json_object_get(each, "changed")))
            return fail_damaged("allocations");
    }
    return WW_OK;
}

static ww_status read_pointers(const json_t *list, captured_launch *launch)
{
    launch->pointer_count = json_array_size(list);
    if (!json_is_array(list) || launch->pointer_count > MOST_PARAMETERS)
        return fail_damaged("pointers");
    for (size_t i = 0; i < launch->pointer_count; i++) {
        const json_t *each = json_array_get(list, i);
        captured_pointer *read = &launch->pointers[i];
        if (!read_count(each, "parameter", launch->parameter_count, &read->parameter) ||
            !read_count(each, "position_bytes", PARAMETER_LIMIT_BYTES, &read->position_bytes) ||
            read->position_bytes + sizeof(void *) >
                launch->parameters[read->parameter].size_bytes ||
            !read_count(each, "allocation", launch->allocation_count, &read->allocation) ||
            !read_count(each, "offset_bytes", launch->allocations[read->allocation].size_bytes + 1,
                        &read->offset_bytes))
            return fail_damaged("pointers");
    }
    return WW_OK;
}

static ww_status read_manifest(const json_t *manifest, captured_launch *launch)
{
    size_t format;
    if (!string_equal(result_string_at(manifest, "kind"), "capture") ||
        !read_count(manifest, "format", INT32_MAX, &format) || format == 0)
        return FAIL(WW_ERROR_ARGUMENT, "it does not describe a capture");
    if (format > CAPTURE_FORMAT)
        return FAIL(WW_ERROR_ARGUMENT, "it has format %zu, which needs a newer warpwatch", format);
    if (!FORMAT(launch->symbol, "%s", result_string_at(manifest, "symbol")) || !launch->symbol[0])
        return fail_damaged("symbol");
    WW_TRY(read_extents(manifest, "launch.grid", launch->shape.grid));
    WW_TRY(read_extents(manifest, "launch.block", launch->shape.block));
    if (!read_count(manifest, "launch.shared_bytes", UINT32_MAX, &launch->shape.shared_bytes))
        return fail_damaged("launch.shared_bytes");
    WW_TRY(read_parameters(result_at(manifest, "parameters"), launch));
    WW_TRY(read_allocations(result_at(manifest, "allocations"), launch));
    return read_pointers(result_at(manifest, "pointers"), launch);
}

static ww_status read_contents(const char *folder, const char *name, size_t size_bytes,
                               text *contents)
{
    if (size_bytes > host_memory_available_bytes() / 2)
        return FAIL(WW_ERROR_MEMORY, "too little memory for %s/%s, which takes %s", folder, name,
                    units_bytes((double)size_bytes).text);
    WW_TRY(read_part(folder, name, size_bytes + (1 << 20), contents));
    if (contents->size != size_bytes)
        return FAIL(WW_ERROR_ARGUMENT, "%s/%s has %zu bytes, and should have %zu", folder, name,
                    contents->size, size_bytes);
    return WW_OK;
}

static ww_status read_folder(const json_t *manifest, capture *loaded)
{
    ww_status status = read_manifest(manifest, &loaded->launch);
    if (status != WW_OK)
        return FAIL(status, "%s/" CAPTURE_MANIFEST ": %s", loaded->folder, ww_last_error());
    for (size_t i = 0; i < loaded->launch.allocation_count; i++) {
        size_t size_bytes = loaded->launch.allocations[i].size_bytes;
        char name[64];
        FORMAT(name, BEFORE_FILE, i);
        WW_TRY(read_contents(loaded->folder, name, size_bytes, &loaded->before[i]));
        FORMAT(name, AFTER_FILE, i);
        if (json_is_true(
                result_at(json_array_get(result_at(manifest, "allocations"), i), "changed")))
            WW_TRY(read_contents(loaded->folder, name, size_bytes, &loaded->after[i]));
    }
    return read_part(loaded->folder, CAPTURE_CUBIN, CUBIN_LIMIT_BYTES, &loaded->cubin);
}

static ww_status parse_manifest(const char *folder, json_t **manifest)
{
    if (!file_exists(folder, CAPTURE_MANIFEST))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a folder, but not a capture: it has no " CAPTURE_MANIFEST
                    "\n  name a .cu file, or make one with `warpwatch profile --capture`",
                    folder);
    text contents = {0};
    ww_status status = read_part(folder, CAPTURE_MANIFEST, MANIFEST_LIMIT_BYTES, &contents);
    size_t mark_bytes = utf8_mark_size(text_string(&contents), contents.size);
    json_error_t error;
    *manifest =
        json_loadb(text_string(&contents) + mark_bytes, contents.size - mark_bytes, 0, &error);
    text_free(&contents);
    if (status == WW_OK && !*manifest)
        return FAIL(WW_ERROR_ARGUMENT, "%s/" CAPTURE_MANIFEST ":%d: %s", folder, error.line,
                    error.text);
    return status;
}

ww_status capture_load(const char *folder, capture **loaded)
{
    capture *read = calloc(1, sizeof *read);
    if (!read)
        return FAIL_MEMORY();
    capture_retain(read);
    FORMAT(read->folder, "%s", folder);
    json_t *manifest = NULL;
    ww_status status = parse_manifest(folder, &manifest);
    if (status == WW_OK)
        status = read_folder(manifest, read);
    json_decref(manifest);
    if (status == WW_OK)
        *loaded = read;
    else
        capture_release(read);
    return status;
}

capture *capture_retain(capture *shared)
{
    if (shared)
        shared->reference_count++;
    return shared;
}

void capture_release(capture *released)
{
    if (!released || --released->reference_count > 0)
        return;
    for (size_t i = 0; i < MOST_PARAMETERS; i++) {
        text_free(&released->before[i]);
        text_free(&released->after[i]);
    }
    for (size_t i = 0; released->main && i < MOST_RECORDED_VARIABLES; i++)
        text_free(&released->main->variable_contents[i]);
    free(released->main);
    text_free(&released->cubin);
    free(released);
}

const captured_pointer *capture_pointer_at(const capture *given, size_t parameter_index,
                                           size_t position_bytes)
{
    for (size_t i = 0; i < given->launch.pointer_count; i++) {
        const captured_pointer *each = &given->launch.pointers[i];
        if (each->parameter == parameter_index && each->position_bytes == position_bytes)
            return each;
    }
    return NULL;
}

size_t capture_array_bytes(const capture *given, const captured_pointer *pointer)
{
    size_t end = given->launch.allocations[pointer->allocation].size_bytes;
    for (size_t i = 0; i < given->launch.pointer_count; i++) {
        const captured_pointer *other = &given->launch.pointers[i];
        if (other->allocation == pointer->allocation && other->offset_bytes > pointer->offset_bytes)
            end = smaller(end, other->offset_bytes);
    }
    return end - pointer->offset_bytes;
}

ww_status capture_check_parameters(const capture *given, const kernel_signature *signature)
{
    const captured_launch *launch = &given->launch;
    if (signature->parameter_count != launch->parameter_count)
        return FAIL(WW_ERROR_ARGUMENT, "%s takes %zu parameters, and the captured launch has %zu",
                    signature->name, signature->parameter_count, launch->parameter_count);
    for (size_t i = 0; i < launch->parameter_count; i++)
        if (signature->parameters[i].size_bytes != launch->parameters[i].size_bytes)
            return FAIL(WW_ERROR_ARGUMENT, "`%s` of %s has %zu bytes, and the captured one has %zu",
                        signature->parameters[i].name, signature->name,
                        signature->parameters[i].size_bytes, launch->parameters[i].size_bytes);
    return WW_OK;
}

static json_t *describe_parameters(const captured_launch *launch)
{
    json_t *list = json_array();
    for (size_t i = 0; i < launch->parameter_count; i++) {
        text digits = {0};
        for (size_t at = 0; at < launch->parameters[i].size_bytes; at++)
            text_printf(&digits, "%02x", launch->bytes[launch->parameters[i].offset_bytes + at]);
        json_array_append_new(list, result_string(text_string(&digits)));
        text_free(&digits);
    }
    return list;
}

static json_t *describe_launch(const captured_launch *launch, const char *folder)
{
    json_t *pointers = json_array();
    for (size_t i = 0; i < launch->pointer_count; i++) {
        const captured_pointer *each = &launch->pointers[i];
        json_array_append_new(pointers, json_pack("{s:I, s:I, s:I, s:I}", "parameter",
                                                  (json_int_t)each->parameter, "position_bytes",
                                                  (json_int_t)each->position_bytes, "allocation",
                                                  (json_int_t)each->allocation, "offset_bytes",
                                                  (json_int_t)each->offset_bytes));
    }
    json_t *allocations = json_array();
    for (size_t i = 0; i < launch->allocation_count; i++) {
        char after[64];
        FORMAT(after, AFTER_FILE, i);
        json_array_append_new(allocations,
                              json_pack("{s:o, s:I, s:b}", "address",
                                        result_printf("%" PRIx64, launch->allocations[i].address),
                                        "size_bytes", (json_int_t)launch->allocations[i].size_bytes,
                                        "changed", file_exists(folder, after)));
    }
    text name = {0};
    demangle_function_name(launch->symbol, &name);
    json_t *described = json_pack(
        "{s:i, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "format", CAPTURE_FORMAT, "kind", "capture",
        "kernel", result_string(text_string(&name)), "symbol", result_string(launch->symbol),
        "launch", describe_launch_shape(&launch->shape), "parameters", describe_parameters(launch),
        "pointers", pointers, "allocations", allocations);
    text_free(&name);
    return described;
}

ww_status capture_write_launch(const captured_launch *launch, byte_span cubin, const char *folder)
{
    WW_TRY(write_part(folder, CAPTURE_CUBIN, cubin));
    json_t *manifest = describe_launch(launch, folder);
    char *written = json_dumps(manifest, JSON_INDENT(2));
    ww_status status =
        written ? write_part(folder, CAPTURE_MANIFEST, string_span(written)) : FAIL_MEMORY();
    free(written);
    json_decref(manifest);
    return status;
}

ww_status capture_save(const capture *saved, const char *folder)
{
    char name[PATH_MAX];
    FORMAT(name, "%s/" CAPTURE_MANIFEST, folder);
    if (!file_make_parents(name))
        return FAIL(WW_ERROR_FILE, "cannot make %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < saved->launch.allocation_count; i++) {
        FORMAT(name, BEFORE_FILE, i);
        WW_TRY(write_part(folder, name, text_span(&saved->before[i])));
        FORMAT(name, AFTER_FILE, i);
        if (saved->after[i].size > 0)
            WW_TRY(write_part(folder, name, text_span(&saved->after[i])));
    }
    return capture_write_launch(&saved->launch, text_span(&saved->cubin), folder);
}
