/* Source files, through the tokens, the items, the reach of a kernel and the written slice. */
#include "fuzz.h"
#include "source/signature/from_tokens.h"
#include "source/signature/signature.h"
#include "source/slice/write.h"

static void slice_kernel(byte_span contents, const char *name)
{
    /* Taken as it is, so that no preprocessor is started. */
    source_input input = {.path = "fuzz.cu", .contents = contents, .name = name, .is_as_is = true};
    source_slice slice;
    if (succeeded(slice_create(&input, NOMINAL_ARCHITECTURE, &slice))) {
        MUST_HOLD(slice.entry->name->is_kept);
        text code = {0};
        slice_write(&slice, &code);
        text_free(&code);
        static kernel_signature signature;
        succeeded(signature_read_tokens(&slice, &signature));
    }
    slice_free(&slice);
}

/* The word before the first parenthesis that follows `__global__`. */
static void find_kernel_name(byte_span contents, char name[NAME_BYTES])
{
    token_list tokens;
    bool is_in_kernel = false;
    ww_status status = tokens_read(contents, "fuzz.cu", &tokens);
    for (size_t i = 0; status == WW_OK && !name[0] && i + 1 < tokens.code.count; i++) {
        const token *word = &tokens.code.items[i];
        if (is_in_kernel && word->kind == TOKEN_WORD && token_is(word + 1, "("))
            string_format(name, NAME_BYTES, "%.*s", (int)word->length, word->start);
        is_in_kernel |= token_is(word, "__global__");
    }
    tokens_free(&tokens);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The product's sources are always in a text, with its closing NUL. */
    text source = {0};
    text_append(&source, data, size);
    char name[NAME_BYTES] = "";
    if (size % 2 == 1)
        find_kernel_name(text_span(&source), name);
    slice_kernel(text_span(&source), name[0] ? name : NULL);
    text_free(&source);
    return 0;
}
