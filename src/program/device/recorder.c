/* The launcher that saves a launch of each wanted kernel, counts work, and says when the rest of
 * the program could add nothing. */
#include "program/device/recorder.h"

#include "backend/backend.h"
#include "base/shared_memory.h"
#include "program/capture/kernel_names.h"
#include "program/device/snapshot.h"
#include "program/module_work.h"
#include "program/recording_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

/* A first launch is often a warm-up, so a small one is run in the hope of a larger. */
enum { AMPLE_THREADS = 1 << 16, MOST_IDLE_LAUNCHES = 64, MOST_IDLE_RANKED_LAUNCHES = 1000 };

/* Some seconds of one core. */
static const uint64_t ample_work = (uint64_t)1 << 30;

/* Where several kernels are saved in case. One that does not fit has a run to itself. */
static const size_t ranked_room_bytes = (size_t)1 << 30;

/* Each replacement copies the memory again, so it has to be worth that. */
static const double least_growth = 1.25;

static struct {
    recording_log *log;
    const char *folder;
    size_t defined_count; /* of the modules' kernels */
    bool is_wanted[MOST_LOGGED_KERNELS];
    size_t saved_bytes[MOST_LOGGED_KERNELS];
    uint64_t launched_kernels; /* a bit for each */
    uint64_t launch_count;
    uint64_t idle_launch_count; /* since the last that was saved */
    uint64_t work;
} recorder;

void recorder_start(void)
{
    recorder.folder = getenv(RECORDING_VARIABLE);
    if (!recorder.folder)
        return;
    char path[PATH_MAX];
    FORMAT(path, "%s/" RECORDING_LOG_FILE, recorder.folder);
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    shared_memory mapped;
    if (descriptor >= 0 && shared_memory_map(descriptor, sizeof(recording_log), &mapped) == WW_OK)
        recorder.log = (recording_log *)mapped.data;
}

static void note_allocation(const memory_message *made)
{
    if (recorder.log)
        snapshot_note_allocation(made);
}

static bool is_of_library(const module_kernel *record)
{
    return string_starts(record->name, "thrust::");
}

static void count_kernels(const device_module *module)
{
    for (const module_kernel *each = module->contents->kernels;
         each < module->contents->kernels_end; each++)
        recorder.defined_count += !is_of_library(each);
}

static bool takes(const device_launch *launch)
{
    (void)launch;
    return recorder.log != NULL;
}

/* SIZE_MAX if the log is full. Thrust's kernels share a row. */
static size_t find_row(const device_kernel *kernel)
{
    recording_log *log = recorder.log;
    char symbol[LOGGED_TEXT_BYTES];
    FORMAT(symbol, "%s", is_of_library(kernel->record) ? "Thrust" : kernel->symbol);
    for (size_t i = 0; i < log->kernel_count; i++)
        if (string_equal(log->kernels[i].symbol, symbol))
            return i;
    log->has_unlogged_kernels |= log->kernel_count == MOST_LOGGED_KERNELS;
    if (log->has_unlogged_kernels)
        return SIZE_MAX;
    FORMAT(log->kernels[log->kernel_count].symbol, "%s", symbol);
    recorder.is_wanted[log->kernel_count] =
        !is_of_library(kernel->record) && kernel_name_fits(log->wanted, kernel->symbol);
    return log->kernel_count++;
}

static size_t find_room(size_t index)
{
    size_t room_bytes = host_memory_available_bytes() / 8;
    if (!recorder.log->ranks_kernels)
        return room_bytes;
    room_bytes = smaller(room_bytes, ranked_room_bytes);
    for (size_t i = 0; i < MOST_LOGGED_KERNELS; i++)
        room_bytes -= i == index ? 0 : smaller(room_bytes, recorder.saved_bytes[i]);
    return room_bytes;
}

