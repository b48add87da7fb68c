/* Recipes: `// warpwatch: ...` comments that hold a file's own command line. */
#include "options/recipe.h"

#include "options/expression.h"
#include "options/parser.h"
#include "source/comments.h"
#include "source/signature/signature.h"

void setting_path(const setting *origin, const char *source_path, const char *written,
                  char path[PATH_MAX])
{
    char folder[PATH_MAX];
    file_folder(source_path, folder);
    if (origin->is_from_recipe && written[0] != '/')
        string_format(path, PATH_MAX, "%s/%s", folder, written);
    else
        string_format(path, PATH_MAX, "%s", written);
}

/* A line's -k goes before its other words, so that it heads them. */
static ww_status read_line(byte_span line, command_request *recipe)
{
    command_request parsed = {0};
    ww_status status = request_parse_line(&parsed, line, IN_RECIPES);
    for (size_t i = parsed.count; status == WW_OK && i > 0; i--)
        if (parsed.items[i - 1].which == OPTION_KERNEL)
            status = request_add_setting(recipe, &parsed.items[i - 1]);
    for (size_t i = 0; status == WW_OK && i < parsed.count; i++)
        if (parsed.items[i].which != OPTION_KERNEL)
            status = request_add_setting(recipe, &parsed.items[i]);
    request_free(&parsed);
    return status;
}

typedef struct recipe_reader {
    const char *path;
    command_request *recipe;
} recipe_reader;

static ww_status read_numbered_line(byte_span words, int line, void *context)
{
    const recipe_reader *reader = context;
    ww_status status = read_line(words, reader->recipe);
    if (status != WW_OK)
        set_error("%s:%d: in the recipe, %s", reader->path, line, ww_last_error());
    return status;
}

/* Template arguments and parameter types aside. */
static bool same_kernel(const char *first, const char *second)
{
    size_t length = strcspn(first, "<(");
    return length == strcspn(second, "<(") && strncmp(first, second, length) == 0;
}

/* The typed kernel, or the only one that the recipe names. */
static const char *chosen_kernel(const command_request *recipe, const command_request *typed)
{
    if (typed->launch.kernel)
        return typed->launch.kernel;
    FOR_EACH (const setting, each, *recipe)
        if (each->which == OPTION_KERNEL && !same_kernel(each->value, recipe->launch.kernel))
            return NULL;
    return recipe->launch.kernel;
}

static bool gives_size(const command_request *asked)
{
    for (const setting *each = asked->launch.arguments; each; each = each->next)
        if (is_size_name(each->name))
            return true;
    return false;
}

/* The command line also wins where it says the same thing another way. */
static bool is_overruled(const command_request *recipe, const setting *from_recipe,
                         const command_request *typed)
{
    /* A recipe that gives both, as in `n=512 -n n*n`, means two things by them. */
    bool has_one_length = !(gives_size(recipe) && recipe->launch.count);
    switch (from_recipe->which) {
    case OPTION_ARGUMENT:
        return has_one_length && typed->launch.count && is_size_name(from_recipe->name);
    case OPTION_COUNT:
        return has_one_length && gives_size(typed) && expression_is_constant(from_recipe->value);
    case OPTION_THEN:
        return typed->later_launches;
    case OPTION_SWAP:
        return typed->swaps;
    case OPTION_TRY:
    case OPTION_WHERE:
        return typed->tried;
    case OPTION_REFERENCE:
        return typed->expected;
    case OPTION_EXPECT:
        return typed->reference;
    case OPTION_NO_CHECK:
        return typed->expected || typed->reference;
    default:
        return false;
    }
}

ww_status recipe_merge(const char *path, byte_span source, const command_request *typed,
                       command_request *merged)
{
    command_request recipe = {0};
    recipe_reader reader = {path, &recipe};
    ww_status status = comments_read_recipe(source, path, read_numbered_line, &reader);
    const char *kernel = chosen_kernel(&recipe, typed);
    bool applies = true;
    for (size_t i = 0; status == WW_OK && i < recipe.count; i++) {
        const setting *each = &recipe.items[i];
        if (each->which == OPTION_KERNEL)
            applies = kernel && same_kernel(each->value, kernel);
        if (applies && !is_overruled(&recipe, each, typed))
            status = request_add_setting(merged, each);
    }
    if (status == WW_OK)
        status = request_overlay(merged, typed);
    request_free(&recipe);
    return status;
}
