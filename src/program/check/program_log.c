/* Mapping the log of a program's check. */
#include "program/check/program_log.h"

#include <sys/mman.h>
#include <sys/stat.h>

program_log *program_log_map(int descriptor)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || (size_t)facts.st_size != PROGRAM_LOG_BYTES)
        return NULL;
    void *mapped = mmap(NULL, PROGRAM_LOG_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                        descriptor, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    madvise(mapped, PROGRAM_LOG_BYTES, MADV_DONTDUMP);
    return mapped;
}

program_log *program_log_inherit(void)
{
    const char *digits = getenv(PROGRAM_LOG_VARIABLE);
    return digits ? program_log_map((int)strtol(digits, NULL, 10)) : NULL;
}
