/* Host memory that is a file, so that another process can map it. */
#include "base/shared_memory.h"

#include "base/list.h"
#include "base/thread_pool.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static ww_status cannot_hold(size_t size_bytes)
{
    return FAIL(WW_ERROR_MEMORY, "cannot get %zu bytes of host memory: %s", size_bytes,
                strerror(errno));
}

ww_status shared_memory_create(size_t size_bytes, shared_memory *memory)
{
    int descriptor;
    WW_TRY(memory_file_create((byte_span){0}, &descriptor));
    if (ftruncate(descriptor, (off_t)larger(size_bytes, 1)) != 0) {
        ww_status status = cannot_hold(size_bytes);
        close(descriptor);
        return status;
    }
    return shared_memory_map(descriptor, size_bytes, memory);
}

ww_status shared_memory_copy(const shared_memory *original, size_t size_bytes, shared_memory *copy)
{
    WW_TRY(shared_memory_create(larger(size_bytes, original->size_bytes), copy));
    parallel_copy(copy->data, original->data, original->size_bytes);
    return WW_OK;
}

ww_status shared_memory_map(int descriptor, size_t size_bytes, shared_memory *memory)
{
    size_bytes = larger(size_bytes, 1);
    void *data = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (data == MAP_FAILED) {
        ww_status status = cannot_hold(size_bytes);
        close(descriptor);
        return status;
    }
    *memory = (shared_memory){data, size_bytes, descriptor};
    return WW_OK;
}

void shared_memory_free(shared_memory *memory)
{
    if (memory->data) {
        munmap(memory->data, memory->size_bytes);
        close(memory->descriptor);
    }
    *memory = (shared_memory){0};
}

/* The number after `label` in a small system file, times `unit`; SIZE_MAX if there is none. */
static size_t system_figure(const char *path, const char *label, size_t unit)
{
    text contents = {0};
    size_t figure = 0;
    if (file_read(path, 1 << 20, &contents) == WW_OK) {
        const char *found = strstr(text_string(&contents), label);
        figure = found ? strtoull(found + strlen(label), NULL, 10) * unit : 0;
    }
    text_free(&contents);
    return figure ? figure : SIZE_MAX;
}

size_t host_memory_available_bytes(void)
{
    return smaller(system_figure("/proc/meminfo", "MemAvailable:", 1024),
                   system_figure("/sys/fs/cgroup/memory.max", "", 1));
}