static void save(const device_launch *launch, size_t index, uint64_t threads)
{
    recording_log *log = recorder.log;
    logged_kernel *row = &log->kernels[index];
    char path[PATH_MAX];
    FORMAT(path, "%s/" RECORDING_LAUNCH_FILE, recorder.folder, index);
    log->last_news_ns = 0;
    row->is_saved = false;
    row->threads = threads;
    FORMAT(row->site.file, "%s", launch->file);
    row->site.line = (int)launch->asked->line;
    row->earlier_kernels = recorder.launched_kernels;
    snapshot_request asked = {launch, recorder.launch_count, path, find_room(index)};
    ww_status status = snapshot_save(&asked, &recorder.saved_bytes[index]);
    bool lacks_room = status == WW_ERROR_MEMORY && log->ranks_kernels;
    FORMAT(row->obstacle, "%s", status == WW_OK || lacks_room ? "" : ww_last_error());
    if (status != WW_OK) {
        recorder.saved_bytes[index] = 0;
        unlink(path);
    }
    row->is_saved = status == WW_OK;
    recorder.idle_launch_count = 0;
    log->last_news_ns = ww_host_time_ns();

    size_t seen_count = 0;
    for (size_t i = 0; i < log->kernel_count; i++)
        seen_count += log->kernels[i].threads > 0;
    log->has_seen_all = !log->ranks_kernels || seen_count >= recorder.defined_count;
}

static bool is_enough(uint64_t saved_threads)
{
    const recording_log *log = recorder.log;
    if (!log->ranks_kernels)
        return log->has_seen_all &&
               (saved_threads >= AMPLE_THREADS || recorder.idle_launch_count >= MOST_IDLE_LAUNCHES);
    /* What has not been launched yet may do more, so a kernel's first launch always runs. */
    return recorder.idle_launch_count >= MOST_IDLE_RANKED_LAUNCHES ||
           (recorder.idle_launch_count > 0 && recorder.work >= ample_work);
}

/* 0 for a module that was not built to count. */
static uint64_t read_work(const device_module *module)
{
    const module_work *counts = dlsym(module->library, MODULE_WORK_NAME);
    uint64_t work = 0;
    for (size_t i = 0; counts && i < MODULE_WORK_SLOTS; i++)
        work += counts[i].basic_blocks;
    return work;
}

static cudaError_t run_counted(const device_launch *launch, logged_kernel *row)
{
    recording_log *log = recorder.log;
    uint64_t before = read_work(launch->kernel->module);
    row->is_running = true;
    if (log->ranks_kernels)
        log->last_news_ns = 0;
    cudaError_t error = plain_launcher.launch(launch);
    if (log->ranks_kernels)
        log->last_news_ns = ww_host_time_ns();
    row->is_running = error != cudaSuccess;
    uint64_t work = read_work(launch->kernel->module) - before;
    row->work += work;
    recorder.work += work;
    return error;
}

static cudaError_t record(const device_launch *launch)
{
    recording_log *log = recorder.log;
    size_t index = find_row(launch->kernel);
    if (index == SIZE_MAX) {
        recorder.launch_count++;
        return plain_launcher.launch(launch);
    }
    logged_kernel *row = &log->kernels[index];
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (uint64_t)launch->asked->grid[axis] * launch->asked->block[axis];
    bool is_wanted = recorder.is_wanted[index] &&
                     (log->wanted_line == 0 || log->wanted_line == (int)launch->asked->line);
    if (is_wanted && (double)threads >= least_growth * (double)row->threads)
        save(launch, index, threads);
    else
        recorder.idle_launch_count += is_wanted;
    log->is_enough = is_enough(is_wanted ? row->threads : 0);
    /* The command ends the program. */
    while (log->is_enough)
        pause();
    row->launch_count++;
    recorder.launch_count++;
    recorder.launched_kernels |= (uint64_t)1 << index;
    return run_counted(launch, row);
}

const device_launcher recording_launcher = {note_allocation, snapshot_note_release, count_kernels,
                                            takes, record};
