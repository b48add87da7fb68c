/* Inline PTX. The CPU runs the one idiom that CUDA C has no other spelling for: reading a lane's
 * number or mask. */
#include "backend/cpu/function.h"

#include <ctype.h>
#include <string.h>

#define LANE "(ww::thread_rank() % 32)"

static const char *const registers[][2] = {
    {"laneid", ") = " LANE},
    {"lanemask_eq", ") = 1u << " LANE},
    {"lanemask_lt", ") = (1u << " LANE ") - 1"},
    {"lanemask_le", ") = (2u << " LANE ") - 1"},
    {"lanemask_ge", ") = ~0u << " LANE},
    {"lanemask_gt", ") = ~1u << " LANE},
};

/* What closes the assignment that stands for the instruction in this string, or NULL. */
static const char *translate(const token *string)
{
    char packed[64];
    size_t length = 0;
    for (size_t i = 0; i < string->length && length + 1 < sizeof packed; i++)
        if (!isspace((unsigned char)string->start[i]))
            packed[length++] = string->start[i];
    packed[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        char doubled[64];
        char single[64];
        FORMAT(doubled, "\"mov.u32%%0,%%%%%s;\"", registers[i][0]);
        FORMAT(single, "\"mov.u32%%0,%%%s;\"", registers[i][0]);
        if (string_equal(packed, doubled) || string_equal(packed, single))
            return registers[i][1];
    }
    return NULL;
}

/* asm("mov.u32 %0, %%laneid;" : "=r"(lane)) becomes ((lane) = ...). */
static bool rewrite(token *keyword)
{
    token *open = keyword + 1 + token_is_any(keyword + 1, "volatile __volatile__");
    if (!token_is(open, "(") || open[1].kind != TOKEN_STRING || !token_is(open + 2, ":") ||
        !token_is(open + 3, "\"=r\"") || !token_is(open + 4, "("))
        return false;
    token *after_operand = token_after_group(open + 4);
    const char *assignment = translate(open + 1);
    if (!assignment || !token_is(after_operand, ")"))
        return false;
    for (token *word = keyword; word < open + 4; word++)
        word->replacement = word == open ? "(" : "";
    after_operand[-1].replacement = assignment;
    return true;
}

ww_status cpu_rewrite_assembly(source_slice *slice)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && token_is_any(word, "asm __asm __asm__") && !rewrite(word))
            return cpu_refuse(word, "inline PTX");
    return WW_OK;
}
