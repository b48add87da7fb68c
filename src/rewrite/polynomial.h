/* Sums of products with whole factors, which is what most indices are. Pure: data in, data out. */
#pragma once

#include "syntax/tree.h"

#include <stdint.h>

enum { MOST_TERMS = 12, MOST_ATOMS = 4 };

/* An atom is a variable, or the one node that stands for all that equal it. */
typedef struct term {
    int64_t factor;
    size_t atom_count;
    const node *atoms[MOST_ATOMS]; /* sorted */
} term;

/* Zeroed is 0. */
typedef struct polynomial {
    bool is_unknown; /* it grew past the limits, and equals nothing */
    size_t count;
    term terms[MOST_TERMS];
} polynomial;

polynomial polynomial_of_number(int64_t value);
polynomial polynomial_of_atom(const node *atom);

/* first + factor * second */
polynomial polynomial_add(const polynomial *first, int64_t factor, const polynomial *second);
polynomial polynomial_multiply(const polynomial *first, const polynomial *second);

bool polynomial_is_number(const polynomial *asked, int64_t *value);

/* Whether first - second is a number. */
bool polynomials_differ_by(const polynomial *first, const polynomial *second, int64_t *difference);
bool polynomials_equal(const polynomial *first, const polynomial *second);

int64_t polynomial_constant(const polynomial *asked);

/* Splits it as atom * *factor + *rest. */
void polynomial_divide(const polynomial *whole, const node *atom, polynomial *factor,
                       polynomial *rest);
