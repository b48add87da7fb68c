/* NVTX's ranges and marks. They go straight to the spool, so they need neither CUPTI nor CUDA. */
#include "profile/agent/agent.h"
#include "profile/agent/spool.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

enum { WIDE_NAME_BYTES = 1024, MOST_DOMAINS = 64 };

typedef struct wide_name {
    char text[WIDE_NAME_BYTES];
} wide_name;

/* The handle of a domain or of a registered string is its one copy of the text. */
static void *intern(const char *string)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *strings;
    char *copy = strdup(string ? string : "");
    if (!copy || agent_is_stale_copy)
        return copy;
    pthread_mutex_lock(&lock);
    char **found = tsearch(copy, &strings, (int (*)(const void *, const void *))strcmp);
    char *kept = found ? *found : copy;
    pthread_mutex_unlock(&lock);
    if (kept != copy)
        free(copy);
    return kept;
}

static wide_name narrow(const wchar_t *wide)
{
    wide_name name = {""};
    if (wide && snprintf(name.text, sizeof name.text, "%ls", wide) < 0)
        FORMAT(name.text, "(a name outside the program's locale)");
    return name;
}

static const char *name_of(const nvtxEventAttributes_t *event, wide_name *storage)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return (const char *)event->message.registered;
    case NVTX_MESSAGE_TYPE_UNICODE:
        *storage = narrow(event->message.unicode);
        return storage->text;
    default:
        return "";
    }
}

/* A key pairs a range's end with its start. */
static void put_start(const void *domain, const char *name, range_kind kind, int64_t key)
{
    enum { DOMAIN_POSITION = 3 };
    if (!agent_prepare() || agent_is_paused)
        return;
    /* CUPTI knows a thread by the low half of its pthread_t. */
    int64_t values[] = {agent_time_ns(), (uint32_t)pthread_self(), key, 0, kind};
    spool_put_named(RECORD_RANGE_START, values, COUNT_OF(values), DOMAIN_POSITION,
                    domain ? domain : "", name);
}

static void put_end(int64_t key)
{
    if (!agent_prepare())
        return;
    SPOOL_PUT(RECORD_RANGE_END, NULL, agent_time_ns(), key);
    spool_flush_if_due();
}

static int64_t new_key(void)
{
    static _Atomic int64_t count;
    return ++count;
}

/* One thread's pushed ranges in one domain. */
typedef struct stack {
    const void *domain;
    int64_t key;
    int depth;
} stack;

static stack *stack_of(const void *domain)
{
    static _Thread_local stack stacks[MOST_DOMAINS];
    for (stack *each = stacks; each < stacks + MOST_DOMAINS; each++) {
        if (!each->key)
            *each = (stack){domain, new_key(), 0};
        if (each->domain == domain)
            return each;
    }
    return NULL;
}

/* Negative, unlike the keys of started ranges. */
static int64_t top_key(const stack *ranges)
{
    return -(ranges->key << 24 | ranges->depth);
}

static int push(const void *domain, const char *name)
{
    stack *ranges = stack_of(domain);
    if (!ranges) {
        spool_count_lost(1);
        return NVTX_NO_PUSH_POP_TRACKING;
    }
    put_start(domain, name, RANGE_PUSHED, top_key(ranges));
    return ranges->depth++;
}

static int domain_pop(const void *domain)
{
    stack *ranges = stack_of(domain);
    if (!ranges || ranges->depth == 0)
        return -1;
    ranges->depth--;
    put_end(top_key(ranges));
    return ranges->depth;
}

static int pop(void)
{
    return domain_pop(NULL);
}

static nvtxRangeId_t start(const void *domain, const char *name)
{
    int64_t key = new_key();
    put_start(domain, name, RANGE_STARTED, key);
    return (nvtxRangeId_t)key;
}

static void end(nvtxRangeId_t range)
{
    put_end((int64_t)range);
}

static void domain_end(const void *domain, nvtxRangeId_t range)
{
    (void)domain;
    end(range);
}

/* NVTX ignores what a mark returns. */
static int mark(const void *domain, const char *name)
{
    put_start(domain, name, RANGE_MARK, 0);
    return 0;
}

/* NVTX has each verb in four forms. */
#define DEFINE_FORMS(type, verb)                                                                   \
    static type verb##_in_domain(const void *domain, const nvtxEventAttributes_t *event)           \
    {                                                                                              \
        wide_name storage;                                                                         \
        return verb(domain, name_of(event, &storage));                                             \
    }                                                                                              \
    static type verb##_event(const nvtxEventAttributes_t *event)                                   \
    {                                                                                              \
        return verb##_in_domain(NULL, event);                                                      \
    }                                                                                              \
    static type verb##_narrow(const char *name)                                                    \
    {                                                                                              \
        return verb(NULL, name);                                                                   \
    }                                                                                              \
    static type verb##_wide(const wchar_t *name)                                                   \
    {                                                                                              \
        return verb(NULL, narrow(name).text);                                                      \
    }
DEFINE_FORMS(int, push)
DEFINE_FORMS(nvtxRangeId_t, start)
DEFINE_FORMS(int, mark)

static void *intern_wide(const wchar_t *name)
{
    return intern(narrow(name).text);
}

static void *register_narrow(const void *domain, const char *string)
{
    (void)domain;
    return intern(string);
}

static void *register_wide(const void *domain, const wchar_t *string)
{
    (void)domain;
    return intern_wide(string);
}

#define HOOK(module, call, function)                                                               \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##call, (NvtxFunctionPointer)(function)      \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned position;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, MarkEx, mark_event),
    HOOK(CORE, MarkA, mark_narrow),
    HOOK(CORE, MarkW, mark_wide),
    HOOK(CORE, RangeStartEx, start_event),
    HOOK(CORE, RangeStartA, start_narrow),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE, RangePushEx, push_event),
    HOOK(CORE, RangePushA, push_narrow),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE2, DomainMarkEx, mark_in_domain),
    HOOK(CORE2, DomainRangeStartEx, start_in_domain),
    HOOK(CORE2, DomainRangeEnd, domain_end),
    HOOK(CORE2, DomainRangePushEx, push_in_domain),
    HOOK(CORE2, DomainRangePop, domain_pop),
    HOOK(CORE2, DomainRegisterStringA, register_narrow),
    HOOK(CORE2, DomainRegisterStringW, register_wide),
    HOOK(CORE2, DomainCreateA, intern),
    HOOK(CORE2, DomainCreateW, intern_wide),
};

/* Each library that holds a copy of NVTX calls this at its first use. */
AGENT_ENTRY int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t find_table)
{
    const NvtxExportTableCallbacks *exports = find_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; exports && i < COUNT_OF(hooks); i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (exports->GetModuleFunctionTable(hooks[i].module, &table, &size) &&
            hooks[i].position < size && table[hooks[i].position])
            *table[hooks[i].position] = hooks[i].function;
    }
    return exports != NULL;
}
