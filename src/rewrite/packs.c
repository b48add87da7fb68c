/* Wide accesses. An array is packed only if every turn reaches its element, since a pack must not
 * touch what the kernel would not have. */
#include "rewrite/packs.h"

#include "rewrite/aliasing.h"
#include "rewrite/domain_code.h"
#include "rewrite/effects.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

static size_t element_bytes(const rewriter *state, const memory_access *access)
{
    const parameter *slot = rewriter_slot_of(state, access->array);
    size_t bytes = slot && slot->type != WW_TYPE_BYTES ? parameter_item_bytes(slot) : 0;
    return bytes < WIDEST_REQUEST_BYTES && (bytes & (bytes - 1)) == 0 ? bytes : 0;
}

static bool can_start_pack(rewriter *state, const domain *threads, const memory_access *access)
{
    index_step step =
        index_step_of(state, &access->index, threads->axes[0].variable, state->kernel);
    size_t bytes = element_bytes(state, access);
    return bytes > 0 && step.is_literal && step.elements == 1 &&
           value_is_steady(state, node_part(access->element, 0), state->kernel, NULL) &&
           (polynomial_constant(&access->index) + threads->axes[0].start) * (int64_t)bytes %
                   WIDEST_REQUEST_BYTES ==
               0;
}

/* Its address is written out before the turn, with only the variables that lead to it. */
static bool has_plain_address(rewriter *state, const node *element)
{
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->element != element && value_needs_node(state, element, each->element))
            return false;
    return element->kind != NODE_CALL && element->kind != NODE_MEMBER &&
           !element->first->is_foreign;
}

/* Whether threads of another row or plane may have the same element. */
static bool is_common_element(rewriter *state, const domain *threads, const memory_access *access)
{
    FOR_EACH_NODE (each, state->body) {
        bool is_kept = value_position_axis(each, "blockIdx") >= (int)threads->axis_count;
        if (!is_kept && (!each->is_opaque || each == threads->axes[0].variable))
            continue;
        index_step step =
            index_step_of(state, &access->index, is_kept ? value_atom(state, each) : each, NULL);
        if (!step.is_linear || step.is_none || index_step_is_short(step))
            return true;
    }
    return false;
}

static bool gather_array(rewriter *state, const domain *threads, packed_array *packed)
{
    node_list whole_stores = {0};
    bool has_other_index = false;
    bool is_written_elsewhere = false;
    FOR_EACH (const memory_access, each, state->accesses) {
        if (each->array != packed->first->array)
            continue;
        if (!polynomials_equal(&each->index, &packed->first->index) ||
            !has_plain_address(state, each->element)) {
            has_other_index = true;
            is_written_elsewhere |= each->is_written;
            continue;
        }
        APPEND(&state->space, &packed->elements, each->element);
        if (each->is_written && !each->has_members)
            APPEND(&state->space, &whole_stores, each->element);
        packed->is_loaded |= each->is_read;
        packed->is_stored |= each->is_written;
    }
    packed->is_loaded |= !effects_always_reach(threads->work, &whole_stores, &threads->passed);
    /* What is stored back unchanged would undo another thread's store. */
    if (packed->is_loaded && packed->is_stored && is_common_element(state, threads, packed->first))
        return false;
    return !is_written_elsewhere && !(packed->is_stored && has_other_index) &&
           effects_always_reach(threads->work, &packed->elements, &threads->passed);
}

static const packed_array *pack_of(const pack_plan *plan, const memory_access *access)
{
    FOR_EACH (const packed_array, each, plan->arrays)
        if (node_list_has(&each->elements, access->element))
            return each;
    return NULL;
}

pack_plan packs_find(rewriter *state, const domain *threads)
{
    pack_plan plan = {.width = WIDEST_REQUEST_BYTES};
    FOR_EACH (const memory_access, each, state->accesses) {
        packed_array packed = {.first = each};
        if (threads->has_conditions || pack_of(&plan, each) ||
            !has_plain_address(state, each->element) || !can_start_pack(state, threads, each) ||
            !gather_array(state, threads, &packed))
            continue;
        APPEND(&state->space, &plan.arrays, packed);
        uint32_t width = WIDEST_REQUEST_BYTES / larger(element_bytes(state, each), 1);
        if (width <= plan.width) {
            plan.width = width;
            plan.widest_type = write_type_of_access(state, &(memory_access){.array = each->array});
        }
    }
    return plan;
}

static const char *write_array(rewriter *state, const node *array)
{
    return array->kind == NODE_VARIABLE ? write_name_of(state, array)
                                        : write_node(state, array, NULL);
}

/* A pack hides a store from whatever follows it in the turn, which matters if the arrays are one.
 */
