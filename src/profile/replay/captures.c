/* Turning the agent's spooled launches into captures. */
#include "profile/replay/captures.h"

#include "base/elf_image.h"
#include "job/import/capture.h"
#include "profile/record/capture_spool.h"
#include "runtime/device.h"

#include <dirent.h>
#include <string.h>

/* A launch is timed from its call's return, by when it may have run this long. */
static const double unseen_ns = 20000;

typedef struct choice {
    char captures_folder[PATH_MAX];
    char folder[PATH_MAX]; /* empty until there is one */
    spooled_launch spooled;
    char obstacle[sizeof((spooled_launch *)NULL)->obstacle]; /* to any other launch */
} choice;

static void consider(const char *name, const char *file, const char *symbol, choice *best)
{
    char path[PATH_MAX];
    FORMAT(path, "%s/%s/%s", best->captures_folder, name, file);
    text contents = {0};
    bool is_read = file_read(path, 1 << 20, &contents) == WW_OK;
    const spooled_launch *other = (const spooled_launch *)contents.data;
    bool is_its_own = is_read && contents.size == sizeof *other &&
                      strncmp(other->launch.symbol, symbol, SYMBOL_BYTES - 1) == 0;
    if (is_its_own && other->obstacle[0]) {
        FORMAT(best->obstacle, "%s", other->obstacle);
    } else if (is_its_own && (!best->folder[0] || other->cost_ns > best->spooled.cost_ns)) {
        best->spooled = *other;
        file_folder(path, best->folder);
    }
    text_free(&contents);
}

/* As a warm-up does. */
static bool falls_short(const choice *chosen, const profiled_kernel *kernel)
{
    return UNLIKE_RATIO * (chosen->spooled.duration_ns + unseen_ns) < kernel->mean_ns;
}

static ww_status choose(const profiled_kernel *kernel, choice *best)
{
    DIR *listing = opendir(best->captures_folder);
    if (!listing)
        return FAIL(WW_ERROR_UNSUPPORTED, "nothing could be captured; the notes say why");
    const char *symbol = kernel->symbol;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        consider(entry->d_name, LAUNCH_FILE, symbol, best);
        consider(entry->d_name, OBSTACLE_FILE, symbol, best);
    }
    closedir(listing);
    if (best->obstacle[0] && (!best->folder[0] || falls_short(best, kernel)))
        return FAIL(WW_ERROR_UNSUPPORTED, "%s", best->obstacle);
    if (best->folder[0])
        return WW_OK;
    if (kernel->is_only_in_graphs)
        return FAIL(WW_ERROR_UNSUPPORTED, "it ran only inside CUDA graphs, where it cannot be "
                                          "captured: launch it once directly");
    return FAIL(WW_ERROR_UNSUPPORTED,
                "no launch of it was captured: %d others seemed costlier, or each came while a "
                "graph was being recorded or another launch was being captured, or after capturing "
                "had stopped. --capture %s puts it first",
                MOST_KEPT, symbol);
}

static ww_status add_device(const choice *chosen, command_request *replayed)
{
    char identity[2 * UUID_BYTES + 1];
    for (size_t i = 0; i < UUID_BYTES; i++)
        string_format(identity + 2 * i, 3, "%02x", chosen->spooled.device_uuid[i]);
    for (int index = 0; index < ww_cuda_device_count(); index++) {
        char name[32];
        device_info info;
        FORMAT(name, "cuda:%d", index);
        WW_TRY(device_find(name, &info, NULL));
        if (string_equal(info.identity, identity))
            return request_add(replayed, OPTION_DEVICE, name);
    }
    return FAIL(WW_ERROR_DEVICE, "it ran on a GPU that warpwatch does not see: give both the same "
                                 "CUDA_VISIBLE_DEVICES");
}

static bool read_module_if_it_fits(const choice *chosen, unsigned module, text *cubin)
{
    char path[PATH_MAX];
    FORMAT(path, "%s/" MODULE_FILE, chosen->captures_folder, chosen->spooled.process, module);
    text_clear(cubin);
    string_list symbols = {0};
    if (file_read(path, CUBIN_LIMIT_BYTES, cubin) == WW_OK)
        elf_list_kernels(text_span(cubin), &symbols);
    bool fits = string_list_has(&symbols, chosen->spooled.launch.symbol);
    string_list_free(&symbols);
    return fits;
}

/* Where the agent could not tell the module, it is the latest that has the kernel. */
static ww_status complete_folder(const choice *chosen)
{
    text cubin = {0};
    bool is_found = read_module_if_it_fits(chosen, chosen->spooled.module, &cubin);
    for (unsigned module = chosen->spooled.newest_module; !is_found && module > 0; module--)
        is_found = read_module_if_it_fits(chosen, module, &cubin);
    ww_status status =
        is_found ? capture_write_launch(&chosen->spooled.launch, text_span(&cubin), chosen->folder)
                 : FAIL(WW_ERROR_UNSUPPORTED, "its machine code could not be saved");
    text_free(&cubin);
    return status;
}

static ww_status prove(const workflow_host *host, const profiled_kernel *kernel,
                       const char *destination, choice *chosen, command_request *replayed)
{
    WW_TRY(choose(kernel, chosen));
    WW_TRY(complete_folder(chosen));
    WW_TRY(request_add(replayed, OPTION_OPERAND, chosen->folder));
    WW_TRY(add_device(chosen, replayed));
    return replay_prove(host, replayed, chosen->spooled.passes_texture,
                        destination ? destination : chosen->folder);
}

ww_status captures_prove(const workflow_host *host, const recording *run,
                         const profiled_kernel *kernel, const char *destination,
                         command_request *replayed, bool *is_short)
{
    choice *chosen = calloc(1, sizeof *chosen);
    if (!chosen)
        return FAIL_MEMORY();
    FORMAT(chosen->captures_folder, "%s/" CAPTURES_FOLDER, run->folder);
    ww_status status = prove(host, kernel, destination, chosen, replayed);
    if (is_short)
        *is_short = falls_short(chosen, kernel);
    free(chosen);
    return status;
}
