/* What the user typed, and what the file's recipe adds: words, not yet values. */
#ifndef JOB_SETTINGS_H
#define JOB_SETTINGS_H

#include "base/list.h"
#include "base/text.h"

/* Which commands take an option, and whether a recipe may hold it. */
enum {
    FOR_RUN = 1,
    FOR_DEVICES = 2,
    FOR_JOBS = FOR_RUN,
    FOR_ALL = FOR_JOBS | FOR_DEVICES,
    IN_RECIPES = 1 << 15,
    JOB_WORD = FOR_JOBS | IN_RECIPES
};

/* X(identifier, spelling, name of its value or NULL, where it may stand, help) */
#define OPTIONS(X)                                                                                 \
    X(KERNEL, "-k", "NAME", JOB_WORD, "the kernel, such as image::flip or 'sum<int,64>'")          \
    X(COUNT, "-n", "COUNT", JOB_WORD, "default array length and thread count")                     \
    X(BLOCK, "--block", "X[,Y[,Z]]", JOB_WORD, "threads a block (default 256)")                    \
    X(GRID, "--grid", "X[,Y[,Z]]", JOB_WORD, "blocks (default: enough for -n)")                    \
    X(SHARED, "--shared", "BYTES", JOB_WORD, "dynamic shared memory, such as 4*block")             \
    X(DEFINE, "-D", "NAME[=VALUE]", JOB_WORD, "define a macro")                                    \
    X(INCLUDE, "-I", "FOLDER", JOB_WORD, "look for headers there")                                 \
    X(FAST_MATH, "--fast-math", NULL, JOB_WORD, "as nvcc's --use_fast_math")                       \
    X(COMPILE_OPTION, "--compile-option", "OPTION", FOR_JOBS, "pass an option to NVRTC")           \
    X(DEVICE, "--device", "DEVICE", JOB_WORD, "auto, cpu, cuda or cuda:N (default auto)")          \
    X(SEED, "--seed", "N", JOB_WORD, "for the random fills (default 0)")                           \
    X(TIMEOUT, "--timeout", "SECONDS", JOB_WORD, "for one launch (default 30)")                    \
    X(CACHE, "--cache", "cold|warm", JOB_WORD, "the cache before each sample (default cold)")      \
    X(SAMPLES, "--samples", "N", JOB_WORD, "default: as many as the interval needs")               \
    X(MAX_TIME, "--max-time", "SECONDS", JOB_WORD, "stop sampling after this (default 1)")         \
    X(CLOCKS, "--clocks", NULL, FOR_RUN | IN_RECIPES, "show every clock, warm and cold")           \
    X(BYTES, "--bytes", "EXPR", JOB_WORD, "bytes that a launch moves (default: an estimate)")      \
    X(FLOPS, "--flops", "EXPR", JOB_WORD, "floating-point operations in a launch")                 \
    X(REFERENCE, "--reference", "FUNCTION", JOB_WORD, "check against a host function of the file") \
    X(EXPECT, "--expect", "NAME=DATA", JOB_WORD, "check an output against a file or a list")       \
    X(RTOL, "--rtol", "X", JOB_WORD, "relative tolerance (default 1e-5 for float)")                \
    X(ATOL, "--atol", "X", JOB_WORD, "absolute tolerance (default: rtol times the RMS)")           \
    X(IGNORE, "--ignore", "NAME", JOB_WORD, "leave an output out of the check")                    \
    X(FOLD, "--fold", "NAME=sum|min|max", JOB_WORD, "reduce an output before the check")           \
    X(NO_CHECK, "--no-check", NULL, JOB_WORD, "skip the check")                                    \
    X(PRINT, "--print", "NAME", FOR_RUN | IN_RECIPES, "show an array after one launch")            \
    X(SAVE, "--save", "NAME=FILE.npy", FOR_RUN, "save an array after one launch")                  \
    X(REFRESH, "--refresh", NULL, FOR_DEVICES, "measure the ceilings again")                       \
    X(JSON, "--json", "FILE", FOR_ALL, "write the result as JSON; - is standard output")           \
    X(CSV, "--csv", "FILE", FOR_JOBS, "write the result as CSV; - is standard output")             \
    X(HELP, "--help", NULL, FOR_ALL, "show this help")

typedef enum option {
#define DECLARE_OPTION(identifier, ...) OPTION_##identifier,
    OPTIONS(DECLARE_OPTION)
#undef DECLARE_OPTION
    /* Not options, but kept alike: NAME=VALUE, and any other word. */
    OPTION_ARGUMENT,
    OPTION_OPERAND
} option;

typedef struct option_info {
    const char *spelling;
    const char *value_name;
    unsigned places;
    const char *help;
} option_info;

extern const option_info option_table[OPTION_ARGUMENT];

typedef struct setting {
    option which;
    char *value; /* "" for a switch */
    bool is_from_recipe;
} setting;

/* Zeroed is empty. A later setting overrides an earlier one. */
typedef LIST(setting) settings;

/* Appends the words, which end with NULL. `place` is a FOR_ value, or IN_RECIPES. */
ww_status settings_parse(settings *all, const char *const *words, unsigned place);
ww_status settings_add(settings *all, option which, const char *value, bool is_from_recipe);
void settings_free(settings *all);

/* The one in force, or NULL. */
const setting *settings_find(const settings *all, option which);
const char *settings_value(const settings *all, option which);

/* For settings of the form NAME or NAME=VALUE. */
const setting *settings_find_named(const settings *all, option which, const char *name);
/* Whether no later setting of the same option has the same name. */
bool settings_is_in_force(const settings *all, const setting *named);
/* What follows the `=`; "" if there is none. */
const char *setting_assigned(const setting *named);
/* Copies what precedes the `=`. */
void setting_name(const setting *named, char *name, size_t size);

/* Steps through those of one option. Start with NULL. */
const setting *settings_next(const settings *all, option which, const setting *previous);

/* Append words for the user to copy, each after a space and quoted if a shell needs that. */
void text_add_shell_word(text *command, const char *word);
void settings_write_typed(const settings *all, text *command);

/* Whether an integer parameter of this name takes -n. */
bool is_size_name(const char *name);

#endif
