/* nvprof's command line. */
#include "profile/nvprof/options.h"

#include "base/file.h"
#include "profile/record/name_pattern.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MORE_INFORMATION "\n" NVPROF_GENERAL "Use \"nvprof --help\" to get more information."
#define REFUSE(...)                                                                                \
    (set_error(__VA_ARGS__), FAIL(NVPROF_BAD_OPTION, "%s" MORE_INFORMATION, ww_last_error()))

#define SWITCH(bits) NULL, bits, 0
#define VALUE(pattern, field) pattern, 0, offsetof(nvprof_options, field)
#define IGNORED(pattern) pattern, 0, 0

/* Spellings and values are patterns, as a shell has them. */
static const struct {
    const char *spellings;
    const char *values; /* NULL for a switch */
    unsigned switches;
    size_t field; /* 0 if the value changes nothing here */
} known[] = {
    {"@(-s|--print-summary)", SWITCH(NVPROF_GPU_SUMMARY | NVPROF_API_SUMMARY)},
    {"--print-gpu-summary", SWITCH(NVPROF_GPU_SUMMARY)},
    {"--print-api-summary", SWITCH(NVPROF_API_SUMMARY)},
    {"--print-summary-per-gpu", SWITCH(NVPROF_PER_GPU)},
    {"--print-gpu-trace", SWITCH(NVPROF_GPU_TRACE)},
    {"--print-api-trace", SWITCH(NVPROF_API_TRACE)},
    {"--csv", SWITCH(NVPROF_CSV)},
    {"--quiet", SWITCH(NVPROF_QUIET)},
    {"@(-f|--force-overwrite)", SWITCH(NVPROF_OVERWRITE)},
    {"--profile-child-processes", SWITCH(NVPROF_CHILDREN)},
    {"@(-h|--help)", SWITCH(NVPROF_HELP)},
    {"@(-V|--version)", SWITCH(NVPROF_VERSION)},
    {"@(-u|--normalized-time-unit)", VALUE("@(s|ms|us|ns|col|auto)", unit)},
    {"--demangling", VALUE("@(on|off)", demangling)},
    {"--log-file", VALUE("?*", log_file)},
    {"@(-o|--export-profile|--output-profile)", VALUE("?*", export_file)},
    {"@(-i|--import-profile)", VALUE("?*", import_file)},
    {"--process-name", VALUE("*", process_name)},
    {"--context-name", VALUE("*", context_name)},
    {"--stream-name", VALUE("*", stream_name)},
    {"--profile-from-start", VALUE("@(on|off)", from_start)},
    {"--profile-api-trace", VALUE("@(none|runtime|driver|all)", api_trace)},
    {"--trace", VALUE("@(gpu|api)*(,@(gpu|api))", trace)},
    {"--concurrent-kernels", VALUE("@(on|off)", concurrent_kernels)},
    {"@(-t|--timeout)", VALUE("+([0-9])", timeout)},
    {"--unified-memory-profiling", IGNORED("@(per-process-device|off)")},
    {"--@(device-?(cdp-)buffer-size|profiling-semaphore-pool-size)", IGNORED("+([0-9])")},
    {"--@(devices|kernels)", IGNORED("*")},
    {"--@(openacc-profiling|kernel-latency-timestamps)", IGNORED("@(on|off)")},
};

static const char counter_options[] =
    "@(-[mea]|--@(?(query-)@(metrics|events)|analysis-metrics|source-level-analysis|aggregate-mode|"
    "event-collection-mode|replay-mode|continuous-sampling-interval|pc-sampling-period|"
    "skip-kernel-replay-save-restore))";

/* What `off` asks for is the case already. */
static const char lacking_options[] =
    "--@(profile-all-processes|annotate-mpi|cpu-profiling*|cpu-thread-tracing|dependency-analysis|"
    "system-profiling|track-memory-allocations|openmp-profiling|openacc-summary-mode|"
    "print-@(dependency-analysis-trace|open@(acc|mp)-*|*-topology))";

static bool matches(const char *pattern, const char *word)
{
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static bool is_value(const char *value, const char *wanted)
{
    return value && string_equal(value, wanted);
}

static nvprof_exit parse_option(const char *const **cursor, nvprof_options *options)
{
    const char *word = **cursor;
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!matches(known[i].spellings, word))
            continue;
        options->switches |= known[i].switches;
        if (!known[i].values)
            return NVPROF_OK;
        const char *value = *++*cursor;
        if (!value)
            return FAIL(NVPROF_MISSING_VALUE,
                        "Missing argument for option : %s\n" NVPROF_GENERAL
                        "Error: missing command-line arguments.",
                        word);
        if (!matches(known[i].values, value))
            return REFUSE("Encountered invalid option : %s", value);
        if (known[i].field)
            memcpy((char *)options + known[i].field, &value, sizeof value);
        return NVPROF_OK;
    }
    if (matches(counter_options, word))
        return FAIL(NVPROF_BAD_OPTION,
                    "%s needs hardware counters, which warpwatch does not read.\n" NVPROF_GENERAL
                    "Use NVIDIA Nsight Compute (ncu) for events and metrics.",
                    word);
    if (!matches(lacking_options, word))
        return REFUSE("Encountered invalid option : %s", word);
    if (!is_value(*++*cursor, "off"))
        return REFUSE("warpwatch has no equivalent of %s.", word);
    return NVPROF_OK;
}

