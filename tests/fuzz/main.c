/* libFuzzer's entry points. The first argument, --target=NAME, chooses what they call. */
#include "fuzz.h"

#include <string.h>

typedef struct fuzz_target {
    const char *option;
    void (*read)(byte_span input);
    input_mutator *mutate;
} fuzz_target;

#define DESCRIBE_TARGET(name, mutator) {"--target=" #name, fuzz_##name, mutator},
static const fuzz_target targets[] = {FUZZ_TARGETS(DESCRIBE_TARGET)};

static const fuzz_target *chosen;

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    for (size_t i = 0; *count > 1 && i < COUNT_OF(targets); i++)
        if (string_equal((*words)[1], targets[i].option))
            chosen = &targets[i];
    /* An input may name the file "-". */
    if (chosen && freopen("/dev/null", "r", stdin))
        return 0;
    fputs("The first argument is one of these:\n", stderr);
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        fprintf(stderr, "  %s\n", targets[i].option);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Not a text, whose spare room would hide a read past the end. */
    char *copy = calloc(size + 1, 1);
    MUST_HOLD(copy);
    memcpy(copy, data, size);
    chosen->read((byte_span){copy, size});
    free(copy);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit_bytes, unsigned seed)
{
    return chosen->mutate(data, size, limit_bytes, seed);
}
