/* Asking addr2line about a module. */
#include "profile/store/symbols.h"

#include "base/elf_image.h"
#include "base/process.h"
#include "check/kernel_text.h"
#include "source/preprocess/diagnostics.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Rows are an address, and then a symbol and a place for each frame. */
static void read_frames(char *output, json_t *addresses)
{
    json_t *frames = NULL;
    const char *symbol = NULL;
    char *rest;
    for (char *row = strtok_r(output, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        if (!symbol && string_starts(row, "0x")) {
            char key[32];
            FORMAT(key, "0x%llx", strtoull(row, NULL, 16));
            frames = json_object_get(addresses, key);
        } else if (!symbol) {
            symbol = row;
        } else {
            char *colon = strrchr(row, ':');
            long line = colon ? strtol(colon + 1, NULL, 10) : 0;
            json_t *file = line > 0 ? result_printf("%.*s", (int)(colon - row), row) : json_null();
            json_array_append_new(frames,
                                  json_pack("{s:o, s:o, s:i}", "symbol",
                                            result_string(string_equal(symbol, "??") ? "" : symbol),
                                            "file", file, "line", (int)line));
            symbol = NULL;
        }
    }
}

static bool is_in_symbol(const elf_symbol_table *table, uint64_t address)
{
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(table, i, &symbol); i++)
        if (symbol.is_defined && address - symbol.value < symbol.size_bytes)
            return true;
    return false;
}

/* In a stripped module, addr2line names the nearest exported function, even one that has ended. */
static void drop_guesses(byte_span image, json_t *addresses)
{
    elf_symbol_table exported;
    if (elf_find_symbols(image).symbols.size > 0 ||
        !elf_find_section(image, ".dynsym", &exported.symbols) ||
        !elf_find_section(image, ".dynstr", &exported.names))
        return;
    const char *address;
    json_t *frames;
    json_object_foreach(addresses, address, frames)
    {
        if (!result_at(json_array_get(frames, 0), "file") &&
            !is_in_symbol(&exported, strtoull(address, NULL, 16)))
            json_array_clear(frames);
    }
}

static void check_names(const char *module, json_t *addresses)
{
    int descriptor = open(module, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    size_t size_bytes = (size_t)lseek(descriptor, 0, SEEK_END);
    void *image = mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (image == MAP_FAILED)
        return;
    drop_guesses((byte_span){image, size_bytes}, addresses);
    munmap(image, size_bytes);
}

void symbols_look_up(const char *module, json_t *addresses)
{
    char program[PATH_MAX];
    if (!process_find_program("addr2line", program))
        return;
    text input = {0};
    const char *address;
    json_t *frames;
    json_object_foreach(addresses, address, frames)
    {
        text_printf(&input, "%s\n", address);
    }
    string_list arguments = {0};
    string_list_extend(&arguments,
                       (const char *[]){program, "--addresses", "--functions", "--inlines", NULL});
    string_list_add(&arguments, "--exe=%s", module);
    process_result result;
    if (process_run(&arguments, text_span(&input), &result) == WW_OK && result.output.data)
        read_frames(result.output.data, addresses);
    check_names(module, addresses);
    process_result_free(&result);
    string_list_free(&arguments);
    text_free(&input);
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

bool symbols_frame_is_stub(const json_t *frame)
{
    return matches("@(*device_stub*|_ZN2ww4stub*)", result_string_at(frame, "symbol")) ||
           matches("*@(.cudafe1.stub.c|" GENERATED_FILE ")", result_string_at(frame, "file"));
}

bool symbols_frame_is_foreign(const json_t *frame, const char **library)
{
    const char *symbol = result_string_at(frame, "symbol");
    const char *file = result_string_at(frame, "file");
    if (matches("_Z?(Z)N?(K)@(6thrust|3cub)*", symbol) ||
        matches("*/include/?(cccl/)@(thrust|cub)/*", file)) {
        *library = "thrust";
        return true;
    }
    /* An inlined lambda may bear the symbol of the standard function around it. */
    if (!*file && matches("_Z?(Z)?(N)?(K)@(St|Sa|9__gnu_cxx)*", symbol))
        return true;
    if (!*file && matches("@(cuda[A-Z]|cublas|cufft|curand|cusolver|cusparse)*", symbol))
        return true;
    return matches("@(__cuda*|libcudart_static*|_start|__libc_*)", symbol) ||
           matches("_Z?(L)+([0-9])@(cudaLaunch|cudaMalloc|cudaMemcpy|__cuda)*", symbol) ||
           matches("_Z?(Z)?(N)?(K)@(4cuda|6cudart)*", symbol) || symbols_frame_is_stub(frame) ||
           !path_is_users(file) || matches("*/cuda*/include/*", file);
}