static nvprof_exit check_pattern(const char *pattern, char letter)
{
    text name = {0};
    ww_status status = pattern ? name_pattern_expand(pattern, 0, letter, 0, &name) : WW_OK;
    text_free(&name);
    if (status == WW_ERROR_ARGUMENT)
        return REFUSE("Encountered invalid option : %s", pattern);
    if (status != WW_OK)
        return FAIL(NVPROF_INTERNAL_ERROR, "%s\n" NVPROF_GENERAL "Error: internal error.",
                    ww_last_error());
    return NVPROF_OK;
}

static nvprof_exit check_patterns(const nvprof_options *options)
{
    const struct {
        const char *pattern;
        char letter;
        const char *what; /* of a file */
        const char *option;
    } names[] = {{options->export_file, 0, "output", "--export-profile"},
                 {options->log_file, 0, "log", "--log-file"},
                 {options->process_name, 0, NULL, NULL},
                 {options->context_name, 'i', NULL, NULL},
                 {options->stream_name, 'i', NULL, NULL}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        nvprof_exit status = check_pattern(names[i].pattern, names[i].letter);
        if (status != NVPROF_OK)
            return status;
        if ((options->switches & NVPROF_CHILDREN) && names[i].what && names[i].pattern &&
            !strstr(names[i].pattern, "%p"))
            return REFUSE("You are profiling multiple processes. Add \"%%p\" to the %s file name\n"
                          "to make it unique for each process. See the \"%s\" option.",
                          names[i].what, names[i].option);
    }
    return NVPROF_OK;
}

static nvprof_exit check_combination(const nvprof_options *options)
{
    if ((options->switches & NVPROF_SUMMARIES) && (options->switches & NVPROF_TRACES))
        return REFUSE("Use either the print summary options or the print trace options.");
    if (options->import_file && options->arguments[0])
        return REFUSE("Cannot run an application and import a profile at the same time.");
    if (options->import_file && options->export_file)
        return REFUSE("Can't export profile while importing a profile.");
    const char *profile = options->import_file ? options->import_file : options->export_file;
    if (profile && options->log_file && file_is_same(profile, options->log_file))
        return REFUSE("The log would overwrite the profile %s.", profile);
    if (!options->import_file && !options->arguments[0])
        return FAIL(NVPROF_NO_APPLICATION, "no application specified.");
    return check_patterns(options);
}

nvprof_exit nvprof_parse(const char *const *words, nvprof_options *options)
{
    *options = (nvprof_options){0};
    for (; *words && **words == '-' && !string_equal(*words, "--"); words++) {
        nvprof_exit status = parse_option(&words, options);
        if (status != NVPROF_OK)
            return status;
    }
    options->arguments = words + is_value(*words, "--");
    if (options->switches & (NVPROF_HELP | NVPROF_VERSION))
        return NVPROF_OK;
    if (!(options->switches & (NVPROF_SUMMARIES | NVPROF_TRACES)) && !options->export_file)
        options->switches |= NVPROF_GPU_SUMMARY | NVPROF_API_SUMMARY;
    return check_combination(options);
}

agent_settings nvprof_agent_settings(const nvprof_options *options)
{
    int64_t flags = AGENT_TRACES_ALL | AGENT_OBEYS_STOP;
    bool has_no_api =
        is_value(options->api_trace, "none") || (options->trace && !strstr(options->trace, "api"));
    if (has_no_api || is_value(options->api_trace, "driver"))
        flags &= ~AGENT_TRACES_RUNTIME;
    if (has_no_api || is_value(options->api_trace, "runtime"))
        flags &= ~AGENT_TRACES_DRIVER;
    if (options->trace && !strstr(options->trace, "gpu"))
        flags &= ~AGENT_TRACES_GPU;
    if (is_value(options->from_start, "off"))
        flags |= AGENT_STARTS_PAUSED;
    if (is_value(options->concurrent_kernels, "off"))
        flags |= AGENT_SERIALISES_KERNELS;
    if (!options->log_file && !(options->switches & NVPROF_QUIET))
        flags |= AGENT_ANNOUNCES;
    return (agent_settings){flags, .timeout_s =
                                       options->timeout ? strtoll(options->timeout, NULL, 10) : 0};
}

void nvprof_show_help(void)
{
    fputs("Usage: nvprof [options] [application] [application-arguments]\n"
          "\n"
          "warpwatch with nvprof's tracing options, tables and exit codes. A link named nvprof\n"
          "does the same. `warpwatch profile` says more about the same program.\n"
          "\n"
          "Options:\n"
          "  -s, --print-summary          GPU activities and API calls (the default)\n"
          "  --print-gpu-summary, --print-api-summary, --print-summary-per-gpu\n"
          "  --print-gpu-trace, --print-api-trace     a row for each event\n"
          "  --csv                        tables as CSV\n"
          "  -u s|ms|us|ns|col|auto       the unit of time\n"
          "  --demangling on|off, --quiet\n"
          "  --log-file FILE              write there; %p, %h, %q{NAME} and %% are filled in\n"
          "  -o FILE, -f, -i FILE         save a profile, overwrite one, read one\n"
          "  --profile-from-start on|off  off waits for cudaProfilerStart\n"
          "  --profile-child-processes    follow the application's children\n"
          "  --profile-api-trace none|runtime|driver|all, --trace gpu,api     what to record\n"
          "  --concurrent-kernels on|off  off runs one kernel at a time\n"
          "  -t SECONDS                   stop the application this long after CUDA starts\n"
          "  --process-name, --context-name, --stream-name NAME\n"
          "Events and metrics need hardware counters: use NVIDIA Nsight Compute (ncu).\n"
          "\n"
          "Examples:\n"
          "  warpwatch nvprof ./app\n"
          "  warpwatch nvprof --csv --print-gpu-trace --log-file trace.csv ./app\n",
          stdout);
}
