/* Choosing launches to capture, while it is not yet known which kernels will cost the most.
 *
 * A kernel may be launched only once, so its first launch is captured. That may be a mere warm-up,
 * so its 2nd, 16th, 128th... are too, and replace it if they take longer. Only the captures of the
 * costliest kernels so far are kept, and a kernel whose launches add up earns its place later. */
#include "profile/agent/capture.h"

#include "profile/agent/modules.h"
#include "profile/agent/snapshot.h"
#include "profile/agent/spool.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_TALLIES = 1 << 13, NOISE_NS = 20000 };

/* After this much capturing, a launch is only timed until it has earned a place. */
static const int64_t eager_budget_ns = 10000000000;
static const double clearly_longer = 1.5;
static const double wanted_weight = 1e9;

/* The launches of one kernel whose numbers of threads are alike. */
typedef struct tally {
    uint64_t key; /* 0 for a free place */
    uint64_t launches;
    uint64_t next_attempt;
    double duration_ns; /* of the longest launch that was timed */
    bool is_wanted;
    bool is_kept;
    bool has_obstacle;
} tally;

typedef struct attempt {
    tally *counted;
    CUstream stream;
    CUmodule module;
    char *before; /* NULL if the launch is only timed */
    spooled_launch captured;
} attempt;

/* It guards what follows, and is held from the start of a captured launch to its end. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX];
static const char *wanted_name; /* NULL if no kernel is asked for */
static char wanted_part[SYMBOL_BYTES];
static tally tallies[MOST_TALLIES];
static size_t tally_count;
static tally *kept[MOST_KEPT];
static int64_t spent_ns;
static int recording_graphs;
static bool has_stalled;
static attempt current;

static _Thread_local bool is_capturing;
static _Thread_local bool is_working;

ww_status capture_start(const char *spool_folder)
{
    WW_TRY(snapshot_start());
    FORMAT(folder, "%s/" CAPTURES_FOLDER, spool_folder);
    mkdir(folder, S_IRWXU);
    modules_start(folder);
    const char *wanted = getenv(WANTED_KERNEL_VARIABLE);
    if (!wanted || !(agent.flags & AGENT_CAPTURES_WANTED))
        return WW_OK;
    wanted_name = strdup(wanted);
    /* In a mangled symbol, a name follows its length. */
    if (*wanted && !string_starts(wanted, "_Z"))
        FORMAT(wanted_part, "%zu%s", strlen(wanted), wanted);
    else
        FORMAT(wanted_part, "%s", wanted);
    return WW_OK;
}

static bool is_asked_for(const char *symbol)
{
    return wanted_name && (string_equal(symbol, wanted_name) || strstr(symbol, wanted_part));
}

bool capture_is_working(void)
{
    return is_working;
}

/* Waiting for any stream, or copying, would break a graph that is being recorded. */
static void count_graphs(int change)
{
    pthread_mutex_lock(&lock);
    recording_graphs += change;
    pthread_mutex_unlock(&lock);
}

void capture_on_graph_begin(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER)
        count_graphs(1);
    else if (*(const CUresult *)call->functionReturnValue != CUDA_SUCCESS)
        count_graphs(-1);
}

