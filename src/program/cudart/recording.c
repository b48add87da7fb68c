/* The program's share of saving a launch: why one was refused. */
#include "program/cudart/recording.h"

#include "base/text.h"
#include "program/recording_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static recording_log *shared_log;

static bool start(void)
{
    const char *folder = getenv(RECORDING_VARIABLE);
    if (!folder)
        return false;
    char path[PATH_MAX];
    FORMAT(path, "%s/" RECORDING_LOG_FILE, folder);
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    shared_log = mmap(NULL, sizeof *shared_log, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return shared_log != MAP_FAILED;
}

static void note_refusal(const runtime_call *call)
{
    if (call->error == cudaSuccess || call->is_sticky || !call->launch.kernel ||
        shared_log->refusal[0])
        return;
    FORMAT(shared_log->refused_site.file, "%s", call->site.file ? call->site.file : "");
    shared_log->refused_site.line = call->site.line;
    FORMAT(shared_log->refusal, "%s", call->reason);
}

const runtime_observer recording_observer = {.start = start, .end_call = note_refusal};
