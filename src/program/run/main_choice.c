/* Whether a command runs a file's main(), or takes its kernel alone. */
#include "program/run/main_choice.h"

#include "source/repair.h"

static bool defines_main(const loaded_job *file, const char *path, byte_span source,
                         string_list *seen);

/* The header is sought beside the file that names it, and then in the -I folders. */
static bool includes_main(const loaded_job *file, const char *includer, const token *directive,
                          string_list *seen)
{
    char line[PATH_MAX], name[NAME_MAX + 1], folder[PATH_MAX];
    FORMAT(line, "%.*s", (int)directive->length, directive->start);
    const char *opening = strpbrk(line, "\"<");
    if (!directive_is(directive, "include") || !opening)
        return false;
    FORMAT(name, "%.*s", (int)strcspn(opening + 1, "\">"), opening + 1);
    file_folder(includer, folder);
    for (size_t i = 0; !file_exists(folder, name); i++) {
        if (i == file->include_folders.count)
            return false;
        FORMAT(folder, "%s", file->include_folders.items[i]);
    }
    char path[PATH_MAX];
    if (!FORMAT(line, "%s/%s", folder, name) || !realpath(line, path) || file_is_stream(path) ||
        string_list_has(seen, path) || !string_list_add(seen, "%s", path))
        return false;
    text header = {0};
    bool is_found = file_read(path, SOURCE_LIMIT_BYTES, &header) == WW_OK &&
                    defines_main(file, path, text_span(&header), seen);
    text_free(&header);
    return is_found;
}

/* The text is not preprocessed, so its braces need not pair up, and depth says nothing. */
static bool defines_main(const loaded_job *file, const char *path, byte_span source,
                         string_list *seen)
{
    token_list tokens = {0};
    bool is_found = false;
    if ((span_has_word(source, "main") || span_has_word(source, "include")) &&
        tokens_read_repaired(source, "", &tokens) == WW_OK) {
        FOR_EACH (const token, each, tokens.code)
            is_found |= token_is(each, "main") && token_is(each + 1, "(") &&
                        !token_is_any(each - 1, ":: . ->") &&
                        token_is_any(token_after_group(each + 1), "{ try -> noexcept");
        FOR_EACH (const token, each, tokens.directives)
            is_found = is_found || includes_main(file, path, each, seen);
    }
    tokens_free(&tokens);
    return is_found;
}

static bool has_main_in(const loaded_job *file, const char *path, byte_span source)
{
    string_list seen = {0};
    bool is_found = defines_main(file, path, source, &seen);
    string_list_free(&seen);
    return is_found;
}

bool main_is_in_file(const loaded_job *file)
{
    return !file->is_compiled && has_main_in(file, file->path, text_span(&file->original));
}

static ww_status find_main(const loaded_job *file, const setting *more_files, bool *has_main)
{
    *has_main = !file->captured && main_is_in_file(file);
    for (const setting *each = more_files; each; each = each->next) {
        if (!string_is_any(strrchr(each->value, '.') ? strrchr(each->value, '.') : "",
                           ".cu .cpp .cc .cxx .c .o .a"))
            return FAIL(WW_ERROR_ARGUMENT,
                        "`%s` is neither an option, NAME=VALUE nor a source file, and the file is "
                        "%s\n  a program's arguments go after --",
                        each->value, file->path);
        text source = {0};
        ww_status status = file_read(each->value, SOURCE_LIMIT_BYTES, &source);
        *has_main |= status == WW_OK && has_main_in(file, each->value, text_span(&source));
        text_free(&source);
        WW_TRY(status);
    }
    return WW_OK;
}

const setting *main_find_launch_word(const command_request *options)
{
    const asked_launch *launch = &options->launch;
    const setting *words[] = {launch->arguments, launch->count,  launch->block,
                              launch->grid,      launch->shared, options->later_launches};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i])
            return words[i];
    return NULL;
}

/* Leaves `reason` empty if nothing stands in the way. */
static void explain_passing_over(const command_request *options, text *reason)
{
    const setting *word = main_find_launch_word(options);
    if (options->skips_main) {
        text_add(reason, "--no-main was given");
    } else if (word) {
        text_add(reason, "the launch is described by");
        setting_write(word, reason);
        text_add(reason, word->is_from_recipe ? " in the recipe" : "");
    }
}

static ww_status refuse_program_words(const loaded_job *file, const setting *more_files,
                                      const char *reason)
{
    if (more_files)
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is a second file, which is for a whole program, but %s\n"
                    "  a kernel that runs alone comes from one file",
                    more_files->value, reason);
    if (file->typed.program_words)
        return FAIL(WW_ERROR_ARGUMENT, "the words after -- are for main(), but %s", reason);
    return WW_OK;
}

ww_status main_choose(command_context *context, const loaded_job *file, const setting *more_files,
                      bool *is_used)
{
    *is_used = false;
    if (!context->host->runs_programs)
        return refuse_program_words(file, more_files, "only the command runs one");
    bool has_main;
    WW_TRY(find_main(file, more_files, &has_main));
    if (!has_main)
        return refuse_program_words(file, more_files, "there is no main()");

    text reason = {0};
    explain_passing_over(&file->options, &reason);
    ww_status status = text_status(&reason);
    *is_used = status == WW_OK && reason.size == 0;
    if (reason.size > 0) {
        findings_note(&context->findings, "main() was not run, because %s", reason.data);
        status = refuse_program_words(file, more_files, reason.data);
    }
    text_free(&reason);
    return status;
}
