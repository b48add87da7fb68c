/* A site is the chain of calls that leads to a place. The command finds their lines afterwards. */
#include "program/cudart/checks/sites.h"

#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

enum { DEEPEST_STACK = 40, SITE_SLOTS = 2 * MOST_SITES, UNKNOWN_SITE = 1 };

typedef struct site_key {
    const char *call;
    const char *file;
    uint64_t line;
    uint32_t frames[SITE_FRAMES];
} site_key;

program_log *checks_log;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static uintptr_t executable_base, executable_start, executable_end;
static site_key keys[MOST_SITES];
static uint32_t slots[SITE_SLOTS];

void checks_lock(void)
{
    pthread_mutex_lock(&lock);
}

void checks_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The executable comes first. */
static int find_executable(struct dl_phdr_info *object, size_t size_bytes, void *context)
{
    (void)size_bytes, (void)context;
    executable_base = object->dlpi_addr;
    executable_start = UINTPTR_MAX;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        executable_start = smaller(executable_start, executable_base + segment->p_vaddr);
        executable_end =
            larger(executable_end, executable_base + segment->p_vaddr + segment->p_memsz);
    }
    return 1;
}

bool sites_start(void)
{
    program_log *log = program_log_inherit();
    pid_t none = 0;
    if (log && !atomic_compare_exchange_strong(&log->host_process, &none, getpid())) {
        log->has_unchecked_process = true;
        unsetenv(PROGRAM_LOG_VARIABLE);
        return false;
    }
    if (!log)
        return false;
    if (readlink("/proc/self/exe", log->executable, sizeof log->executable - 1) < 0)
        log->executable[0] = '\0';
    dl_iterate_phdr(find_executable, NULL);
    /* The first call loads the unwinder, which a signal's handler could not. */
    void *frame;
    backtrace(&frame, 1);
    checks_log = log;
    return true;
}

static uint32_t number_site(const site_key *key)
{
    uint64_t hash = (uintptr_t)key->call ^ (uintptr_t)key->file ^ key->line << 32;
    for (size_t i = 0; i < SITE_FRAMES; i++)
        hash = (hash ^ key->frames[i]) * 0x9e3779b97f4a7c15;
    size_t slot = (hash >> 32) % SITE_SLOTS;
    while (slots[slot] && memcmp(&keys[slots[slot]], key, sizeof *key) != 0)
        slot = (slot + 1) % SITE_SLOTS;
    if (slots[slot] || checks_log->site_count + 1 == MOST_SITES)
        return slots[slot] ? slots[slot] : UNKNOWN_SITE;
    uint32_t serial = slots[slot] = (uint32_t)checks_log->site_count + 1;
    keys[serial] = *key;
    host_site *added = &checks_log->sites[serial];
    FORMAT(added->call, "%s", key->call ? key->call : "");
    FORMAT(added->file, "%s", key->file ? key->file : "");
    added->line = (int)key->line;
    memcpy(added->frames, key->frames, sizeof added->frames);
    checks_log->site_count = serial;
    return serial;
}

/* One less than a return address is within its call. */
static uint32_t number_frames(const char *call, void *const *frames, int count)
{
    site_key key = {.call = call};
    size_t kept = 0;
    for (int i = 0; i < count && kept < SITE_FRAMES; i++) {
        uintptr_t address = (uintptr_t)frames[i] - 1;
        if (address >= executable_start && address < executable_end)
            key.frames[kept++] = (uint32_t)(address - executable_base);
    }
    return number_site(&key);
}

uint32_t site_of_call(const call_site *call)
{
    /* A launch that Thrust makes is placed by its callers. */
    if (call->file && strstr(call->file, "/thrust/"))
        return site_of_caller();
    if (call->file)
        return number_site(&(site_key){call->name, call->file, (uint64_t)call->line, {0}});
    void *frames[DEEPEST_STACK];
    int count = backtrace(frames, DEEPEST_STACK);
    for (int i = 0; i < count; i++)
        if (frames[i] == call->return_address)
            return number_frames(call->name, frames + i, count - i);
    frames[0] = (void *)call->return_address;
    return number_frames(call->name, frames, 1);
}

uint32_t site_of_caller(void)
{
    void *frames[DEEPEST_STACK];
    return number_frames(NULL, frames, backtrace(frames, DEEPEST_STACK));
}

__attribute__((noinline)) uint32_t site_of_fault(void)
{
    /* This function, the handler and the system's return from it come before the instruction. */
    enum { FAULTING_FRAME = 3 };
    void *frames[DEEPEST_STACK];
    int count = backtrace(frames, DEEPEST_STACK);
    if (count > FAULTING_FRAME)
        frames[FAULTING_FRAME] = (char *)frames[FAULTING_FRAME] + 1;
    return number_frames(NULL, frames, count);
}

host_defect *host_defect_add(host_defect_kind kind, uint32_t site, const char *error)
{
    host_defect *known = checks_log->host_defects;
    host_defect *end = known + checks_log->host_defect_count;
    while (known < end &&
           !(known->kind == kind && known->site == site && string_equal(known->error, error)))
        known++;
    if (known == checks_log->host_defects + MOST_HOST_DEFECTS)
        return NULL;
    if (known == end) {
        *known = (host_defect){kind, site, .launches_before = checks_log->kernel_log.steps_begun};
        FORMAT(known->error, "%s", error);
        checks_log->host_defect_count++;
    }
    known->count++;
    known->is_asked = false;
    return known;
}
