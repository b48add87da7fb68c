/* Splitting tokens into declarations. Broken code gives odd items, never an error. */
#pragma once

#include "source/tokens.h"

enum { NAME_BYTES = 256 };

typedef enum item_kind {
    ITEM_OTHER,
    ITEM_FUNCTION,
    ITEM_TYPE, /* also a typedef, an alias or a using-declaration */
    ITEM_VARIABLE,
    ITEM_USING_NAMESPACE
} item_kind;

typedef struct item {
    item_kind kind;
    token *first;
    token *end;
    token *head_end;   /* where the specifiers and the first declarator's name end */
    token *name;       /* of a function or a struct; else NULL */
    token *parameters; /* a function's `(` */
    token *body;       /* the `{` of a function, struct or enum; else NULL */
    size_t scope;      /* its namespace, as an index in `scopes` */
    /* Set by items_link_specialisations(). */
    const struct item *primary; /* the template that this defines a specialisation of, or NULL */
    bool is_specialised;        /* it is some item's primary */
} item;

typedef struct declared_name {
    const token *name;
    size_t item;
} declared_name;

typedef LIST(declared_name) name_index;

void names_sort(name_index *names);
/* Where the word's first declaration would be among sorted names; its others follow it. */
size_t names_find(const name_index *names, const token *word);
bool names_match(const name_index *names, size_t position, const token *word);
bool names_contain(const name_index *names, const token *word);

typedef struct item_list {
    LIST(item) items;
    name_index names;   /* sorted */
    string_list scopes; /* such as "" and "image::" */
} item_list;

/* Splits a whole file, looking through `namespace` and `extern "C"`, whose own tokens it marks as
 * kept. The caller frees *list. */
ww_status items_split(token_list *tokens, item_list *list);
void items_free(item_list *list);

/* Reads the one declaration that starts at `first` and ends by `limit`. */
item item_read(token *first, token *limit);

/* Whether one of the words stands among the item's specifiers. */
bool item_is_marked(const item *declaration, const char *words);

/* Whether the word seems to name a parameter or a local variable of the function. */
bool item_declares_inside(const item *function, const token *word);

/* Whether the namespace is declared in the file. */
bool items_have_namespace(const item_list *list, const token *name);
