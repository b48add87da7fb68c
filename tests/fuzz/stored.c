/* Fuzz targets for the files that warpwatch stores and reads again. They work in a scratch folder,
 * where the input takes the place of one file. Most run the whole command, with all its views. */
#include "cli/cmd_nvprof.h"
#include "cli/commands.h"
#include "cli/execute.h"
#include "fuzz.h"
#include "job/import/capture.h"
#include "profile/analyse/summary.h"
#include "profile/store/spools.h"

#include <string.h>
#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define VIEWS "--json", "-", "--csv", "view.csv", "--html", "view.html"

static char scratch[PATH_MAX];

static void remove_scratch(void)
{
    file_remove_tree(scratch);
}

static void put_file(const char *path, byte_span contents)
{
    if (!scratch[0]) {
        MUST_HOLD(file_make_scratch(scratch) == WW_OK && chdir(scratch) == 0);
        atexit(remove_scratch);
    }
    MUST_HOLD(file_make_parents(path) && file_write(path, &contents, 1) == WW_OK);
}

static void put_fixture(const char *folder, const char *name)
{
    char path[PATH_MAX];
    FORMAT(path, FIXTURES "/%s/%s", folder, name);
    text contents = {0};
    MUST_HOLD(file_read(path, 1 << 20, &contents) == WW_OK);
    put_file(name, text_span(&contents));
    text_free(&contents);
}

static void execute(const char *name, const char *const *words)
{
    int exit_status = command_execute(command_named(name), words);
    MUST_HOLD(exit_status >= 0 && exit_status <= 2);
    unlink("view.csv");
    unlink("view.html");
}

static void check_pointers(const capture *loaded)
{
    for (size_t i = 0; i < loaded->launch.pointer_count; i++) {
        const captured_pointer *each = &loaded->launch.pointers[i];
        MUST_HOLD(each->offset_bytes + capture_array_bytes(loaded, each) <=
                  loaded->before[each->allocation].size);
    }
}

void fuzz_capture(byte_span input)
{
    if (!scratch[0]) {
        put_fixture("capture-1", "allocation-0.before");
        put_fixture("capture-1", "allocation-0.after");
        put_fixture("capture-1", CAPTURE_CUBIN);
    }
    put_file(CAPTURE_MANIFEST, input);
    capture *loaded = NULL;
    if (succeeded(capture_load(".", &loaded)))
        check_pointers(loaded);
    capture_release(loaded);
}

void fuzz_saved_result(byte_span input)
{
    if (!scratch[0])
        put_fixture(".", "run-1.json");
    put_file("fuzz.json", input);
    execute("compare", WORDS("fuzz.json", "run-1.json"));
    execute("compare", WORDS("run-1.json", "fuzz.json", VIEWS));
}

void fuzz_tuning_folder(byte_span input)
{
    static const char *const names[] = {
        "36efc14ceb641382/search.json", "36efc14ceb641382/a88f6e3696e4a0fd.json",
        "36efc14ceb641382/bugs.json", "36efc14ceb641382/cfd05b96a7ad86a4.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put_fixture("tuning-1-bugs", names[i]);
    size_t replaced = strstr(input.data, "\"space\"")    ? 0
                      : strstr(input.data, "\"config\"") ? 1
                                                         : 2;
    put_file(names[replaced], input);
    execute("tune", WORDS("--results", "."));
    execute("tune", WORDS("--results", ".", VIEWS, "--t4", "view.t4.json"));
    unlink("view.t4.json");
}

/* Ours or nvprof's. */
void fuzz_saved_profile(byte_span input)
{
    put_file("fuzz.db", input);
    execute("profile", WORDS("-i", "fuzz.db", "--trace", "/dev/null", "--html", "view.html"));
    nvprof_execute(WORDS("-i", "fuzz.db"));
    nvprof_execute(WORDS("-i", "fuzz.db", "--print-gpu-trace", "--print-api-trace"));
}

static ww_status summarise_spool(store *profile, void *result)
{
    recording run = {.arguments = WORDS("program"),
                     .folder = ".",
                     .start_ns = 1700000000000000000,
                     .wall_ns = 1000000000};
    bool has_timed_out = false;
    WW_TRY(spools_load(profile, &run, &has_timed_out));
    finding_list findings = {0};
    ww_status status = summary_make(profile, result, &findings);
    findings_free(&findings);
    return status;
}

/* The profiled program can damage what the agent writes. */
void fuzz_spool(byte_span input)
{
    put_file("1-spool", input);
    json_t *result = json_object();
    store *profile;
    succeeded(store_fill(summarise_spool, result, &profile));
    store_close(profile);
    json_decref(result);
}
