/* Fuzz targets for words: our command lines and recipes, and nvprof's command line. */
#include "profile/nvprof/options.h"
#include "fuzz.h"
#include "job/bind/space.h"
#include "options/parser.h"
#include "options/recipe.h"

static void read_request(const command_request *asked)
{
    space tried = {0};
    if (asked->tried && succeeded(space_read(asked, asked->tried, &tried)))
        MUST_HOLD(tried.allowed_count <= tried.size);
    space_free(&tried);
    text command = {0};
    request_write(asked, &command);
    text_free(&command);
}

void fuzz_options(byte_span input)
{
    string_list words = {0};
    command_request typed = {0};
    if (succeeded(words_split(input, &words)))
        succeeded(request_parse(&typed, string_list_view(&words), FOR_JOBS));

    text source = {0};
    text_add(&source, "// warpwatch: ");
    text_append(&source, input.data, input.size);
    command_request merged = {0};
    bool has_recipe = succeeded(recipe_merge("fuzz.cu", text_span(&source), &typed, &merged));
    read_request(has_recipe ? &merged : &typed);

    request_free(&merged);
    text_free(&source);
    request_free(&typed);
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
