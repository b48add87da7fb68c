/* What the functions that a kernel calls may do. */
#include "rewrite/calls.h"

#define BLOCK_WORDS "__syncthreads* __shared__"
#define WARP_WORDS                                                                                 \
    "__syncwarp __shfl* __ballot* __any* __all* __activemask __match* __reduce* __threadfence* "   \
    "__nanosleep __pipeline* volatile asm __asm* cooperative_groups this_thread_block this_grid "  \
    "this_cluster coalesced_threads tiled_partition wmma cub"
#define ORDERING_WORDS "__threadfence* asm __asm* this_grid this_cluster"
#define UNKNOWN_WORDS "printf clock clock64 malloc free new delete __trap surf* cuda*"

void obstacle_note(obstacle *noted, const node *where, const char *words)
{
    if (!noted->words)
        *noted = (obstacle){words, where};
}

typedef struct search {
    rewriter *state;
    const node *call; /* NULL among types */
    bool *is_seen;    /* for each item */
} search;

static void note_word(const search *walk, const token *word, bool is_in_function)
{
    rewriter *state = walk->state;
    obstacle *found = NULL;
    if (token_is_any(word, BLOCK_WORDS))
        found = is_in_function ? &state->warp_work : &state->block_work;
    else if (token_is_any(word, WARP_WORDS " " POSITION_VARIABLES))
        found = &state->warp_work;
    else if (token_is_any(word, UNKNOWN_WORDS) ||
             (is_in_function && token_is_any(word, "atomic* static")))
        found = &state->unknown_work;
    if (token_is_any(word, ORDERING_WORDS))
        obstacle_note(&state->ordered_work, walk->call,
                      TEXT(state, "it uses %.*s, so other blocks may expect its atomics to be done",
                           (int)word->length, word->start));
    if (found && !found->words)
        obstacle_note(found, walk->call,
                      TEXT(state, "%s uses %.*s",
                           is_in_function ? "a function that it calls" : "it", (int)word->length,
                           word->start));
}

static void examine_declarations_of(const search *walk, const token *name);

static void examine_item(const search *walk, const item *declared)
{
    for (const token *word = declared->first; word < declared->end; word++) {
        if (word->kind != TOKEN_WORD)
            continue;
        note_word(walk, word, true);
        examine_declarations_of(walk, word);
    }
}

static void examine_declarations_of(const search *walk, const token *name)
{
    rewriter *state = walk->state;
    const item_list *list = &state->subject->expanded.items;
    for (size_t place = names_find(&list->names, name); names_match(&list->names, place, name);
         place++) {
        size_t index = list->names.items[place].item;
        const item *declared = &list->items.items[index];
        if (walk->is_seen[index] || !declared->first->is_kept ||
            item_is_marked(declared, "__global__"))
            continue;
        walk->is_seen[index] = true;
        if (declared->kind == ITEM_FUNCTION && declared->body)
            examine_item(walk, &(item){.first = declared->body, .end = declared->end});
        else if (declared->kind == ITEM_VARIABLE &&
                 !item_is_marked(declared, "const constexpr __constant__"))
            obstacle_note(&state->unknown_work, walk->call,
                          TEXT(state, "a function that it calls uses `%.*s`", (int)name->length,
                               name->start));
    }
}

static search start_search(rewriter *state, const node *call)
{
    size_t count = state->subject->expanded.items.items.count;
    return (search){state, call, workspace_allocate(&state->space, count * sizeof(bool))};
}

void calls_examine(rewriter *state, const node *call)
{
    if (call->inlined)
        return;
    search walk = start_search(state, call);
    for (const lexeme *each = call->is_method ? call->mark : call->first; each <= call->mark;
         each++)
        note_word(&walk, &each->word, false);
    examine_declarations_of(&walk, &call->mark->word);
}

void calls_examine_types(rewriter *state)
{
    search walk = start_search(state, NULL);
    FOR_EACH (const item, each, state->subject->expanded.items.items) {
        bool is_operator = each->kind == ITEM_FUNCTION &&
                           tokens_contain(each->first, each->parameters, "operator ::");
        if (!each->first->is_kept || !each->body || item_is_marked(each, "__global__") ||
            !(is_operator || each->kind == ITEM_TYPE))
            continue;
        for (const token *open = each->body + (each->kind == ITEM_TYPE); open < each->end; open++)
            if (token_is(open, "{"))
                examine_item(&walk,
                             &(item){.first = (token *)open, .end = token_after_group(open)});
    }
}

static bool parameter_allows_writing(const item *function, size_t index, bool is_pointer)
{
    token_range each = {0};
    for (size_t i = 0; i <= index; i++)
        if (!token_next_element(function->parameters, &each))
            return false;
    const token *mark = token_seek(each.first, "* & [ , )", "<");
    return (is_pointer || token_is(mark, "&")) && !tokens_contain(each.first, mark, "const");
}

bool call_may_write_argument(const rewriter *state, const node *call, const node *argument,
                             bool is_pointer)
{
    if (call->is_method)
        return true;
    size_t index = 0;
    while (node_part(call, index) != argument)
        index++;
    const item_list *list = &state->subject->expanded.items;
    const token *name = &call->mark->word;
    bool is_declared = false;
    for (size_t place = names_find(&list->names, name); names_match(&list->names, place, name);
         place++) {
        const item *declared = &list->items.items[list->names.items[place].item];
        if (declared->kind != ITEM_FUNCTION)
            continue;
        if (parameter_allows_writing(declared, index, is_pointer))
            return true;
        is_declared = true;
    }
    return !is_declared && (is_pointer ? !token_is(name, "__ld*") : token_is(name, "swap"));
}
