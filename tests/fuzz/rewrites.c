/* The fuzz target for the syntax tree and the rewrites. No preprocessor or compiler is started. */
#include "fuzz.h"
#include "rewrite/rewrite.h"
#include "source/signature/from_tokens.h"

#include <string.h>

/* With no compiler to tell, a name that is ever subscripted is a float array, and any other an int.
 */
static void guess_slots(byte_span source, kernel_signature *signature)
{
    for (size_t i = 0; i < signature->parameter_count; i++) {
        parameter *slot = &signature->slots[signature->slot_count++];
        char subscripted[NAME_BYTES];
        FORMAT(subscripted, "%s[", signature->parameters[i].name);
        bool is_pointer = memmem(source.data, source.size, subscripted, strlen(subscripted));
        *slot = (parameter){.type = is_pointer ? WW_TYPE_FLOAT32 : WW_TYPE_INT32,
                            .lanes = 1,
                            .size_bytes = is_pointer ? sizeof(void *) : sizeof(int32_t),
                            .is_pointer = is_pointer};
        FORMAT(slot->name, "%s", signature->parameters[i].name);
    }
}

static void rewrite_in_turn(const rewrite_subject *subject, byte_span source)
{
    rewritten file = {0};
    text_append(&file.source, source.data, source.size);
    for (rewrite_kind kind = 0; kind < REWRITE_COUNT; kind++) {
        unsigned form = 1 + (unsigned)(source.size % rewrite_table[kind].form_count);
        rewrite_outcome outcome = rewrite_apply(subject, kind, form, &file);
        MUST_HOLD(outcome.words[0] != '\0');
    }
    text_free(&file.source);
}

void fuzz_rewrites(byte_span input)
{
    static kernel_image image;
    static job work = {.images = {&image}, .layout = {.launch_count = 1, .buffer_count = 1}};
    bool is_tiled = memmem(input.data, input.size, "threadIdx.y", strlen("threadIdx.y"));
    work.layout.launches[0].shape = (launch_shape){{4, 1, 1}, {32, is_tiled ? 8 : 1, 1}, 0};
    work.layout.buffers[0] = (job_buffer){.type = WW_TYPE_FLOAT32, .count = 64};
    memset(&image.signature, 0, sizeof image.signature);

    source_input source = {"fuzz.cu", input, .is_as_is = true};
    source_slice slice;
    if (succeeded(slice_create(&source, NOMINAL_ARCHITECTURE, &slice)) &&
        succeeded(signature_read_tokens(&slice, &image.signature))) {
        guess_slots(input, &image.signature);
        rewrite_subject subject = {.source = source, .work = &work, .multiprocessors = 1};
        rewrite_subject_read(&subject);
        rewrite_in_turn(&subject, input);
        rewrite_subject_free(&subject);
    }
    slice_free(&slice);
}