static const char *write_apart_conditions(rewriter *state, const pack_plan *plan,
                                          const char *conditions)
{
    FOR_EACH (const memory_access, store, state->accesses) {
        FOR_EACH (const memory_access, other, state->accesses) {
            bool may_follow = other->is_written || node_enclosing(store->element, NODE_LOOP) ||
                              !node_is_before(other->element, store->element);
            const node *assignment = store->place->parent;
            bool is_operand = !other->is_written && assignment->kind == NODE_ASSIGN &&
                              node_contains(assignment, other->element) &&
                              effects_is_discarded(assignment) &&
                              node_enclosing(assignment, NODE_LOOP) ==
                                  node_enclosing(node_statement_of(assignment), NODE_LOOP);
            if (!store->is_written || !may_follow || is_operand ||
                !(pack_of(plan, store) || pack_of(plan, other)) ||
                !accesses_may_alias(state, store, other))
                continue;
            bool is_ordered = store->array->order < other->array->order;
            const char *test =
                TEXT(state, "%s != %s", write_array(state, (is_ordered ? store : other)->array),
                     write_array(state, (is_ordered ? other : store)->array));
            if (!strstr(TEXT(state, "\n%s ", conditions), TEXT(state, "\n%s ", test)))
                conditions = write_joined(state, conditions, " &&\n", test);
        }
    }
    return conditions;
}

typedef struct pack_code {
    const char *addresses;
    const char *conditions;
    const char *loads;
    const char *stores;
    node_list elements;
    replacement_list changes;
} pack_code;

static void write_pack(rewriter *state, const packed_array *packed, pack_code *code)
{
    const memory_access *access = packed->first;
    const char *pack = write_name_for_array(state, "", access->array, "_pack");
    const char *pointer = write_name_for_array(state, "", access->array, "_at");
    const char *type = write_type_of_access(state, &(memory_access){.array = access->array});
    if (!type)
        DECLINE(state, access->element, "the type of `%.*s` cannot be named",
                WORD_OF(access->array->mark));
    write_bind(state, "pointer", pointer);
    write_bind(state, "qualifier", packed->is_stored ? "" : "const ");
    write_bind(state, "type", type);
    write_bind(state, "element",
               write_node(state, access->has_members ? access->element : access->place, NULL));
    code->addresses =
        write_lines(state, code->addresses, write_section(state, embedded_packs, "address"));
    code->conditions = write_joined(state, code->conditions, " &&\n",
                                    write_section(state, embedded_packs, "is aligned"));
    const char *declared = TEXT(state, "%s<%s, %s> %s", write_word(state, "Pack"), type,
                                write_word(state, "width"), pack);
    code->loads = write_lines(state, code->loads,
                              packed->is_loaded ? TEXT(state, "%s = *%s;", declared, pointer)
                                                : TEXT(state, "%s;", declared));
    if (packed->is_stored)
        code->stores = write_lines(state, code->stores, TEXT(state, "*%s = %s;", pointer, pack));
    APPEND(&state->space, &code->elements, access->element);
    FOR_EACH (const memory_access, each, state->accesses)
        if (node_list_has(&packed->elements, each->element))
            write_replace_element(state, &code->changes, each->element,
                                  TEXT(state, "%s.at[%s]", pack, write_word(state, "k")));
}

const char *packs_write_turn(rewriter *state, const domain *threads, const pack_plan *plan,
                             const char *const values[3], const replacement_list *changes)
{
    write_helper(state, embedded_packs, "helper");
    pack_code code = {"", "", "", "", .changes = write_copy_changes(state, changes)};
    FOR_EACH (const packed_array, each, plan->arrays)
        write_pack(state, each, &code);
    axis_values at_first = {{values[0], values[1], values[2]}};
    axis_values at_each = at_first;
    at_each.of[0] = TEXT(state, "%s + %s", values[0], write_word(state, "k"));
    node_list bounds = domain_variables_of_bounds(state, threads);
    write_bind(state, "needs",
               domain_write_needs(state, threads, at_first, &code.elements, &bounds));
    write_bind(state, "addresses", code.addresses);
    write_bind(state, "conditions", write_apart_conditions(state, plan, code.conditions));
    write_bind(state, "loads", code.loads);
    write_bind(state, "stores", code.stores);
    write_bind(state, "packed_turn", domain_write_turn(state, threads, at_each, &code.changes));
    write_bind(state, "plain_turn", domain_write_turn(state, threads, at_each, changes));
    write_bind(state, "first_item", values[0]);
    write_bind(state, "end", domain_write_end(state, &threads->axes[0], "<"));
    return write_section(state, embedded_packs, "turn");
}
