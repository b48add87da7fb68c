/* The front end's steps, in order. */
#include "source/slice/slice.h"

#include "source/repair.h"
#include "source/slice/conditions.h"
#include "source/slice/entry.h"
#include "source/slice/marking.h"
#include "source/slice/templates.h"
#include "source/slice/write.h"

#include <string.h>

static ww_status check_is_text(const source_input *input)
{
    if (input->contents.size > SOURCE_LIMIT_BYTES)
        return FAIL(WW_ERROR_ARGUMENT, "%s is larger than the limit of %d MiB", input->path,
                    SOURCE_LIMIT_BYTES >> 20);
    if (string_ends(input->path, ".ipynb"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a whole notebook\n  copy the kernel's cell into a .cu file, with or "
                    "without its magics",
                    input->path);
    if (input->contents.size > 0 && memchr(input->contents.data, '\0', input->contents.size))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s holds NUL bytes, so it is UTF-16 or not source text\n  save it as UTF-8",
                    input->path);
    return WW_OK;
}

static ww_status read_tokens(const source_input *input, int architecture, source_slice *slice)
{
    if (input->is_as_is)
        return tokens_read_repaired(input->contents, input->path, &slice->tokens);
    WW_TRY(source_repair(input->contents, input->path, &slice->repaired, &slice->source.warnings));
    source_input repaired = *input;
    repaired.contents = text_span(&slice->repaired);
    host_compiler compiler;
    slice->is_as_is = host_compiler_find(&compiler) != WW_OK;
    if (slice->is_as_is)
        return tokens_read(repaired.contents, input->path, &slice->tokens);
    WW_TRY(preprocess(&compiler, &repaired, architecture, &slice->source));
    return tokens_read(text_span(&slice->source.code), input->path, &slice->tokens);
}

/* Spaces in their place could cut an operator in two, so they are not repaired. */
static ww_status refuse_colour_codes(const token_list *tokens)
{
    for (const token *each = tokens->code.items + 1; each->kind != TOKEN_END; each++)
        if (*each->start == '\033')
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s:%d: the line holds a terminal's colour codes\n  save the source again "
                        "without colours",
                        each->file, each->line);
    return WW_OK;
}

ww_status slice_read(const source_input *input, int architecture, source_slice *slice)
{
    *slice = (source_slice){.is_as_is = input->is_as_is, .is_for_host = input->is_host_function};
    WW_TRY(check_is_text(input));
    WW_TRY(read_tokens(input, architecture, slice));
    WW_TRY(refuse_colour_codes(&slice->tokens));
    WW_TRY(items_split(&slice->tokens, &slice->items));
    items_link_specialisations(&slice->items);
    return WW_OK;
}

ww_status slice_reach(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_read(input, architecture, slice));
    WW_TRY(slice_choose_entry(input, slice));
    return slice_mark_reached(slice);
}

ww_status slice_create(const source_input *input, int architecture, source_slice *slice)
{
    WW_TRY(slice_reach(input, architecture, slice));
    WW_TRY(slice_review_conditions(input, slice));
    if (!slice->is_for_host)
        slice_settle_names(slice);
    return WW_OK;
}
