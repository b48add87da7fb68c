/* What the user typed, and what the file's recipe adds: words, not yet values. */
#ifndef OPTIONS_SETTINGS_H
#define OPTIONS_SETTINGS_H

#include "base/element.h"
#include "base/list.h"
#include "base/text.h"

/* Which commands take an option, and whether a recipe or an entry of `compare` may hold it. */
enum {
    FOR_RUN = 1,
    FOR_DEVICES = 2,
    FOR_EXPLAIN = 4,
    FOR_TUNE = 8,
    FOR_COMPARE = 16,
    FOR_PROFILE = 32,
    FOR_CHECK = 64,
    FOR_JOBS = FOR_RUN | FOR_CHECK | FOR_EXPLAIN | FOR_TUNE | FOR_COMPARE,
    FOR_ALL = FOR_JOBS | FOR_DEVICES | FOR_PROFILE,
    IN_RECIPES = 1 << 15,
    IN_ENTRIES = 1 << 14,
    JOB_WORD = FOR_JOBS | IN_RECIPES,
    KERNEL_WORD = JOB_WORD | IN_ENTRIES
};

/* X(identifier, spelling, name of its value or NULL, where it may stand, help) */
#define OPTIONS(X)                                                                                 \
    X(KERNEL, "-k", "NAME", KERNEL_WORD, "the kernel, such as image::flip or 'sum<int,64>'")       \
    X(COUNT, "-n", "COUNT", JOB_WORD, "default array length and thread count")                     \
    X(BLOCK, "--block", "X[,Y[,Z]]", KERNEL_WORD, "threads a block (default 256)")                 \
    X(GRID, "--grid", "X[,Y[,Z]]", KERNEL_WORD, "blocks (default: enough for -n)")                 \
    X(SHARED, "--shared", "BYTES", KERNEL_WORD, "dynamic shared memory, such as 4*block")          \
    X(DEFINE, "-D", "NAME[=VALUE]", KERNEL_WORD | FOR_PROFILE, "define a macro")                   \
    X(INCLUDE, "-I", "FOLDER", KERNEL_WORD | FOR_PROFILE, "look for headers there")                \
    X(FAST_MATH, "--fast-math", NULL, KERNEL_WORD | FOR_PROFILE, "as nvcc's --use_fast_math")      \
    X(SOURCE, "--source", "FILE.cu", FOR_JOBS | FOR_PROFILE | IN_ENTRIES,                          \
      "the source of a captured kernel")                                                           \
    X(COMPILE_OPTION, "--compile-option", "OPTION", FOR_JOBS | IN_ENTRIES,                         \
      "pass an option to NVRTC")                                                                   \
    X(SET, "--set", "NAME=VALUE", FOR_JOBS | IN_ENTRIES, "set any name that `tune` could try")     \
    X(THEN, "--then", "'KERNEL ARG...'", KERNEL_WORD, "another launch on the same arrays")         \
    X(ITERATIONS, "--iterations", "N", KERNEL_WORD, "repeat the launches, as one job")             \
    X(SWAP, "--swap", "A,B", KERNEL_WORD, "swap two arrays between iterations")                    \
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
    X(BLOCK_CLOCKS, "--block-clocks", NULL, FOR_RUN | IN_RECIPES,                                  \
      "show the cycles that blocks take")                                                          \
    X(SWEEP, "--sweep", "NAME=VALUES", FOR_RUN | FOR_COMPARE,                                      \
      "repeat for 1,2,3 or 32..1024 (doubling)")                                                   \
    X(LIST, "--list", NULL, FOR_RUN, "list the file's kernels and their signatures")               \
    X(COMPILE_ONLY, "--compile-only", NULL, FOR_RUN,                                               \
      "build, and show registers and shared memory")                                               \
    X(ARCH, "--arch", "sm_XX", FOR_RUN, "the GPU that --compile-only builds for")                  \
    X(PATCH, "--patch", "FILE", FOR_EXPLAIN, "write the fixes that keep the output as a diff")     \
    X(ALLOW_ROUNDING, "--allow-rounding", NULL, FOR_EXPLAIN,                                       \
      "put the other fixes in the diff too")                                                       \
    X(TRY, "--try", "NAME=VALUES", FOR_TUNE | IN_RECIPES, "a name to tune, and its values")        \
    X(WHERE, "--where", "EXPR", FOR_TUNE | IN_RECIPES, "only where this holds, as in 'A*B<=1024'") \
    X(BUDGET, "--budget", "SECONDS", FOR_TUNE | IN_RECIPES, "for the search (default 60)")         \
    X(RESULTS, "--results", "DIR", FOR_TUNE, "keep each trial there, and resume from it")          \
    X(SHARD, "--shard", "I/N", FOR_TUNE, "take a share (with --results: the MPI or Slurm rank)")   \
    X(T4, "--t4", "FILE", FOR_TUNE, "write the trials in Kernel Tuner's T4 format")                \
    X(FAIL_SLOWER, "--fail-slower", "PERCENT%", FOR_COMPARE,                                       \
      "exit 1 if an entry is this much slower")                                                    \
    X(REFRESH, "--refresh", NULL, FOR_DEVICES, "measure the ceilings again")                       \
    X(OUTPUT, "-o", "FILE", FOR_PROFILE, "save the profile, as SQLite")                            \
    X(INPUT, "-i", "SAVED...", FOR_PROFILE, "read and merge profiles of warpwatch or nvprof")      \
    X(FROM_START, "--from-start", "on|off", FOR_PROFILE,                                           \
      "off records only between the profiler start and stop calls")                                \
    X(EXPLAIN, "--explain", NULL, FOR_PROFILE, "try fixes on the costliest kernels")               \
    X(CAPTURE, "--capture", "KERNEL", FOR_PROFILE, "save one launch of it, with its data")         \
    X(TO, "--to", "DIR", FOR_PROFILE, "the new folder for that capture")                           \
    X(CAPTURE_LIMIT, "--capture-limit", "BYTES", FOR_PROFILE,                                      \
      "the most memory of one launch to capture (default 1Gi)")                                    \
    X(FULL, "--full", NULL, FOR_PROFILE, "show every row, and names in full")                      \
    X(TRACE, "--trace", "FILE", FOR_PROFILE, "write a Chrome trace, for ui.perfetto.dev")          \
    X(JSON, "--json", "FILE", FOR_ALL, "write the result as JSON; - is standard output")           \
    X(CSV, "--csv", "FILE", FOR_JOBS | FOR_PROFILE,                                                \
      "write the result as CSV; - is standard output")                                             \
    X(HTML, "--html", "FILE", FOR_JOBS | FOR_PROFILE,                                              \
      "draw the result as one web page; - is standard output")                                     \
    X(HELP, "--help", NULL, FOR_ALL, "show this help")

