/* Keeping a launch from main() for as long as main() would make it again. */
#include "program/capture/launch_cache.h"

#include "program/run/run.h"
#include "source/slice/slice.h"

#include <sys/stat.h>
#include <unistd.h>

enum { CACHED_LIMIT_BYTES = 512 << 20 };

/* The first part of an entry. The input files' names and the launch follow. */
typedef struct entry_heading {
    cache_key program, device, files;
    launch_origin origin;
    /* An edit to a kernel moves the lines below it, but not this place among the file's launches.
     */
    size_t nearest_launch;
    int lines_past_it;
} entry_heading;

static void add_settings(cache_key *key, const setting *list)
{
    for (const setting *each = list; each; each = each->next)
        cache_key_add_string(key, each->value);
    cache_key_add_string(key, "");
}

/* Most variables differ from one terminal to the next, so only those that the code names count. */
static void add_environment(const source_slice *slice, cache_key *key)
{
    byte_span code = text_span(&slice->source.code);
    if (!span_has_word(code, "getenv") && !span_has_word(code, "secure_getenv"))
        return;
    for (char **each = environ; *each; each++) {
        char quoted[NAME_BYTES];
        FORMAT(quoted, "\"%.*s\"", (int)strcspn(*each, "="), *each);
        if (memmem(code.data, code.size, quoted, strlen(quoted)))
            cache_key_add_string(key, *each);
    }
}

static ww_status read_host_view(const loaded_job *file, source_slice *slice)
{
    source_input input = file->request.source;
    input.is_host_function = true;
    return slice_read(&input, CPU_ARCHITECTURE, slice);
}

ww_status launch_keys_make(const launch_wish *wish, launch_keys *keys)
{
    const loaded_job *file = wish->file;
    *keys = (launch_keys){0};
    char folder[PATH_MAX];
    cache_key_add_string(&keys->place, "launch");
    cache_key_add_string(&keys->place, getcwd(folder, sizeof folder) ? folder : "");
    cache_key_add_string(&keys->place, file->path);
    cache_key_add_string(&keys->place, wish->kernel);
    cache_key_add(&keys->place, &(bool){wish->line > 0}, sizeof(bool));
    add_settings(&keys->place, file->options.defines);
    add_settings(&keys->place, file->options.sets);
    add_settings(&keys->place, file->options.program_words);

    WW_TRY(program_key_loaded(file, NULL, &keys->program));
    cache_key_add_file_identity(&keys->program, "/proc/self/exe");
    add_settings(&keys->program, file->options.program_words);
    add_settings(&keys->program, file->options.timeout);
    source_slice slice;
    ww_status status = read_host_view(file, &slice);
    if (status == WW_OK)
        add_environment(&slice, &keys->program);
    slice_free(&slice);
    return status;
}

/* A kernel that cannot be found by its name, such as Thrust's, may use anything in the file. */
static void add_kernel_code(const loaded_job *file, const char *name, cache_key *key)
{
    source_input input = file->request.source;
    input.name = name;
    source_slice slice;
    bool is_found = slice_reach(&input, CPU_ARCHITECTURE, &slice) == WW_OK;
    FOR_EACH (const token, each, slice.tokens.code)
        if (each->is_kept || !is_found)
            cache_key_add(key, each->start, each->length);
    slice_free(&slice);
}

cache_key launch_device_key(const loaded_job *file, const launch_origin *origin)
{
    cache_key key = {0};
    for (size_t i = 0; i < origin->kernel_count; i++)
        if (origin->kernels[i].is_earlier || (origin->is_ranked && i != origin->chosen))
            add_kernel_code(file, origin->kernels[i].name, &key);
    return key;
}

/* `names` holds strings, one after another. */
static cache_key key_of_files(const text *names)
{
    cache_key key = {0};
    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        struct stat facts = {0};
        stat(names->data + at, &facts);
        cache_key_add(&key, &facts.st_mode, sizeof facts.st_mode);
        /* What a folder holds matters only to a program that opened it. */
        if (S_ISDIR(facts.st_mode) && !string_ends(names->data + at, "/"))
            continue;
        cache_key_add(&key, &facts.st_ino, sizeof facts.st_ino);
        cache_key_add(&key, &facts.st_size, sizeof facts.st_size);
        cache_key_add(&key, &facts.st_mtim, sizeof facts.st_mtim);
        cache_key_add(&key, &facts.st_ctim, sizeof facts.st_ctim);
    }
    return key;
}

typedef LIST(int) line_list;

static void list_launch_lines(const loaded_job *file, const char *launch_file, line_list *lines)
{
    source_slice slice;
    if (read_host_view(file, &slice) == WW_OK) {
        FOR_EACH (const token, each, slice.tokens.code)
            if (token_opens_launch(each) &&
                (string_equal(each->file, launch_file) || file_is_same(each->file, launch_file)) &&
                LIST_PUSH(lines, each->line) != WW_OK)
                break;
    }
    slice_free(&slice);
}

static void anchor_line(const loaded_job *file, entry_heading *heading)
{
    line_list lines = {0};
    list_launch_lines(file, heading->origin.file, &lines);
    heading->nearest_launch = SIZE_MAX;
    for (size_t i = 0; heading->origin.line > 0 && i < lines.count; i++) {
        int distance = heading->origin.line - lines.items[i];
        if (i == 0 || abs(distance) < abs(heading->lines_past_it)) {
            heading->nearest_launch = i;
            heading->lines_past_it = distance;
        }
    }
    free(lines.items);
}

static int find_line(const loaded_job *file, const entry_heading *heading)
{
    line_list lines = {0};
    list_launch_lines(file, heading->origin.file, &lines);
    int line = heading->nearest_launch < lines.count
                   ? lines.items[heading->nearest_launch] + heading->lines_past_it
                   : 0;
    free(lines.items);
    return line;
}

bool launch_cache_read(const launch_wish *wish, const launch_keys *keys, launch_record *record)
{
    text first = {0};
    text names = {0};
    bool is_hit = cache_read(&keys->place, (text *[]){&first, &names, &record->launch}, 3) &&
                  first.size == sizeof(entry_heading) && !record->launch.failed;
    const entry_heading *heading = (const entry_heading *)first.data;
    is_hit = is_hit && cache_keys_equal(heading->program, keys->program) &&
             cache_keys_equal(heading->files, key_of_files(&names)) &&
             cache_keys_equal(heading->device, launch_device_key(wish->file, &heading->origin));
    if (is_hit) {
        record->origin = heading->origin;
        record->origin.line = find_line(wish->file, heading);
        record->origin.is_cached = true;
        is_hit = wish->line == 0 || wish->line == record->origin.line;
    }
    if (!is_hit)
        launch_record_free(record);
    text_free(&names);
    text_free(&first);
    return is_hit;
}

void launch_cache_write(const launch_wish *wish, const launch_keys *keys, launch_record *record)
{
    if (!record->is_traceable || record->launch.size > CACHED_LIMIT_BYTES)
        return;
    text names = {0};
    for (size_t i = 0; i < record->input_files.count; i++)
        text_append(&names, record->input_files.items[i], strlen(record->input_files.items[i]) + 1);
    entry_heading heading = {.program = keys->program,
                             .device = launch_device_key(wish->file, &record->origin),
                             .files = key_of_files(&names),
                             .origin = record->origin};
    anchor_line(wish->file, &heading);
    text first = {.data = (char *)&heading, .size = sizeof heading};
    cache_write_private(&keys->place, (text *[]){&first, &names, &record->launch}, 3);
    text_free(&names);
}
