/* Sharing a search among processes, and a device among those on one machine. */
#include "commands/tune/sharding.h"

#include "base/cache.h"
#include "base/process.h"
#include "job/bind/binding.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_SHARDS = 1000000, LOCK_POLL_US = 1000 };

/* The tasks of a list such as --array=1,2,7 cannot tell their places, so they share nothing. */
static shard shard_of_array(void)
{
    long count = environment_number("SLURM_ARRAY_TASK_COUNT");
    long task = environment_number("SLURM_ARRAY_TASK_ID");
    long first = environment_number("SLURM_ARRAY_TASK_MIN");
    long last = environment_number("SLURM_ARRAY_TASK_MAX");
    long step = environment_number("SLURM_ARRAY_TASK_STEP");
    first = first > 0 ? first : 0;
    step = step > 0 ? step : 1;
    if (count < 1 || task < first || (last >= 0 && (last - first) / step != count - 1))
        return (shard){0, 1};
    return (shard){(size_t)((task - first) / step % count), (size_t)count};
}

static ww_status read_fraction(byte_span rest, shard *own)
{
    uint64_t index;
    uint64_t count = 0;
    WW_TRY(expression_count(span_take(&rest, '/'), DIVIDE_DOWN, NULL, MOST_SHARDS, &index));
    if (rest.data)
        WW_TRY(expression_count(rest, DIVIDE_DOWN, NULL, MOST_SHARDS, &count));
    if (count == 0 || index > count)
        return FAIL(WW_ERROR_ARGUMENT, "write it as I/N, with I from 0 to N-1 or from 1 to N");
    *own = (shard){index % count, count};
    return WW_OK;
}

ww_status shard_read(const command_request *options, shard *own)
{
    const setting *given = options->shard;
    if (given)
        return setting_blame(given, read_fraction(string_span(given->value), own));
    *own = (shard){0, 1};
    if (!options->results_folder)
        return WW_OK;
    shard rank = launcher_rank();
    shard task = shard_of_array();
    *own = (shard){task.index * rank.count + rank.index, task.count * rank.count};
    return WW_OK;
}

ww_status shard_choose_device(command_request *options)
{
    static const char *const local_ranks[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                              "SLURM_LOCALID"};
    const char *name = options->device ? options->device : getenv("WARPWATCH_DEVICE");
    if (name && *name && !string_equal(name, "auto") && !string_equal(name, "cuda"))
        return WW_OK;
    for (size_t i = 0; i < COUNT_OF(local_ranks); i++) {
        long rank = environment_number(local_ranks[i]);
        int gpu_count = rank > 0 ? ww_cuda_device_count() : 0;
        if (gpu_count > 0)
            return request_add_format(options, OPTION_DEVICE, "cuda:%ld", rank % gpu_count);
    }
    return WW_OK;
}

/* The lock is the name of an abstract socket: it needs no file, works across users, and goes with
 * its process however that ends. Nothing ever connects to it. */
int device_lock(const device_info *device)
{
    cache_key key = {0};
    cache_key_add_string(&key, device->identity);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    string_format(name.sun_path + 1, sizeof name.sun_path - 1, "warpwatch-%016llx",
                  (unsigned long long)key.words[0]);
    int lock = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    while (lock >= 0 && bind(lock, (struct sockaddr *)&name, sizeof name) != 0 &&
           errno == EADDRINUSE && process_check_not_stopped() == WW_OK)
        usleep(LOCK_POLL_US);
    return lock;
}

void device_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}
