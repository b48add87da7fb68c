/* Recipes: `// warpwatch: ...` comments that hold a file's own command line. */
#include "options/recipe.h"

#include "options/expression.h"
#include "source/comments.h"
#include "source/signature.h"

#include <string.h>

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
static ww_status read_line(byte_span line, settings *recipe)
{
    string_list words = {0};
    size_t first = recipe->count;
    ww_status status = words_split(line, &words);
    if (status == WW_OK)
        status = settings_parse(recipe, string_list_view(&words), IN_RECIPES);
    string_list_free(&words);
    for (size_t i = first; i < recipe->count; i++) {
        setting moved = recipe->items[i];
        if (moved.which == OPTION_KERNEL) {
            memmove(&recipe->items[first + 1], &recipe->items[first], (i - first) * sizeof moved);
            recipe->items[first] = moved;
        }
    }
    return status;
}

typedef struct recipe_reader {
    const char *path;
    settings *recipe;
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
static const char *chosen_kernel(const settings *recipe, const settings *typed)
{
    const char *chosen = settings_value(typed, OPTION_KERNEL);
    if (chosen)
        return chosen;
    chosen = settings_value(recipe, OPTION_KERNEL);
    for (const setting *each = NULL; chosen && (each = settings_next(recipe, OPTION_KERNEL, each));)
        if (!same_kernel(each->value, chosen))
            return NULL;
    return chosen;
}

static bool sets_size(const setting *candidate)
{
    char name[8];
    setting_name(candidate, name, sizeof name);
    return candidate->which == OPTION_ARGUMENT && is_size_name(name);
}

static bool is_constant_count(const setting *candidate)
{
    return candidate->which == OPTION_COUNT && expression_is_constant(candidate->value);
}

static bool asks_for_check(option which)
{
    return which == OPTION_REFERENCE || which == OPTION_EXPECT;
}

/* The command line also wins where it says the same thing another way. */
static bool is_overruled(const settings *recipe, const setting *from_recipe, const settings *typed)
{
    /* A recipe that gives both, as in `n=512 -n n*n`, means two things by them. */
    bool has_size = false;
    for (size_t i = 0; i < recipe->count; i++)
        has_size |= sets_size(&recipe->items[i]);
    bool has_one_length = !(has_size && settings_find(recipe, OPTION_COUNT));
    for (size_t i = 0; i < typed->count; i++) {
        const setting *winner = &typed->items[i];
        if (has_one_length && ((winner->which == OPTION_COUNT && sets_size(from_recipe)) ||
                               (sets_size(winner) && is_constant_count(from_recipe))))
            return true;
        if (winner->which == from_recipe->which &&
            (winner->which == OPTION_THEN || winner->which == OPTION_SWAP))
            return true;
        if (winner->which == OPTION_TRY &&
            (from_recipe->which == OPTION_TRY || from_recipe->which == OPTION_WHERE))
            return true;
        if (asks_for_check(winner->which) && winner->which != from_recipe->which &&
            (asks_for_check(from_recipe->which) || from_recipe->which == OPTION_NO_CHECK))
            return true;
    }
    return false;
}

ww_status recipe_merge(const char *path, byte_span source, const settings *typed, settings *merged)
{
    settings recipe = {0};
    recipe_reader reader = {path, &recipe};
    ww_status status = comments_read_recipe(source, path, read_numbered_line, &reader);
    const char *kernel = chosen_kernel(&recipe, typed);
    bool applies = true;
    for (size_t i = 0; status == WW_OK && i < recipe.count; i++) {
        const setting *each = &recipe.items[i];
        if (each->which == OPTION_KERNEL)
            applies = kernel && same_kernel(each->value, kernel);
        if (applies && !is_overruled(&recipe, each, typed))
            status = settings_add(merged, each->which, each->value, true);
    }
    if (status == WW_OK)
        status = settings_extend(merged, typed);
    settings_free(&recipe);
    return status;
}