typedef enum option {
#define DECLARE_OPTION(identifier, ...) OPTION_##identifier,
    OPTIONS(DECLARE_OPTION)
#undef DECLARE_OPTION
    /* Not options, but kept alike: NAME=VALUE, and any other word. */
    OPTION_ARGUMENT,
    OPTION_OPERAND,
    /* No word at all: a program gave the whole launch, so no recipe applies. */
    OPTION_WHOLE_LAUNCH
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
    array_view held; /* borrowed; unless its data is NULL, what the value stands for */
} setting;

/* The value that is shown for a held array or struct. */
#define HELD_WORDS "from memory"

static inline bool setting_is_held(const setting *asked)
{
    return asked && asked->held.data;
}

/* Zeroed is empty. A later setting overrides an earlier one. */
typedef LIST(setting) settings;

/* Appends the words, which end with NULL. `place` is a FOR_ or an IN_ value. */
ww_status settings_parse(settings *all, const char *const *words, unsigned place);
ww_status settings_add(settings *all, option which, const char *value, bool is_from_recipe);
ww_status settings_add_format(settings *all, option which, const char *format, ...) PRINTF_LIKE(3);
ww_status settings_extend(settings *all, const settings *more);
void settings_free(settings *all);

/* Whether it says what to run, and so would mean the same to `run`. */
bool setting_is_of_job(const setting *asked);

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
void setting_write(const setting *written, text *command);
void settings_write_typed(const settings *all, text *command);

#endif
