/* Rows and columns that come from one number. */
#include "rewrite/split.h"

#include "rewrite/evaluation.h"
#include "rewrite/gates.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

typedef struct split {
    const node *number;
    const node *width;
    node *row;
    node *column;
} split;

static const node *without_casts(const node *value)
{
    value = node_bare(value);
    while (value && value->kind == NODE_CAST && value->type.numbers == CLASS_INTEGER)
        value = node_bare(node_part(value, 0));
    return value;
}

static bool have_one_value(rewriter *state, const node *first, const node *second)
{
    polynomial values[] = {value_of(state, first), value_of(state, second)};
    return polynomials_equal(&values[0], &values[1]);
}

/* The other factor, if it is a product with `width`. */
static const node *divide(rewriter *state, const node *product, const node *width)
{
    product = without_casts(product);
    while (product->variable && value_follows_initialiser(product->variable) &&
           !node_contains(product->variable, product))
        product = without_casts(product->variable->value);
    for (size_t side = 0; node_is(product, NODE_BINARY, "*") && side < 2; side++)
        if (have_one_value(state, node_part(product, side), width))
            return without_casts(node_part(product, !side));
    return NULL;
}

/* The operation that gives an integer variable its only value, if it has one of those marks. */
static const node *operation_of(const node *variable, const char *marks)
{
    if (variable->kind != NODE_VARIABLE || !value_follows_initialiser(variable) ||
        (variable->type.numbers != CLASS_INTEGER && !variable->type.is_deduced))
        return NULL;
    const node *value = without_casts(variable->value);
    return node_is(value, NODE_BINARY, marks) && node_variable(node_part(value, 0)) ? value : NULL;
}

static bool is_column(rewriter *state, const node *variable, const split *found)
{
    const node *operation = operation_of(variable, "% -");
    if (!operation || node_variable(node_part(operation, 0)) != found->number ||
        variable->parent->parent != found->row->parent->parent)
        return false;
    const node *operand = node_part(operation, 1);
    return lexeme_is(operation->mark, "%")
               ? have_one_value(state, operand, found->width)
               : node_variable(divide(state, operand, found->width)) == found->row;
}

static bool find_split(rewriter *state, split *found)
{
    for (node *row = state->kernel; row; row = row->following) {
        const node *quotient = operation_of(row, "/");
        if (!quotient || !value_varies_by_thread(state, quotient) ||
            !value_is_uniform(state, node_part(quotient, 1)) ||
            value_class(state, quotient) != CLASS_INTEGER)
            continue;
        *found = (split){node_variable(node_part(quotient, 0)), node_part(quotient, 1), row, NULL};
        for (found->column = state->kernel; found->column; found->column = found->column->following)
            if (is_column(state, found->column, found))
                return true;
    }
    return false;
}

bool split_exists(rewriter *state)
{
    return find_split(state, &(split){0});
}

static bool is_later_use(const split *found, const node *name)
{
    return name->variable == found->number && node_is_before(found->row, name) &&
           node_is_before(found->column, name) && node_contains(found->row->parent->parent, name);
}

static bool launch_is_too_small(rewriter *state, const node *rows, const node *width)
{
    thread_state known = {.has_parameters = true};
    int64_t height;
    int64_t columns;
    return evaluate(state, rows, &known, &height) && evaluate(state, width, &known, &columns) &&
           (double)height * (double)columns >
               (double)state->given->grid[0] * state->given->block[0];
}

static thread_axis bounded_axis(rewriter *state, node *variable, const node *bound)
{
    const char *extent =
        bound && value_is_uniform(state, bound) ? evaluate_as_extent(state, bound) : NULL;
    bool fits = extent && strlen(extent) < EXTENT_BYTES;
    return (thread_axis){.variable = variable, .bound = fits ? bound : NULL, .extent = extent};
}

void split_domain(rewriter *state, domain *threads)
{
    const thread_axis *flat = &threads->axes[0];
    split found;
    if (threads->used_count > 1 || !find_split(state, &found) || flat->variable != found.number ||
        flat->start != 0 || flat->is_inclusive || flat->counter)
        return;
    FOR_EACH_NODE (each, state->body)
        if (is_later_use(&found, each) && !gates_contain(threads, each))
            return;
    domain plane = flat->bound ? *threads : (domain){.used_count = 1};
    plane.axis_count = 2;
    plane.is_split = true;
    plane.axes[0] = bounded_axis(state, found.column, found.width);
    plane.axes[0].loop = flat->loop;
    plane.axes[1] = bounded_axis(state, found.row,
                                 flat->bound ? divide(state, flat->bound, found.width) : NULL);
    if (!flat->bound && plane.axes[0].bound)
        gates_read(state, state->body, &plane);
    if (plane.axes[0].bound && plane.axes[1].bound &&
        node_contains(found.row->parent->parent, plane.work) &&
        (flat->loop || !launch_is_too_small(state, plane.axes[1].bound, found.width)))
        *threads = plane;
}

void split_spell_out_number(rewriter *state)
{
    split found;
    if (!find_split(state, &found))
        return;
    const char *row = write_name_of(state, found.row);
    if (found.number->type.is_wide && !found.row->type.is_wide)
        row = TEXT(state, "(%s)%s", write_type_of(state, found.number), row);
    const char *sum = TEXT(state, "%s * %s + %s", row, write_operand(state, found.width, "*"),
                           write_name_of(state, found.column));
    FOR_EACH_NODE (each, state->body) {
        bool is_later = each->kind == NODE_VARIABLE && node_is_before(found.row, each);
        if (is_later && each != found.column && code_has_name(sum, each))
            return;
    }
    FOR_EACH_NODE (each, state->body)
        if (is_later_use(&found, each) && !node_is(each->parent, NODE_BINARY, "< <= > >="))
            write_replace(state, &state->changes, each,
                          each->parent->kind == NODE_INDEX ? sum : TEXT(state, "(%s)", sum));
}
