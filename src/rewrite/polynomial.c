/* Arithmetic on polynomials. */
#include "rewrite/polynomial.h"

#include <string.h>

polynomial polynomial_of_number(int64_t value)
{
    return (polynomial){.count = value != 0, .terms = {{.factor = value}}};
}

polynomial polynomial_of_atom(const node *atom)
{
    return (polynomial){.count = 1, .terms = {{1, 1, {atom}}}};
}

static void add_term(polynomial *sum, term added, int64_t factor)
{
    sum->is_unknown |= __builtin_mul_overflow(added.factor, factor, &added.factor);
    for (term *each = sum->terms; each < sum->terms + sum->count; each++) {
        if (each->atom_count != added.atom_count ||
            memcmp(each->atoms, added.atoms, added.atom_count * sizeof *added.atoms) != 0)
            continue;
        sum->is_unknown |= __builtin_add_overflow(each->factor, added.factor, &each->factor);
        if (each->factor == 0)
            *each = sum->terms[--sum->count];
        return;
    }
    if (sum->count == MOST_TERMS)
        sum->is_unknown = true;
    else if (added.factor != 0)
        sum->terms[sum->count++] = added;
}

polynomial polynomial_add(const polynomial *first, int64_t factor, const polynomial *second)
{
    polynomial sum = *first;
    sum.is_unknown |= second->is_unknown;
    for (size_t i = 0; i < second->count; i++)
        add_term(&sum, second->terms[i], factor);
    return sum;
}

static void insert_atom(term *product, const node *atom)
{
    size_t place = product->atom_count++;
    for (; place > 0 && product->atoms[place - 1]->order > atom->order; place--)
        product->atoms[place] = product->atoms[place - 1];
    product->atoms[place] = atom;
}

polynomial polynomial_multiply(const polynomial *first, const polynomial *second)
{
    polynomial result = {.is_unknown = first->is_unknown || second->is_unknown};
    for (const term *left = first->terms; left < first->terms + first->count; left++) {
        for (const term *right = second->terms; right < second->terms + second->count; right++) {
            if (left->atom_count + right->atom_count > MOST_ATOMS)
                return (polynomial){.is_unknown = true};
            term product = *left;
            for (size_t i = 0; i < right->atom_count; i++)
                insert_atom(&product, right->atoms[i]);
            add_term(&result, product, right->factor);
        }
    }
    return result;
}

int64_t polynomial_constant(const polynomial *asked)
{
    for (size_t i = 0; i < asked->count; i++)
        if (asked->terms[i].atom_count == 0)
            return asked->terms[i].factor;
    return 0;
}

bool polynomial_is_number(const polynomial *asked, int64_t *value)
{
    *value = polynomial_constant(asked);
    return !asked->is_unknown && asked->count == (*value != 0);
}

bool polynomials_differ_by(const polynomial *first, const polynomial *second, int64_t *difference)
{
    polynomial apart = polynomial_add(first, -1, second);
    return polynomial_is_number(&apart, difference);
}

bool polynomials_equal(const polynomial *first, const polynomial *second)
{
    int64_t difference;
    return polynomials_differ_by(first, second, &difference) && difference == 0;
}

void polynomial_divide(const polynomial *whole, const node *atom, polynomial *factor,
                       polynomial *rest)
{
    *factor = *rest = (polynomial){.is_unknown = whole->is_unknown};
    for (const term *each = whole->terms; each < whole->terms + whole->count; each++) {
        term reduced = {.factor = each->factor};
        bool has_atom = false;
        for (size_t i = 0; i < each->atom_count; i++) {
            if (has_atom || each->atoms[i] != atom)
                insert_atom(&reduced, each->atoms[i]);
            has_atom |= each->atoms[i] == atom;
        }
        add_term(has_atom ? factor : rest, reduced, 1);
    }
}
