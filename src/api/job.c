/* The public job: its source, its copies of a program's memory, and the words that run it. */
#include "api/job.h"

#include "api/result.h"
#include "api/workflow_thread.h"
#include "base/file.h"
#include "base/options_struct.h"
#include "base/shared_memory.h"
#include "base/units.h"
#include "load/destinations.h"
#include "options/parser.h"
#include "runtime/kernel.h"
#include "source/source.h"

/* `all` owns *block. */
static ww_status allocate(memory_arguments *all, ww_type type, size_t count, void **block)
{
    WW_TRY(LIST_PUSH(&all->blocks, NULL));
    /* Never empty, since a held value is known by its address. */
    *block = all->blocks.items[all->blocks.count - 1] =
        calloc(count + 1, element_info(type)->size_bytes);
    return *block ? WW_OK : FAIL_MEMORY();
}

ww_status memory_arguments_copy(memory_arguments *all, array_view *data)
{
    void *block;
    WW_TRY(allocate(all, data->type, data->count, &block));
    data->data = memcpy(block, data->data, data->count * element_info(data->type)->size_bytes);
    return WW_OK;
}

ww_status memory_arguments_add_array(memory_arguments *all, option which, const char *name,
                                     const ww_array *array, bool is_poison)
{
    if (array_bytes(array) > host_memory_available_bytes())
        return FAIL(WW_ERROR_MEMORY, "too little host memory for a copy of `%s`, which takes %s",
                    name, units_bytes((double)array_bytes(array)).text);
    char value[NAME_BYTES];
    if (!FORMAT(value, "%s=%s", name, is_poison ? "poison (marked as an output)" : HELD_WORDS))
        return FAIL(WW_ERROR_ARGUMENT, "the name `%.40s...` is too long", name);
    void *block;
    WW_TRY(allocate(all, array->type, array->count, &block));
    if (is_poison)
        memset(block, element_poison_byte(array->type), array_bytes(array));
    else
        WW_TRY(ww_array_read(array, block, array->count));
    setting added = {.which = which, .value = value, .held = {array->type, array->count, block}};
    return request_add_setting(&all->options, &added);
}

void memory_arguments_free(memory_arguments *all)
{
    request_free(&all->options);
    for (size_t i = 0; i < all->blocks.count; i++)
        free(all->blocks.items[i]);
    free(all->blocks.items);
    *all = (memory_arguments){0};
}

static const struct {
    const char *name;
    unsigned place;
    const workflow *work;
} commands[] = {{"run", FOR_RUN, &run_workflow},
                {"check", FOR_CHECK, &check_workflow},
                {"tune", FOR_TUNE, &tune_workflow},
                {"explain", FOR_EXPLAIN, &explain_workflow}};

/* With `source` NULL, the job reads the file at `path`. */
static ww_status create(const char *path, const char *source, ww_job **job)
{
    ww_job *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    setting file = {.which = OPTION_OPERAND, .value = (char *)path};
    file.held = (array_view){WW_TYPE_BYTES, source ? strlen(source) : 0, source};
    ww_status status = source ? memory_arguments_copy(&created->given, &file.held) : WW_OK;
    if (status == WW_OK)
        status = request_add_setting(&created->given.options, &file);
    if (status == WW_OK)
        *job = created;
    else
        ww_job_free(created);
    return status;
}

ww_status ww_job_create_as(const char *source, const char *path, ww_job **job)
{
    REQUIRE(source);
    REQUIRE(path);
    REQUIRE(job);
    if (strlen(source) > SOURCE_LIMIT_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "the source is larger than the limit of %d MiB",
                    SOURCE_LIMIT_BYTES >> 20);
    return create(path, source, job);
}

ww_status ww_job_create(const char *source, ww_job **job)
{
    return ww_job_create_as(source, "source.cu", job);
}

ww_status ww_job_create_file(const char *path, ww_job **job)
{
    REQUIRE(path);
    REQUIRE(job);
    if (string_equal(path, "-"))
        return FAIL(WW_ERROR_ARGUMENT, "a job cannot read standard input: use ww_job_create()");
    return create(path, NULL, job);
}

void ww_job_free(ww_job *job)
{
    if (!job)
        return;
    memory_arguments_free(&job->given);
    memory_arguments_free(&job->launch);
    free(job);
}

ww_status ww_job_expect(ww_job *job, const char *name, const ww_array *values)
{
    REQUIRE(job);
    REQUIRE(name);
    REQUIRE(values);
    return memory_arguments_add_array(&job->given, OPTION_EXPECT, name, values, false);
}

static ww_status write_page(ww_result *result, const char *path)
{
    const char *contents;
    WW_TRY(ww_result_view(result, WW_VIEW_HTML, &contents));
    byte_span page = string_span(contents);
    return file_write(path, &page, 1);
}

static ww_status make_request(const ww_job *job, const char *const *words, unsigned place,
                              command_request *typed)
{
    WW_TRY(request_overlay(typed, &job->given.options));
    WW_TRY(request_overlay(typed, &job->launch.options));
    if (words)
        WW_TRY(request_parse(typed, words, place));
    const struct {
        option which;
        bool is_given;
    } of_the_screen[] = {{OPTION_JSON, typed->json_path},
                         {OPTION_CSV, typed->csv_path},
                         {OPTION_T4, typed->t4_path},
                         {OPTION_HELP, typed->shows_help}};
    for (size_t i = 0; i < COUNT_OF(of_the_screen); i++)
        if (of_the_screen[i].is_given)
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s is for the command line only; here the result has the views",
                        option_table[of_the_screen[i].which].spelling);
    return destinations_check(typed, place);
}

ww_status ww_job_run(const ww_job *job, const char *command, const char *const *words,
                     const ww_job_options *options, ww_result **result)
{
    REQUIRE(job);
    REQUIRE(command);
    REQUIRE(result);
    ww_job_options known;
    WW_TRY(options_struct_read(options, "ww_job_options", &known, sizeof known));
    size_t chosen = 0;
    while (chosen < COUNT_OF(commands) && !string_equal(commands[chosen].name, command))
        chosen++;
    if (chosen == COUNT_OF(commands))
        return FAIL(WW_ERROR_ARGUMENT,
                    "a job's commands are run, check, tune and explain, not `%s`", command);

    command_request typed = {0};
    command_result finished;
    ww_status status = make_request(job, words, commands[chosen].place, &typed);
    if (status == WW_OK)
        status = workflow_run_hosted(commands[chosen].work, &typed, &known, &finished);
    ww_result *published = NULL;
    if (status == WW_OK)
        status = result_publish(finished, &published);
    if (status == WW_OK && typed.html_path && !string_equal(typed.html_path, "-"))
        status = write_page(published, typed.html_path);
    request_free(&typed);
    if (status == WW_OK)
        *result = published;
    else
        ww_result_free(published);
    return status;
}
