/* A launch formula as numbers, as the words of a recipe, and as C. */
#include "rewrite/launch_formula.h"

#include "options/expression.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

number job_get_integer(const job *work, const parameter *slot)
{
    any_element element;
    memcpy(&element, work->layout.launches[0].parameters.bytes + slot->offset_bytes,
           slot->size_bytes);
    return element_get(slot->type, &element, 0);
}

static ww_status look_up_slot(void *context, const char *name, number *value)
{
    const job *work = context;
    const parameter *slot = signature_find(&work->images[0]->signature, name);
    if (!slot || !parameter_is_integer(slot))
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is not an integer parameter", name);
    *value = job_get_integer(work, slot);
    return WW_OK;
}

ww_status launch_formula_evaluate(const launch_formula *formula, const job *work,
                                  launch_shape *shape)
{
    for (int axis = 0; axis < 3; axis++) {
        const grid_axis *along = &formula->grid[axis];
        number blocks = along->is_kept ? work->layout.launches[0].shape.grid[axis] : 1;
        if (along->extent[0]) {
            WW_TRY(expression_evaluate(string_span(along->extent), DIVIDE_DOWN,
                                       &(name_scope){look_up_slot, (void *)work}, &blocks));
            blocks = fmaxl(ceill(blocks / along->per_block), 1);
        }
        if (along->most_blocks > 0)
            blocks = fminl(blocks, along->most_blocks);
        if (!(blocks <= INT32_MAX))
            return FAIL(WW_ERROR_ARGUMENT, "%s needs more blocks than a grid holds", along->extent);
        shape->grid[axis] = (uint32_t)blocks;
        shape->block[axis] = formula->block[axis];
    }
    return WW_OK;
}

/* Of the name or the number that starts here, without any fields; 1 for anything else. */
static size_t piece_length(const char *start)
{
    size_t length = 0;
    while (isalnum((unsigned char)start[length]) || start[length] == '_' || (start[length] & 0x80))
        length++;
    return larger(length, 1);
}

static bool is_name_at(const char *extent, const char *piece, const char *name)
{
    return (piece == extent || piece[-1] != '.') && piece_length(piece) == strlen(name) &&
           string_starts(piece, name);
}

bool launch_formula_uses(const launch_formula *formula, const char *parameter_name)
{
    for (int axis = 0; axis < 3; axis++) {
        const char *extent = formula->grid[axis].extent;
        for (const char *piece = extent; *piece; piece += piece_length(piece))
            if (is_name_at(extent, piece, parameter_name))
                return true;
    }
    return false;
}

static int grid_dimensions(const launch_formula *formula)
{
    int count = 3;
    while (count > 1 && !formula->grid[count - 1].extent[0] && !formula->grid[count - 1].is_kept)
        count--;
    return count;
}

/* Whether it can stand before a `/` as it is. */
static bool is_one_term(const char *extent)
{
    for (int depth = 0; *extent; extent++) {
        depth += (*extent == '(') - (*extent == ')');
        if (depth == 0 && strchr("+-", *extent))
            return false;
    }
    return true;
}

/* Returns false unless the axis has the same blocks for all arguments. */
static bool write_constant(const grid_axis *along, text *written)
{
    number extent = 1;
    if (along->extent[0] &&
        expression_evaluate(string_span(along->extent), DIVIDE_DOWN, NULL, &extent) != WW_OK)
        return false;
    number blocks = fmaxl(ceill(extent / (number)larger(along->per_block, 1)), 1);
    text_printf(written, "%.0Lf", along->most_blocks ? fminl(blocks, along->most_blocks) : blocks);
    return true;
}

/* In a grid, `/` rounds up. */
static void write_axis_words(const grid_axis *along, text *words)
{
    bool needs_brackets = along->per_block > 1 && !is_one_term(along->extent);
    text_printf(words, "%smax(%s", along->most_blocks ? "min(" : "", needs_brackets ? "(" : "");
    for (const char *byte = along->extent; *byte; byte++)
        text_append(words, byte, *byte != ' ');
    text_add(words, needs_brackets ? ")" : "");
    if (along->per_block > 1)
        text_printf(words, "/%u", along->per_block);
    text_add(words, ",1)");
    if (along->most_blocks)
        text_printf(words, ",%u)", along->most_blocks);
}

void launch_formula_write_grid(const launch_formula *formula, const char *old_grid, text *words)
{
    byte_span rest = string_span(old_grid);
    for (int axis = 0; axis < grid_dimensions(formula); axis++) {
        text_add(words, axis ? "," : "");
        byte_span old_axis = rest.data ? span_take_expression(&rest) : string_span("1");
        if (formula->grid[axis].is_kept)
            text_append(words, old_axis.data, old_axis.size);
        else if (!write_constant(&formula->grid[axis], words))
            write_axis_words(&formula->grid[axis], words);
    }
}

/* The first name of each product or sum is widened, so that the rest of it cannot overflow. */
static void substitute(const char *extent, const kernel_signature *signature,
                       const char *const *arguments, text *code)
{
    bool can_overflow = strpbrk(extent, "*+") != NULL;
    bool is_wide = false;
    for (const char *piece = extent; *piece; piece += piece_length(piece)) {
        size_t index = 0;
        while (index < signature->parameter_count &&
               !is_name_at(extent, piece, signature->parameters[index].name))
            index++;
        if (index == signature->parameter_count) {
            text_append(code, piece, piece_length(piece));
            is_wide &= !strchr("+-(", *piece);
            continue;
        }
        text_printf(code, "%s%s", can_overflow && !is_wide ? "(long long)" : "", arguments[index]);
        is_wide = true;
    }
}

static void write_axis_code(const grid_axis *along, const char *extent, text *code)
{
    if (along->per_block == 1)
        text_printf(code, "%s < 1 ? 1 : ", extent);
    if (along->most_blocks)
        text_printf(code, "%s < %" PRIu64 " ? ", extent,
                    (uint64_t)along->most_blocks * along->per_block);
    if (along->per_block == 1)
        text_add(code, extent);
    else
        text_printf(code, is_one_term(along->extent) ? "%s / %u + 1" : "(%s) / %u + 1", extent,
                    along->per_block);
    if (along->most_blocks)
        text_printf(code, " : %u", along->most_blocks);
}

void launch_formula_write_code(const launch_formula *formula, const kernel_signature *signature,
                               const char *const *arguments, const char *old_grid, text *code)
{
    int dimensions = grid_dimensions(formula);
    text_add(code, dimensions > 1 ? "dim3(" : "");
    for (int axis = 0; axis < dimensions; axis++) {
        text_add(code, axis ? ", " : "");
        if (formula->grid[axis].is_kept) {
            text_printf(code, "dim3(%s).%c", old_grid, 'x' + axis);
            continue;
        }
        if (write_constant(&formula->grid[axis], code))
            continue;
        text extent = {0};
        substitute(formula->grid[axis].extent, signature, arguments, &extent);
        write_axis_code(&formula->grid[axis], text_string(&extent), code);
        code->failed |= extent.failed;
        text_free(&extent);
    }
    text_add(code, dimensions > 1 ? "), " : ", ");
    const uint32_t *block = formula->block;
    if (block[2] > 1)
        text_printf(code, "dim3(%u, %u, %u)", block[0], block[1], block[2]);
    else if (block[1] > 1)
        text_printf(code, "dim3(%u, %u)", block[0], block[1]);
    else
        text_printf(code, "%u", block[0]);
}
