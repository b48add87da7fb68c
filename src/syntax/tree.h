/* The syntax tree of a function, with each name tied to its variable. */
#pragma once

#include "syntax/lexemes.h"

/* The comments list the parts. One that is absent is NULL. */
typedef enum node_kind {
    NODE_LITERAL, /* also a sizeof, whose operand is its part unless that is a type */
    NODE_NAME,
    NODE_GROUP,    /* in round brackets */
    NODE_UNARY,    /* with ++ and -- on either side */
    NODE_BINARY,   /* left, right */
    NODE_ASSIGN,   /* target, value */
    NODE_CHOICE,   /* condition, then, otherwise */
    NODE_INDEX,    /* array, index */
    NODE_MEMBER,   /* the object; `mark` is the member's name */
    NODE_CAST,     /* operand */
    NODE_CALL,     /* the arguments, after the object of a method; then `inlined` */
    NODE_LIST,     /* in braces, or the arguments of a constructor */
    NODE_VARIABLE, /* the dimensions, then the initialiser */

    NODE_DECLARATION, /* the variables */
    NODE_EXPRESSION,  /* none for an empty statement, a label or a static_assert */
    NODE_BLOCK,
    NODE_IF,      /* condition, then, otherwise */
    NODE_LOOP,    /* of any kind: see loop_part */
    NODE_SWITCH,  /* value, body */
    NODE_JUMP,    /* `mark` is break, continue or return; the value */
    NODE_FUNCTION /* the parameters, then the body */
} node_kind;

enum loop_part { LOOP_START, LOOP_CONDITION, LOOP_STEP, LOOP_BODY };

typedef enum number_class {
    CLASS_OTHER,  /* a struct, or a template's parameter */
    CLASS_NARROW, /* an integer that is shorter than an int */
    CLASS_INTEGER,
    CLASS_FLOAT
} number_class;

typedef struct type_facts {
    const lexeme *first; /* the specifiers, which end before any `*` */
    const lexeme *end;
    number_class numbers; /* for a pointer, those that it leads to */
    int pointer_depth;
    size_t dimension_count;
    bool is_wide; /* of 64 bits */
    bool is_unsigned;
    bool is_reference;
    bool is_const; /* for a pointer, what it leads to */
    bool is_restricted;
    bool is_shared;
    bool is_deduced;
} type_facts;

typedef enum variable_scope {
    SCOPE_LOCAL,
    SCOPE_PARAMETER,
    SCOPE_FILE,
    SCOPE_UNDECLARED /* built in, an enumerator or a template's parameter */
} variable_scope;

typedef struct node {
    node_kind kind;
    const lexeme *first;
    const lexeme *end;
    const lexeme *mark; /* its operator, keyword or name */
    LIST(struct node *) parts;
    struct node *parent;
    struct node *following; /* in the order of the text, with each node before its parts */
    struct node *after;     /* the first that follows all its parts; NULL at the end */
    size_t order;           /* its place in that order */
    size_t last_order;      /* that of its last part */

    type_facts type;       /* of a variable, a cast, or what a function of the user's returns */
    variable_scope scope;  /* of a variable */
    struct node *value;    /* a variable's initialiser */
    struct node *variable; /* of a name */

    bool is_method;             /* of a call */
    const struct node *callee;  /* a call's function, if it is the user's and could be read */
    const struct node *inlined; /* what a callee that only returns a value comes to */

    /* For the tree's user to set. */
    bool is_written; /* a name is, here; a variable is, anywhere after its initialiser */
    bool is_opaque;  /* a variable stands for itself, and not for its initialiser */
} node;

typedef LIST(const node *) node_list;

bool node_list_has(const node_list *list, const node *sought);

#define FOR_EACH_NODE(each, root) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                 \
    for (const node *each = (root); (root) && (each) != (root)->after; (each) = (each)->following)

static inline node *node_part(const node *whole, size_t index)
{
    return whole && index < whole->parts.count ? whole->parts.items[index] : NULL;
}

static inline node *node_last_part(const node *whole)
{
    return node_part(whole, whole->parts.count - 1);
}

static inline bool node_is_statement(const node *asked)
{
    return asked->kind >= NODE_DECLARATION;
}

static inline bool node_is_before(const node *first, const node *second)
{
    return first->last_order < second->order;
}

/* A node contains itself. Either may be NULL. */
static inline bool node_contains(const node *outer, const node *inner)
{
    return outer && inner && inner->order >= outer->order && inner->order <= outer->last_order;
}

/* Whether it is of that kind, with one of the patterns as its mark. It may be NULL. */
static inline bool node_is(const node *asked, node_kind kind, const char *marks)
{
    return asked && asked->kind == kind && lexeme_is(asked->mark, marks);
}

/* In the kernel: one that was inlined has the line of its call. */
int node_line(const node *asked);

/* What it comes to without brackets and inlined calls. It may be NULL. */
const node *node_bare(const node *wrapped);

/* The variable that a bare node names, or NULL. */
const node *node_variable(const node *asked);

/* The innermost one of that kind around it, or NULL. */
const node *node_enclosing(const node *inner, node_kind kind);
const node *node_statement_of(const node *inner);

/* For the statement that an expression is part of. */
bool node_is_in_loop_header(const node *statement);

/* The statement inside any braces that hold only it. */
const node *node_lone_statement(const node *wrapped);

/* The next or the previous statement of its block, or NULL. */
const node *node_neighbour(const node *statement, int direction);

bool lexemes_equal(const lexeme *first, const lexeme *end, const lexeme *other,
                   const lexeme *other_end);

/* Of a function's call, the `(` after its name and any template arguments. */
const lexeme *node_call_opening(const node *call);

/* Whether they are the same operations on the same variables. */
bool nodes_equal(const node *first, const node *second);

/* The first name of that variable in it, or NULL. */
const node *node_find_name(const node *root, const node *variable);
bool node_writes(const node *root, const node *variable);

/* The statement that a break or a continue leaves, or the function for a return. */
const node *node_jump_target(const node *jump);

/* The first jump in it that leaves it, or NULL. */
const node *node_find_exit(const node *root);
