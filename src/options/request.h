/* What a command is asked to do. The command line, recipes, captures, C and Python all fill one. */
#pragma once

#include "base/element.h"
#include "base/list.h"
#include "base/text.h"
#include "options/option_table.h"

/* The value that is shown for an array or a struct that a program holds. */
#define HELD_WORDS "from memory"

enum { NO_CHOICE = -1 };

/* One value, and where it came from. It is `numbers` or `held` if a program gave it. Otherwise it
 * is text, and an expression in it is evaluated once the kernel's names are known. */
typedef struct setting {
    option which;
    bool is_from_recipe;
    char *value;         /* as the user wrote it, or would; "" for a switch */
    size_t number_count; /* 1, or the dimensions of a block or a grid; 0 for text */
    uint64_t numbers[3];
    array_view held; /* borrowed; its data is NULL for text */

    /* Of a --then: its launch, or why that cannot be read, which matters only if it is to run. */
    struct command_request *later;
    char *refusal;

    ww_type declared_type; /* of an argument of compiled code; WW_TYPE_BYTES for none */

    /* The request works these out. */
    char *name;           /* what precedes the first `=`, or the whole value */
    const char *assigned; /* what follows it; "" if there is none */
    int choice;           /* its place among alternatives such as cold|warm, or NO_CHOICE */
    bool is_overridden;   /* a later setting has taken its place */
    struct setting *next; /* in its list */
} setting;

typedef struct asked_launch {
    const char *kernel;
    const setting *count, *block, *grid, *shared;
    const setting *arguments; /* named */
} asked_launch;

/* Zeroed is empty, and a field is false or NULL unless its option was given. The fields are read
 * directly, and written only by the functions below, which may move the settings. They are of five
 * kinds:
 *   SWITCH  a bool
 *   TEXT    the last string given
 *   VALUE   the last setting given
 *   LIST    the first of all the settings given, which `next` links
 *   NAMED   a list that has only the last setting of each name */
typedef struct command_request {
    /* Every setting in the order given, for commands to copy and for what identifies a job. */
    setting *items;
    size_t count;
    size_t capacity;
    setting *latest[OPTION_TOTAL]; /* private */

    const setting *operands; /* list: files, entries of `compare`, or a program and its words */
    const char *source_path;
    const char *device;
    bool shows_help;

    const setting *program_words; /* list: the arguments of main() */
    bool skips_main;

    const setting *defines, *sets;                    /* named */
    const setting *include_folders, *compile_options; /* lists */
    bool fast_math;

    asked_launch launch;
    bool is_whole_launch;                  /* a program gave it, so no recipe applies */
    const setting *later_launches, *swaps; /* lists */
    const setting *iterations, *seed;

    const setting *timeout, *cache, *samples, *max_time, *bytes, *flops;

    const char *reference;
    const setting *expected, *ignored, *folds; /* named */
    const setting *rtol, *atol;
    bool skips_check;

    const char *json_path, *csv_path, *html_path;

    /* run */
    const setting *printed, *swept; /* named */
    const setting *saved;           /* list */
    const setting *architecture;
    bool shows_clocks, shows_block_clocks, lists_kernels, compiles_only;

    /* explain */
    const char *patch_path;
    bool allows_rounding;

    /* tune */
    const setting *tried;      /* named */
    const setting *conditions; /* list */
    const setting *budget, *shard;
    const char *results_folder, *t4_path;

    /* compare */
    const setting *fail_slower;

    /* devices */
    bool refreshes;

    /* profile */
    const setting *saved_profiles; /* list */
    const setting *from_start, *capture_limit;
    const char *profile_path, *trace_path, *captured_kernel, *capture_folder;
    bool explains, shows_all;
} command_request;

/* Each adds a copy of one setting, which overrides an earlier one of its option or name. */
ww_status request_add_setting(command_request *asked, const setting *added);
ww_status request_add(command_request *asked, option which, const char *value);
ww_status request_add_format(command_request *asked, option which, const char *format, ...)
    PRINTF_LIKE(3);
/* `value` is what `added` gets, and is freed. */
ww_status request_add_text(command_request *asked, setting added, text *value);
/* `added` has numbers, and its value is written from them. */
ww_status request_add_numbers(command_request *asked, setting added);
ww_status request_add_number(command_request *asked, option which, uint64_t value);
ww_status request_add_extents(command_request *asked, option block_or_grid,
                              const uint32_t extents[3]);

/* Adds the settings of `over`, which so win. */
ww_status request_overlay(command_request *asked, const command_request *over);

/* Cuts a setting's name down to its first `length` bytes. The settings stay where they are. */
void request_shorten_name(command_request *asked, setting *renamed, size_t length);

void request_free(command_request *asked);

/* The setting of that name in a named list, or NULL. */
const setting *setting_named(const setting *list, const char *name);

static inline bool setting_is_held(const setting *asked)
{
    return asked && asked->held.data;
}

/* Whether it says what to run, and so would mean the same to `run`. */
bool setting_is_of_job(const setting *asked);

/* Puts the setting as typed before the message of a failure. `cause` may be NULL. */
ww_status setting_blame(const setting *cause, ww_status status);

/* Appends the values as an argument would list them. */
void text_add_elements(text *list, array_view values);

/* Append words for the user to copy, each after a space and quoted if a shell needs that. A
 * request's are those that are not from a recipe. */
void text_add_shell_word(text *command, const char *word);
void setting_write(const setting *written, text *command);
void request_write_program_words(const command_request *asked, text *command); /* these go last */
void request_write(const command_request *asked, text *command);
