/* What one rewrite works with. */
#include "rewrite/rewriter.h"

void rewriter_require_none(rewriter *state, const obstacle *found)
{
    if (found->words)
        DECLINE(state, found->where, "%s", found->words);
}

void rewriter_describe(rewriter *state, const node *where, const char *change)
{
    state->change = change;
    state->change_line = node_line(where);
}

static bool spell_path(const node *atom, char path[NAME_BYTES])
{
    atom = node_bare(atom);
    const node *variable = atom->kind == NODE_VARIABLE ? atom : atom->variable;
    if (variable)
        return variable->scope == SCOPE_PARAMETER &&
               string_format(path, NAME_BYTES, "%.*s", WORD_OF(variable->mark));
    if (atom->kind != NODE_MEMBER || !spell_path(node_part(atom, 0), path))
        return false;
    size_t length = strlen(path);
    return string_format(path + length, NAME_BYTES - length, ".%.*s", WORD_OF(atom->mark));
}

const parameter *rewriter_slot_of(const rewriter *state, const node *atom)
{
    char path[NAME_BYTES];
    return spell_path(atom, path) ? signature_find(state->signature, path) : NULL;
}