void capture_on_graph_end(const CUpti_CallbackData *call)
{
    if (call->callbackSite != CUPTI_API_EXIT)
        return;
    CUresult result = *(const CUresult *)call->functionReturnValue;
    if (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
        result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
        count_graphs(-1);
}

/* NULL once the table is full. */
static tally *find_tally(const char *symbol, const launch_shape *shape)
{
    uint64_t threads = shape_blocks(shape) * shape_block_threads(shape);
    uint64_t size_class = (uint64_t)__builtin_clzll(threads | 1) / 2;
    uint64_t key = XXH3_64bits_withSeed(symbol, strlen(symbol), size_class) | 1;
    size_t place = key / 2 % MOST_TALLIES;
    while (tallies[place].key != 0 && tallies[place].key != key)
        place = (place + 1) % MOST_TALLIES;
    if (tallies[place].key == key)
        return &tallies[place];
    if (tally_count == MOST_TALLIES / 2)
        return NULL;
    tally_count++;
    tallies[place] = (tally){.key = key, .is_wanted = is_asked_for(symbol)};
    return &tallies[place];
}

static double cost_of(const tally *counted)
{
    if (!counted)
        return -1;
    return (counted->duration_ns + 1) * (double)counted->launches *
           (counted->is_wanted ? wanted_weight : 1);
}

static tally **cheapest_kept(void)
{
    tally **cheapest = kept;
    for (tally **each = kept; each < kept + MOST_KEPT; each++)
        cheapest = cost_of(*each) < cost_of(*cheapest) ? each : cheapest;
    return cheapest;
}

static bool has_earned_place(const tally *counted)
{
    return !counted->is_kept && !counted->has_obstacle &&
           cost_of(counted) > 2 * cost_of(*cheapest_kept());
}

static void folder_of(const tally *counted, char path[PATH_MAX])
{
    string_format(path, PATH_MAX, "%s/" LAUNCH_FOLDER, folder, getpid(),
                  (size_t)(counted - tallies));
}

static void discard(tally *counted)
{
    char path[PATH_MAX];
    folder_of(counted, path);
    file_remove_tree(path);
    for (tally **each = kept; each < kept + MOST_KEPT; each++)
        *each = *each == counted ? NULL : *each;
    counted->is_kept = false;
}

static ww_status write_part(const char *name, const void *data, size_t size_bytes)
{
    char path[PATH_MAX];
    folder_of(current.counted, path);
    mkdir(path, S_IRWXU);
    string_format(path + strlen(path), PATH_MAX - strlen(path), "/%s", name);
    return file_write(path, &(byte_span){data, size_bytes}, 1);
}

static ww_status write_launch(void)
{
    current.captured.duration_ns = current.counted->duration_ns;
    current.captured.cost_ns = current.counted->duration_ns * (double)current.counted->launches;
    return write_part(LAUNCH_FILE, &current.captured, sizeof current.captured);
}

static ww_status write_memory(const char *before, const char *after)
{
    const captured_launch *launch = &current.captured.launch;
    for (size_t i = 0, at = 0; i < launch->allocation_count; i++) {
        size_t size_bytes = launch->allocations[i].size_bytes;
        char name[64];
        FORMAT(name, BEFORE_FILE, i);
        WW_TRY(write_part(name, before + at, size_bytes));
        FORMAT(name, AFTER_FILE, i);
        if (memcmp(before + at, after + at, size_bytes) != 0)
            WW_TRY(write_part(name, after + at, size_bytes));
        at += size_bytes;
    }
    return WW_OK;
}

static ww_status keep(void)
{
    char *after = NULL;
    ww_status status = snapshot_copy(&current.captured.launch, &after);
    if (status == WW_OK) {
        discard(current.counted);
        modules_identify(current.module, &current.captured);
        status = write_memory(current.before, after);
    }
    free(after);
    WW_TRY(status);
    WW_TRY(write_launch());
    tally **place = cheapest_kept();
    if (*place)
        discard(*place);
    *place = current.counted;
    current.counted->is_kept = true;
    return WW_OK;
}

/* An earlier launch that was captured stays, since it may stand for this one. */
static void note_obstacle(void)
{
    current.counted->has_obstacle = true;
    FORMAT(current.captured.obstacle, "%s", ww_last_error());
    if (!current.counted->is_kept)
        discard(current.counted);
    write_part(OBSTACLE_FILE, &current.captured, sizeof current.captured);
}

static ww_status begin(const CUpti_CallbackData *call, const launch_call *asked, tally *counted)
{
    current = (attempt){.counted = counted, .stream = asked->stream};
    current.captured.process = getpid();
    current.captured.launch.shape = asked->shape;
    if (!FORMAT(current.captured.launch.symbol, "%s", call->symbolName))
        return FAIL(WW_ERROR_UNSUPPORTED, "its name is longer than %d bytes", SYMBOL_BYTES - 1);
    WW_TRY(snapshot_describe(asked, &current.captured, &current.module));
    WW_TRY(snapshot_wait(asked->stream));
    bool is_eager = spent_ns < eager_budget_ns && (agent.flags & AGENT_CAPTURES_COSTLIEST);
    if (!is_eager && !counted->is_wanted && !has_earned_place(counted))
        return WW_OK;
    return snapshot_copy(&current.captured.launch, &current.before);
}

/* Timed from the call's return, since a first launch also loads the kernel. */
static ww_status end(const CUpti_CallbackData *call)
{
    if (*(const CUresult *)call->functionReturnValue != CUDA_SUCCESS)
        return FAIL(WW_ERROR_ARGUMENT, "its launch failed");
    int64_t start_ns = agent_time_ns();
    WW_TRY(snapshot_wait(current.stream));
    double duration_ns = (double)(agent_time_ns() - start_ns);
    tally *counted = current.counted;
    bool is_longer = duration_ns > clearly_longer * counted->duration_ns + NOISE_NS;
    if (is_longer || !counted->is_kept)
        counted->duration_ns = duration_ns;
    bool is_worth_keeping =
        counted->is_kept ? is_longer : cost_of(counted) > cost_of(*cheapest_kept());
    return current.before && is_worth_keeping ? keep() : WW_OK;
}

static void finish_step(int64_t start_ns, ww_status status, bool is_last)
{
    if (status != WW_OK)
        note_obstacle();
    /* The stream may be waiting for this very thread, and then every attempt would stall it. */
    if (status == WW_ERROR_TIMEOUT) {
        has_stalled = true;
        spool_note(false, "capturing stopped at a launch because %s", ww_last_error());
    }
    int64_t end_ns = agent_time_ns();
    spent_ns += end_ns - start_ns;
    spool_put_span(SPAN_PROFILER, start_ns, end_ns);
    SPOOL_PUT(RECORD_OWN_WORK, NULL, start_ns, end_ns, (uint32_t)pthread_self());
    is_working = false;
    is_capturing = status == WW_OK && !is_last;
    if (is_capturing)
        return;
    free(current.before);
    pthread_mutex_unlock(&lock);
}

/* While one thread captures, the others' launches go by uncounted, and are never held up. */
static void before_launch(const CUpti_CallbackData *call)
{
    launch_call asked = snapshot_read_call(call);
    if (!asked.function || !call->symbolName || pthread_mutex_trylock(&lock) != 0)
        return;
    bool may_wait = recording_graphs <= 0 && !has_stalled;
    tally *counted = may_wait ? find_tally(call->symbolName, &asked.shape) : NULL;
    bool is_sought = counted && (counted->is_wanted || (agent.flags & AGENT_CAPTURES_COSTLIEST));
    if (!is_sought || (++counted->launches < counted->next_attempt && !has_earned_place(counted))) {
        pthread_mutex_unlock(&lock);
        return;
    }
    counted->next_attempt = counted->launches == 1 ? 2 : 8 * counted->launches;
    int64_t start_ns = agent_time_ns();
    is_working = true;
    finish_step(start_ns, begin(call, &asked, counted), false);
}

void capture_on_launch(const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_ENTER && folder[0] && !is_capturing && !agent_is_paused) {
        before_launch(call);
    } else if (call->callbackSite == CUPTI_API_EXIT && is_capturing) {
        int64_t start_ns = agent_time_ns();
        is_working = true;
        finish_step(start_ns, end(call), true);
    }
}
