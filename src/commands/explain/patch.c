/* --patch: a combination of fixes as a diff of the user's file. */
#include "commands/explain/patch.h"

#include "commands/parts.h"

/* The options go into a recipe at the file's end. A capture's shape suits its own data alone, so it
 * goes into the command instead. */
static void add_recipe(const loaded_job *given, fix_changes *changes)
{
    const command_request *options = &changes->options;
    if (given->captured ? !options->fast_math : options->count == 0)
        return;
    text words = {0};
    if (given->options.launch.kernel) {
        text_add(&words, " -k");
        text_add_shell_word(&words, given->images[0]->signature.name);
    }
    if (given->captured)
        text_add(&words, " --fast-math");
    else
        request_write(options, &words);
    const char *end = given->original.data + given->original.size;
    const char *line_end = edits_line_end(&changes->edits);
    edits_add(&changes->edits, end, 0, "%s// warpwatch:%s%s", end[-1] == '\n' ? "" : line_end,
              text_string(&words), line_end);
    text_free(&words);
}

static json_t *describe_patch_command(const loaded_job *given)
{
    if (setting_is_held(given->typed.operands))
        return json_null();
    text command = {0};
    text_add(&command, "patch --binary");
    text_add_shell_word(&command, given->path);
    text_add_shell_word(&command, given->options.patch_path);
    json_t *described = result_string(text_string(&command));
    text_free(&command);
    return described;
}

static json_t *describe_patched_run(const loaded_job *given, const command_request *options)
{
    json_t *command = describe_run_command(&given->typed, options);
    if (given->captured && json_is_string(command)) {
        text words = {0};
        text_add(&words, json_string_value(command));
        request_write(options, &words);
        json_string_set(command, text_string(&words));
        text_free(&words);
    }
    return command;
}

ww_status patch_write(const loaded_job *given, const fix_catalogue *catalogue, combination chosen,
                      json_t *result)
{
    const char *path = given->options.patch_path;
    fix_changes changes;
    text diff = {0};
    ww_status status = fixes_apply(catalogue, chosen, &changes);
    add_recipe(given, &changes);
    if (status == WW_OK)
        status = edits_write_diff(&changes.edits, given->path, &diff);
    if (status == WW_OK)
        status = file_write_text(path, &diff);
    if (status == WW_OK)
        result_set(result, "patch",
                   json_pack("{s:o, s:b, s:o, s:o}", "file", result_string(path), "empty",
                             diff.size == 0, "apply", describe_patch_command(given), "command",
                             describe_patched_run(given, &changes.options)));
    text_free(&diff);
    fix_changes_free(&changes);
    return status;
}
