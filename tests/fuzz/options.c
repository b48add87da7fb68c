/* Fuzz targets for words: our command lines and recipes, and nvprof's command line. */
#include "fuzz.h"
#include "job/bind/space.h"
#include "options/recipe.h"
#include "profile/nvprof/nvprof.h"

static void read_settings(const settings *words)
{
    space tried = {0};
    if (settings_find(words, OPTION_TRY) && succeeded(space_read(words, OPTION_TRY, &tried)))
        MUST_HOLD(tried.allowed_count <= tried.size);
    space_free(&tried);
    text command = {0};
    settings_write_typed(words, &command);
    text_free(&command);
}

void fuzz_options(byte_span input)
{
    string_list words = {0};
    settings typed = {0};
    if (succeeded(words_split(input, &words)))
        succeeded(settings_parse(&typed, string_list_view(&words), FOR_JOBS));

    text source = {0};
    text_add(&source, "// warpwatch: ");
    text_append(&source, input.data, input.size);
    settings merged = {0};
    bool has_recipe = succeeded(recipe_merge("fuzz.cu", text_span(&source), &typed, &merged));
    read_settings(has_recipe ? &merged : &typed);

    settings_free(&merged);
    text_free(&source);
    settings_free(&typed);
    string_list_free(&words);
}

void fuzz_nvprof_options(byte_span input)
{
    string_list words = {0};
    nvprof_options options;
    if (succeeded(words_split(input, &words)) &&
        succeeded((ww_status)nvprof_parse(string_list_view(&words), &options)))
        MUST_HOLD(nvprof_agent_settings(&options).timeout_s >= 0);
    string_list_free(&words);
}
