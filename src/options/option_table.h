/* Every option: its spelling, its help, where it may stand, and the field that it fills. */
#pragma once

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

/* X(identifier, its field in command_request, that field's kind, spelling, name of its value or
 * NULL, where it may stand, help). request.h describes the kinds. */
#define OPTIONS(X)                                                                                 \
    X(KERNEL, launch.kernel, TEXT, "-k", "NAME", KERNEL_WORD,                                      \
      "the kernel, such as image::flip or 'sum<int,64>'")                                          \
    X(COUNT, launch.count, VALUE, "-n", "COUNT", JOB_WORD,                                         \
      "default array length and thread count")                                                     \
    X(BLOCK, launch.block, VALUE, "--block", "X[,Y[,Z]]", KERNEL_WORD,                             \
      "threads a block (default 256)")                                                             \
    X(GRID, launch.grid, VALUE, "--grid", "X[,Y[,Z]]", KERNEL_WORD,                                \
      "blocks (default: enough for -n)")                                                           \
    X(SHARED, launch.shared, VALUE, "--shared", "BYTES", KERNEL_WORD,                              \
      "dynamic shared memory, such as 4*block")                                                    \
    X(DEFINE, defines, NAMED, "-D", "NAME[=VALUE]", KERNEL_WORD | FOR_PROFILE, "define a macro")   \
    X(INCLUDE, include_folders, LIST, "-I", "FOLDER", KERNEL_WORD | FOR_PROFILE,                   \
      "look for headers there")                                                                    \
    X(FAST_MATH, fast_math, SWITCH, "--fast-math", NULL, KERNEL_WORD | FOR_PROFILE,                \
      "as nvcc's --use_fast_math")                                                                 \
    X(SOURCE, source_path, TEXT, "--source", "FILE.cu", FOR_JOBS | FOR_PROFILE | IN_ENTRIES,       \
      "the source of a captured kernel")                                                           \
    X(COMPILE_OPTION, compile_options, LIST, "--compile-option", "OPTION", FOR_JOBS | IN_ENTRIES,  \
      "pass an option to NVRTC")                                                                   \
    X(SET, sets, NAMED, "--set", "NAME=VALUE", FOR_JOBS | IN_ENTRIES,                              \
      "set any name that `tune` could try")                                                        \
    X(THEN, later_launches, LIST, "--then", "'KERNEL ARG...'", KERNEL_WORD,                        \
      "another launch on the same arrays")                                                         \
    X(ITERATIONS, iterations, VALUE, "--iterations", "N", KERNEL_WORD,                             \
      "repeat the launches, as one job")                                                           \
    X(SWAP, swaps, LIST, "--swap", "A,B", KERNEL_WORD, "swap two arrays between iterations")       \
    X(NO_MAIN, skips_main, SWITCH, "--no-main", NULL, KERNEL_WORD,                                 \
      "take the kernel alone, and do not run main()")                                              \
    X(DEVICE, device, TEXT, "--device", "DEVICE", JOB_WORD,                                        \
      "auto, cpu, cuda or cuda:N (default auto)")                                                  \
    X(SEED, seed, VALUE, "--seed", "N", JOB_WORD, "for the random fills (default 0)")              \
    X(TIMEOUT, timeout, VALUE, "--timeout", "SECONDS", JOB_WORD,                                   \
      "for one launch, and for main() (default 30)")                                               \
    X(CACHE, cache, VALUE, "--cache", "cold|warm", JOB_WORD,                                       \
      "the cache before each sample (default cold)")                                               \
    X(SAMPLES, samples, VALUE, "--samples", "N", JOB_WORD,                                         \
      "default: as many as the interval needs")                                                    \
    X(MAX_TIME, max_time, VALUE, "--max-time", "SECONDS", JOB_WORD,                                \
      "stop sampling after this (default 1)")                                                      \
    X(CLOCKS, shows_clocks, SWITCH, "--clocks", NULL, FOR_RUN | IN_RECIPES,                        \
      "show every clock, warm and cold")                                                           \
    X(BYTES, bytes, VALUE, "--bytes", "EXPR", JOB_WORD,                                            \
      "bytes that a launch moves (default: an estimate)")                                          \
    X(FLOPS, flops, VALUE, "--flops", "EXPR", JOB_WORD, "floating-point operations in a launch")   \
    X(REFERENCE, reference, TEXT, "--reference", "FUNCTION", JOB_WORD,                             \
      "check against a host function of the file")                                                 \
    X(EXPECT, expected, NAMED, "--expect", "NAME=DATA", JOB_WORD,                                  \
      "check an output against a file or a list")                                                  \
    X(RTOL, rtol, VALUE, "--rtol", "X", JOB_WORD, "relative tolerance (default 1e-5 for float)")   \
    X(ATOL, atol, VALUE, "--atol", "X", JOB_WORD,                                                  \
      "absolute tolerance (default: rtol times a typical size)")                                   \
    X(IGNORE, ignored, NAMED, "--ignore", "NAME", JOB_WORD, "leave an output out of the check")    \
    X(FOLD, folds, NAMED, "--fold", "NAME=sum|min|max", JOB_WORD,                                  \
      "reduce an output before the check")                                                         \
    X(NO_CHECK, skips_check, SWITCH, "--no-check", NULL, JOB_WORD, "skip the check")               \
    X(PRINT, printed, NAMED, "--print", "NAME", FOR_RUN | IN_RECIPES,                              \
      "show an array after one launch")                                                            \
    X(SAVE, saved, LIST, "--save", "NAME=FILE.npy", FOR_RUN, "save an array after one launch")     \
    X(BLOCK_CLOCKS, shows_block_clocks, SWITCH, "--block-clocks", NULL, FOR_RUN | IN_RECIPES,      \
      "show the cycles that blocks take")                                                          \
    X(SWEEP, swept, NAMED, "--sweep", "NAME=VALUES", FOR_RUN | FOR_COMPARE,                        \
      "repeat for 1,2,3 or 32..1024 (doubling)")                                                   \
    X(LIST, lists_kernels, SWITCH, "--list", NULL, FOR_RUN,                                        \
      "list the file's kernels and their signatures")                                              \
    X(COMPILE_ONLY, compiles_only, SWITCH, "--compile-only", NULL, FOR_RUN,                        \
      "build, and show registers and shared memory")                                               \
    X(ARCH, architecture, VALUE, "--arch", "sm_XX", FOR_RUN,                                       \
      "the GPU that --compile-only builds for")                                                    \
    X(PATCH, patch_path, TEXT, "--patch", "FILE", FOR_EXPLAIN,                                     \
      "write the fixes that keep the output as a diff")                                            \
    X(ALLOW_ROUNDING, allows_rounding, SWITCH, "--allow-rounding", NULL, FOR_EXPLAIN,              \
      "put the other fixes in the diff too")                                                       \
    X(TRY, tried, NAMED, "--try", "NAME=VALUES", FOR_TUNE | IN_RECIPES,                            \
      "a name to tune, and its values")                                                            \
    X(WHERE, conditions, LIST, "--where", "EXPR", FOR_TUNE | IN_RECIPES,                           \
      "only where this holds, as in 'A*B<=1024'")                                                  \
    X(BUDGET, budget, VALUE, "--budget", "SECONDS", FOR_TUNE | IN_RECIPES,                         \
      "for the search (default 60)")                                                               \
    X(RESULTS, results_folder, TEXT, "--results", "DIR", FOR_TUNE,                                 \
      "keep each trial there, and resume from it")                                                 \
    X(SHARD, shard, VALUE, "--shard", "I/N", FOR_TUNE,                                             \
      "take a share (with --results: the MPI or Slurm rank)")                                      \
    X(T4, t4_path, TEXT, "--t4", "FILE", FOR_TUNE, "write the trials in Kernel Tuner's T4 format") \
    X(FAIL_SLOWER, fail_slower, VALUE, "--fail-slower", "PERCENT%", FOR_COMPARE,                   \
      "exit 1 if an entry is this much slower")                                                    \
    X(REFRESH, refreshes, SWITCH, "--refresh", NULL, FOR_DEVICES, "measure the ceilings again")    \
    X(OUTPUT, profile_path, TEXT, "-o", "FILE", FOR_PROFILE, "save the profile, as SQLite")        \
    X(INPUT, saved_profiles, LIST, "-i", "SAVED...", FOR_PROFILE,                                  \
      "read and merge profiles of warpwatch or nvprof")                                            \
    X(FROM_START, from_start, VALUE, "--from-start", "on|off", FOR_PROFILE,                        \
      "off records only between the profiler start and stop calls")                                \
    X(EXPLAIN, explains, SWITCH, "--explain", NULL, FOR_PROFILE,                                   \
      "try fixes on the costliest kernels")                                                        \
    X(CAPTURE, captured_kernel, TEXT, "--capture", "KERNEL", FOR_PROFILE,                          \
      "save one launch of it, with its data")                                                      \
    X(TO, capture_folder, TEXT, "--to", "DIR", FOR_PROFILE, "the new folder for that capture")     \
    X(CAPTURE_LIMIT, capture_limit, VALUE, "--capture-limit", "BYTES", FOR_PROFILE,                \
      "the most memory of one launch to capture (default 1Gi)")                                    \
    X(FULL, shows_all, SWITCH, "--full", NULL, FOR_PROFILE, "show every row, and names in full")   \
    X(TRACE, trace_path, TEXT, "--trace", "FILE", FOR_PROFILE,                                     \
      "write a Chrome trace, for ui.perfetto.dev")                                                 \
    X(JSON, json_path, TEXT, "--json", "FILE", FOR_ALL,                                            \
      "write the result as JSON; - is standard output")                                            \
    X(CSV, csv_path, TEXT, "--csv", "FILE", FOR_JOBS | FOR_PROFILE,                                \
      "write the result as CSV; - is standard output")                                             \
    X(HTML, html_path, TEXT, "--html", "FILE", FOR_JOBS | FOR_PROFILE,                             \
      "draw the result as one web page; - is standard output")                                     \
    X(HELP, shows_help, SWITCH, "--help", NULL, FOR_ALL, "show this help")

typedef enum option {
#define DECLARE_OPTION(identifier, ...) OPTION_##identifier,
    OPTIONS(DECLARE_OPTION)
#undef DECLARE_OPTION
    /* Not options, but kept alike: NAME=VALUE, and any other word. */
    OPTION_ARGUMENT,
    OPTION_OPERAND,
    OPTION_PROGRAM_WORD, /* after `--`, for main() */
    /* No word at all: a program gave the whole launch, so no recipe applies. */
    OPTION_WHOLE_LAUNCH,
    OPTION_TOTAL
} option;

typedef struct option_info {
    const char *spelling;
    const char *value_name;
    unsigned places;
    const char *help;
} option_info;

extern const option_info option_table[OPTION_ARGUMENT];
