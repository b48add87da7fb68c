/* Reading /proc/PID/maps. */
#include "program/check/host_mappings.h"

#include "base/list.h"
#include "base/text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mapping {
    uintptr_t start, end;
    char access[5]; /* as in "rw-s" */
    uint64_t offset_bytes;
    uint64_t inode;
} mapping;

typedef LIST(mapping) mapping_list;

static bool read_mappings(pid_t process, mapping_list *mappings)
{
    char path[64];
    FORMAT(path, "/proc/%d/maps", (int)process);
    FILE *list = fopen(path, "re");
    if (!list)
        return false;
    char *line = NULL;
    size_t capacity = 0;
    bool is_whole = true;
    while (is_whole && getline(&line, &capacity, list) > 0) {
        mapping read = {0};
        char *rest;
        read.start = strtoull(line, &rest, 16);
        read.end = strtoull(rest + 1, &rest, 16);
        FORMAT(read.access, "%.4s", rest + 1);
        read.offset_bytes = strtoull(rest + sizeof read.access, &rest, 16);
        rest = strchr(rest + 1, ' ');
        read.inode = rest ? strtoull(rest, NULL, 10) : 0;
        is_whole = LIST_PUSH(mappings, read) == WW_OK;
    }
    free(line);
    fclose(list);
    return is_whole;
}

bool host_mappings_hold(pid_t process, uint64_t step, uintptr_t address)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static mapping_list mappings;
    static uint64_t read_step;
    pthread_mutex_lock(&lock);
    if (read_step != step) {
        read_step = step;
        mappings.count = 0;
        read_mappings(process, &mappings);
    }
    bool is_held = false;
    FOR_EACH (const mapping, each, mappings)
        is_held |= address >= each->start && address < each->end && each->access[0] == 'r' &&
                   each->access[3] == 'p';
    pthread_mutex_unlock(&lock);
    return is_held;
}

bool host_mappings_detach(int descriptor)
{
    struct stat facts;
    mapping_list mappings = {0};
    bool is_done = fstat(descriptor, &facts) == 0 && read_mappings(getpid(), &mappings);
    size_t detached = 0;
    FOR_EACH (const mapping, each, mappings) {
        if (!is_done || each->inode != facts.st_ino || !string_equal(each->access, "rw-s"))
            continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        is_done = mmap((void *)each->start, each->end - each->start, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor,
                       (off_t)each->offset_bytes) != MAP_FAILED;
        detached++;
    }
    free(mappings.items);
    return is_done && detached > 0;
}
