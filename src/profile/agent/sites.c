/* Recording call sites. Describing one is slow, so each thread remembers those that it has met. */
#include "profile/agent/sites.h"

#include "base/list.h"
#include "profile/agent/native_frames.h"
#include "profile/agent/python_frames.h"
#include "profile/agent/spool.h"
#include "profile/record/site_format.h"

#include <errno.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>

enum { PYTHON_SITES = 4096, NATIVE_SITES = 256, THREAD_NAME_BYTES = 16 };

typedef struct python_site {
    uint64_t key;
    bool passes_user_module; /* so the native stack has to be looked at each time */
    text description;
} python_site;

typedef struct native_site {
    native_stack stack;
    uint64_t python_key; /* 0 for none */
    text description;
} native_site;

typedef struct thread_sites {
    python_site by_frame[PYTHON_SITES];
    size_t native_count; /* of all so far: the oldest make way */
    size_t latest;
    native_site by_stack[NATIVE_SITES];
} thread_sites;

/* The last is how a library loads what it has just compiled. */
bool sites_are_for(const char *call)
{
    static const char *const patterns[] = {
        "?(__)cu?(da)Launch?(Cooperative)Kernel*",
        "cu?(da)@(GraphLaunch|Memcpy|Memset)*",
        "@(cudaMalloc|cudaFree|cuMem@(Alloc|Free|Create|Release))*",
        "cu@(da|Mem)Host@(Alloc|Register|Unregister)*",
        "cu?(da)@(Device|Ctx|Stream|Event)Synchronize*",
        "cuLibraryLoad*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], call, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static pthread_key_t sites_key;
static bool has_key;

static void free_sites(void *owned)
{
    thread_sites *sites = owned;
    for (size_t i = 0; i < PYTHON_SITES; i++)
        text_free(&sites->by_frame[i].description);
    for (size_t i = 0; i < smaller(sites->native_count, NATIVE_SITES); i++)
        text_free(&sites->by_stack[i].description);
    free(sites);
}

static void start(void)
{
    has_key = pthread_key_create(&sites_key, free_sites) == 0;
    if (python_find_interpreter() == INTERPRETER_UNKNOWN)
        spool_note(false,
                   "its Python is not a usual build of 3.11 to 3.14, so its call sites are native "
                   "functions, and not its lines");
}

/* NULL for want of memory. */
static thread_sites *sites_of_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    thread_sites *sites = has_key ? pthread_getspecific(sites_key) : NULL;
    if (has_key && !sites && (sites = calloc(1, sizeof *sites)))
        pthread_setspecific(sites_key, sites);
    return sites;
}

/* Returns whether the user has native code in it. `frame` may be NULL. */
static bool describe(const native_stack *stack, const python_frame *frame, text *description)
{
    text frames = {0};
    char thread[THREAD_NAME_BYTES + 1] = "";
    prctl(PR_GET_NAME, thread);
    native_facts facts =
        native_stack_describe(stack, python_find_interpreter() == INTERPRETER_UNKNOWN, &frames);
    const char *library = frame && frame->library ? frame->library : facts.library;
    text_clear(description);
    text_printf(description, "%s" SITE_FIELD "%s%s", library ? library : "", frame ? "" : thread,
                text_string(&frames));
    if (frame)
        python_describe_frame(frame, description);
    text_free(&frames);
    return facts.has_user_frame;
}

/* A loop meets its sites in turn, so the search starts at the last one that was found. */
static native_site *find_by_stack(thread_sites *sites, const python_frame *frame, const void *depth)
{
    unsigned long long unloads = native_count_unloads();
    size_t count = smaller(sites->native_count, NATIVE_SITES);
    uint64_t python_key = frame ? frame->key : 0;
    for (size_t i = 0; i < count; i++) {
        size_t place = (sites->latest + i) % count;
        native_site *known = &sites->by_stack[place];
        if (known->python_key == python_key &&
            native_stack_is_current(&known->stack, depth, unloads)) {
            sites->latest = place;
            return known;
        }
    }
    sites->latest = sites->native_count++ % NATIVE_SITES;
    native_site *added = &sites->by_stack[sites->latest];
    added->python_key = python_key;
    added->stack.depth = depth;
    added->stack.unloads = unloads;
    native_stack_read(&added->stack);
    describe(&added->stack, frame, &added->description);
    return added;
}

static const text *find_site(thread_sites *sites, const void *depth)
{
    python_frame frame;
    if (!python_find_frame(&frame))
        return &find_by_stack(sites, NULL, depth)->description;
    python_site *known = &sites->by_frame[frame.key % PYTHON_SITES];
    if (known->key != frame.key || known->description.size == 0) {
        native_stack stack = {.depth = depth};
        native_stack_read(&stack);
        known->key = frame.key;
        known->passes_user_module = describe(&stack, &frame, &known->description);
    }
    return known->passes_user_module ? &find_by_stack(sites, &frame, depth)->description
                                     : &known->description;
}

void sites_record(uint64_t correlation)
{
    static _Thread_local uint64_t recorded;
    if (correlation == recorded)
        return;
    recorded = correlation;
    int saved_errno = errno;
    thread_sites *sites = sites_of_thread();
    const text *site = sites ? find_site(sites, __builtin_frame_address(0)) : NULL;
    if (site && !site->failed)
        spool_put_named(RECORD_CALL_SITE, (int64_t[]){(int64_t)correlation, 0}, 2, 1,
                        text_string(site), NULL);
    errno = saved_errno;
}
