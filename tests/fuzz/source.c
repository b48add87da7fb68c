/* Fuzz targets for the source front end. No preprocessor or compiler is started. */
#include "fuzz.h"
#include "source/comments.h"
#include "source/preprocess/diagnostics.h"
#include "source/repair.h"
#include "source/signature/from_tokens.h"
#include "source/slice/slice.h"
#include "source/slice/write.h"

#include <string.h>

/* Tokens, Markdown, and the repairs of pasted text. */
void fuzz_repairs(byte_span input)
{
    text repaired = {0};
    text notes = {0};
    if (succeeded(source_repair(input, "fuzz.cu", &repaired, &notes))) {
        MUST_HOLD(repaired.size == input.size);
        for (size_t i = 0; i < input.size; i++)
            MUST_HOLD(((const char *)input.data)[i] != '\n' || repaired.data[i] == '\n');
    }
    source_line_allows(input, "race");
    text_free(&notes);
    text_free(&repaired);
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

void fuzz_slicer(byte_span input)
{
    char name[NAME_BYTES] = "";
    if (input.size % 2 == 1)
        find_kernel_name(input, name);
    source_input source = {"fuzz.cu", input, name[0] ? name : NULL, .is_as_is = true};
    source_slice slice;
    if (succeeded(slice_create(&source, NOMINAL_ARCHITECTURE, &slice))) {
        MUST_HOLD(slice.entry->name->is_kept);
        text code = {0};
        slice_write(&slice, &code);
        text_free(&code);
        static kernel_signature signature;
        memset(&signature, 0, sizeof signature);
        succeeded(signature_read_tokens(&slice, &signature));
    }
    slice_free(&slice);
}

/* A log quotes the user's lines and file names. */
void fuzz_compiler_log(byte_span input)
{
    /* The named files are read, and must be in this folder. */
    if (strchr(input.data, '/'))
        return;
    source_input source = {.path = "fuzz.cu",
                           .contents = string_span("#define N 4\n\tint y = z; // \\\nfloat x\n")};
    MUST_HOLD(!succeeded(diagnostics_fail(&source, input.data)));
    text warnings = {0};
    diagnostics_list_surprises(&source, input.data, &warnings);
    text_free(&warnings);
    source_warning warning;
    diagnostics_read_warning(string_span(input.data), &warning);
    undefined_list uses = {0};
    succeeded(diagnostics_list_undefined(input.data, &uses));
    free(uses.items);
}
