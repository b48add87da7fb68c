/* Whether a guessed length or index takes a kernel out of an array, and which length would do. */
#include "runtime/sizes/lengths.h"

#include <math.h>
#include <string.h>

enum { MOST_FACTORS = 16, HIGHEST_POWER = 4 };

/* An array that is overrun in any case is not first made this many times longer. */
enum { LARGEST_OVERRUN_CONSTANT = 1024 };

/* Past this reach, doubling an argument could overflow an int. */
static const size_t longest_doubled = 1 << 27;

/* An integer argument of which a reach may be a product. Equal values prove nothing: 256 threads
 * with no guard reach 2*n if n is 128. So each is changed in turn, and the product is of those that
 * the reach is seen to follow. */
typedef struct factor {
    const parameter *argument;
    double value;
    double changed_value;
    double changed_reaches[MOST_PARAMETERS];
} factor;

typedef struct factor_list {
    size_t count;
    factor items[MOST_FACTORS];
} factor_list;

/* The term of a reach that grows fastest, without its constant. */
typedef struct leading_term {
    int powers[MOST_FACTORS];
    int degree;
    double value;
    size_t largest;      /* the factor with the largest value */
    bool has_other_part; /* the reach also grows with an argument that is no factor */
} leading_term;

static bool is_plain(const size_study *study, size_t array)
{
    const reach_array *asked = &study->launch.arrays[array];
    const parameter *pointer = asked->pointer;
    bool is_unused = !pointer->is_read && !pointer->is_written && !pointer->is_passed_on &&
                     !strchr(pointer->name, '.');
    return is_unused ||
           pointer_stays_below(study->signature, pointer, study->launch.parameters, asked->length);
}

static bool has_guessed_indices(const size_study *study)
{
    for (size_t i = 0; i < study->launch.array_count; i++)
        if (study->holds_indices[i])
            return true;
    return false;
}

/* Whether a guess could be why the kernel leaves the array. */
static bool is_in_doubt(const size_study *study, size_t array)
{
    return !is_plain(study, array) &&
           (!study->has_length[array] ||
            (has_guessed_indices(study) && study->launch.arrays[array].length < study->count));
}

static const parameter *find_row_length(const size_study *study, const array_reach *reach)
{
    size_t step = reach->with_more_blocks - reach->in_grid;
    if (step <= 1 || step % shape_block_threads(&study->launch.shape) == 0)
        return NULL;
    for (size_t i = 0; i < study->signature->slot_count; i++)
        if (integer_argument(&study->signature->slots[i], study->launch.parameters) == step)
            return &study->signature->slots[i];
    return NULL;
}

size_glance size_take_glance(size_study *study)
{
    size_glance seen = {0};
    bool has_doubt = false;
    for (size_t i = 0; i < study->launch.array_count; i++)
        has_doubt |= is_in_doubt(study, i);
    reach_answer answer;
    if (!has_doubt || !size_study_watch(study, &study->launch, REACH_GLANCE, &answer))
        return seen;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        const array_reach *reach = &answer.arrays[i];
        size_t end = study->has_grid ? reach->in_grid : reach->with_more_blocks;
        seen.has_overrun |= is_in_doubt(study, i) && end > study->launch.arrays[i].length;
        seen.has_untouched_array |= is_in_doubt(study, i) && end == 0;
        if (!seen.row_length && !study->has_grid)
            seen.row_length = find_row_length(study, reach);
    }
    return seen;
}

/* Whether integers below `limit` take the kernel to the array's very end. */
static bool indices_span(size_study *study, size_t array, size_t limit)
{
    reach_launch launch = study->launch;
    for (size_t i = 0; i < launch.array_count; i++)
        if (study->holds_indices[i])
            launch.arrays[i].values.first = (number)limit - 1;
    reach_answer answer;
    return limit > 0 && limit < study->count &&
           size_study_watch(study, &launch, REACH_EXTENTS, &answer) &&
           answer.arrays[array].in_grid == launch.arrays[array].length;
}

/* The array's length, or its number of rows; 0 if guessed integers do not index it. */
static size_t find_index_limit(size_study *study, size_t array)
{
    size_t length = study->launch.arrays[array].length;
    if (indices_span(study, array, length))
        return length;
    for (size_t i = 0; i < study->signature->slot_count; i++) {
        number width = integer_argument(&study->signature->slots[i], study->launch.parameters);
        if (width > 1 && length % (size_t)width == 0 &&
            indices_span(study, array, length / (size_t)width))
            return length / (size_t)width;
    }
    return 0;
}

size_t size_find_index_limit(size_study *study, const reach_answer *reach)
{
    size_t least = 0;
    for (size_t i = 0; i < study->launch.array_count; i++) {
        if (!study->has_length[i] || !is_in_doubt(study, i) ||
            reach->arrays[i].in_grid <= study->launch.arrays[i].length)
            continue;
        size_t limit = find_index_limit(study, i);
        if (limit > 0 && (least == 0 || limit < least))
            least = limit;
    }
    return least;
}

/* Where no guard bounds it, the launch is a part of the reach. */
static double reach_in(const reach_answer *answer, const reach_answer *original, size_t array)
{
    const array_reach *reach = &answer->arrays[array];
    return (double)(original->arrays[array].is_unbounded ? reach->in_grid
                                                         : reach->with_more_blocks);
}

static void try_factor(size_study *study, const reach_answer *original, bool is_halved,
                       factor *tried)
{
    reach_launch launch = study->launch;
    const parameter *argument = tried->argument;
    bool can_double = element_fits(argument->type, 2 * tried->value);
    tried->changed_value =
        (is_halved && tried->value > 1) || !can_double ? floor(tried->value / 2) : 2 * tried->value;
    element_set(argument->type, launch.parameters + argument->offset_bytes, 0,
                tried->changed_value);
    for (size_t i = 0; i < launch.array_count; i++)
        if (study->holds_indices[i] && tried->value == (double)study->count &&
            is_size_name(argument->name) && launch.arrays[i].values.first + 1 == tried->value)
            launch.arrays[i].values.first = tried->changed_value - 1;
    reach_answer changed;
    bool is_seen = size_study_watch(study, &launch, REACH_EXTENTS, &changed) && changed.is_complete;
    for (size_t i = 0; i < launch.array_count; i++)
        tried->changed_reaches[i] = reach_in(is_seen ? &changed : original, original, i);
}

static void try_factors(size_study *study, const reach_answer *reach, bool is_halved,
                        factor_list *factors)
{
    factors->count = 0;
    for (size_t i = 0; i < study->signature->slot_count && factors->count < MOST_FACTORS; i++) {
        const parameter *argument = &study->signature->slots[i];
        double value = (double)integer_argument(argument, study->launch.parameters);
        if (value < 1 || value > INT32_MAX || argument->type == WW_TYPE_BOOL)
            continue;
        factor *tried = &factors->items[factors->count++];
        *tried = (factor){.argument = argument, .value = value};
        try_factor(study, reach, is_halved, tried);
    }
}

static leading_term find_leading_term(const factor_list *factors, size_t array, double reach)
{
    leading_term term = {.value = 1};
    for (size_t i = 0; i < factors->count; i++) {
        const factor *each = &factors->items[i];
        double growth = log(fmax(each->changed_reaches[array], 1) / reach) /
                        log(each->changed_value / each->value);
        int power = (int)fmin(fmax(round(growth), 0), HIGHEST_POWER);
        term.has_other_part |= power == 0 && growth > 0;
        if (power > 0 && (term.degree == 0 || each->value > factors->items[term.largest].value))
            term.largest = i;
        term.powers[i] = power;
        term.degree += power;
        term.value *= pow(each->value, power);
    }
    return term;
}

static double changed_term(const factor_list *factors, const leading_term *term, size_t index)
{
    const factor *changed = &factors->items[index];
    return term->value * pow(changed->changed_value / changed->value, term->powers[index]);
}

static double slope(const factor_list *factors, const leading_term *term, size_t index,
                    size_t array, double reach)
{
    return (factors->items[index].changed_reaches[array] - reach) /
           (changed_term(factors, term, index) - term->value);
}

/* The constant before the term, or 0 if there is none. The slope gives it, so that neither a border
 * nor an overrun counts. A reach may fall short by a border, but not by rounding to blocks. */
static double find_constant(const factor_list *factors, const leading_term *term, size_t array,
                            double reach)
{
    if (term->degree == 0)
        return 0;
    double constant = round(slope(factors, term, term->largest, array, reach));
    for (size_t i = 0; i < factors->count; i++)
        if (term->powers[i] > 0 &&
            fabs(slope(factors, term, i, array, reach) - constant) > constant / 3)
            return 0;
    double shortfall = constant * term->value - reach;
    if (shortfall < 0 && constant > LARGEST_OVERRUN_CONSTANT)
        return 0;
    double changed_shortfall = constant * changed_term(factors, term, term->largest) -
                               factors->items[term->largest].changed_reaches[array];
    bool is_border = term->degree == 1 ? changed_shortfall == shortfall : shortfall <= reach;
    return is_border && (shortfall <= 0 || !term->has_other_part) ? fmax(constant, 0) : 0;
}

static void add_factor(size_product *product, const char *name, double value)
{
    size_t used = strlen(product->words);
    product->length *= (size_t)value;
    if (!string_format(product->words + used, PRODUCT_BYTES - used, "%s%s", used ? "*" : "", name))
        product->length = 0;
}

static void add_constant(size_product *product, double value)
{
    char digits[ELEMENT_TEXT_BYTES];
    FORMAT(digits, "%.0f", value);
    if (value != 1)
        add_factor(product, digits, value);
}

/* Whether the span is the launch's threads along an axis, which round the value up to a block. */
static bool is_rounded_to_block(const launch_shape *shape, double value, double span)
{
    for (size_t axis = 0; axis < COUNT_OF(shape->block); axis++)
        if (span == (double)shape->block[axis] * shape->grid[axis] && value > 1 && value < span &&
            span - value < shape->block[axis])
            return true;
    return false;
}

/* The argument that the launch spans, or NULL. Where it was rounded up, the spare threads still
 * leave the array. One that is not in the term comes first: in y * width + x, y spans a height. */
static const factor *find_spanned(const launch_shape *shape, const factor_list *factors,
                                  const leading_term *term, double span)
{
    const factor *found = NULL;
    int found_rank = 0;
    for (size_t i = 0; i < factors->count; i++) {
        const factor *each = &factors->items[i];
        int rank = 1 + (each->value == span) + 2 * (term->powers[i] == 0);
        if (rank > found_rank &&
            (each->value == span || is_rounded_to_block(shape, each->value, span))) {
            found = each;
            found_rank = rank;
        }
    }
    return found;
}

/* Two arguments that make the value. One serves as both only if there is no other. */
static bool add_pair(const factor_list *factors, double value, size_product *product)
{
    const factor *end = factors->items + factors->count;
    for (const factor *one = factors->items; one < end; one++) {
        for (const factor *other = one + (factors->count > 1); other < end; other++) {
            if (one->value * other->value == value) {
                add_factor(product, one->argument->name, one->value);
                add_factor(product, other->argument->name, other->value);
                return true;
            }
        }
    }
    return false;
}

static bool add_span(const size_study *study, const factor_list *factors, const leading_term *term,
                     double span, size_product *product)
{
    static const char *const extents[] = {"grid.x", "grid.y", "grid.z"};
    const factor *spanned = find_spanned(&study->launch.shape, factors, term, span);
    if (spanned) {
        add_factor(product, spanned->argument->name, spanned->value);
        return true;
    }
    for (size_t axis = 0; study->has_grid && axis < COUNT_OF(extents); axis++) {
        if (study->launch.shape.grid[axis] == span) {
            add_factor(product, extents[axis], span);
            return true;
        }
    }
    return study->has_grid && add_pair(factors, span, product);
}

/* With no guard, the launch's part of the reach must be accounted for: spare threads are a bug. */
static bool add_launch_part(const size_study *study, const factor_list *factors,
                            const leading_term *term, double reach, size_product *product)
{
    const launch_shape *shape = &study->launch.shape;
    double span = round(reach / term->value);
    double count = (double)study->count;
    if (term->degree > 0 && (span == 1 || add_span(study, factors, term, span, product)))
        return true;
    if (shape_blocks(shape) * shape_block_threads(shape) != study->count)
        return false;
    double constant = round(span / count);
    const parameter *named = signature_find(study->signature, "n");
    add_constant(product, constant);
    if (!named || integer_argument(named, study->launch.parameters) == count)
        add_factor(product, "n", count);
    else
        add_constant(product, count);
    return constant >= 1 && constant * count - span < constant;
}

static size_product find_product(const size_study *study, const reach_answer *answer,
                                 const factor_list *factors, size_t array)
{
    size_product product = {.length = 1};
    double reach = reach_in(answer, answer, array);
    if (reach == 0)
        return (size_product){0};
    leading_term term = find_leading_term(factors, array, reach);
    if (!answer->arrays[array].is_unbounded)
        add_constant(&product, find_constant(factors, &term, array, reach));
    else if (!add_launch_part(study, factors, &term, reach, &product))
        return (size_product){0};
    for (size_t i = 0; i < factors->count; i++)
        for (int power = 0; power < term.powers[i]; power++)
            add_factor(&product, factors->items[i].argument->name, factors->items[i].value);
    return product;
}

/* Whether the launch that was given is more than the count's threads, rounded up to a block. */
static bool has_own_launch(const size_study *study)
{
    const launch_shape *shape = &study->launch.shape;
    uint64_t threads = shape_block_threads(shape);
    return study->has_grid &&
           (threads > shape->block[0] || shape_blocks(shape) > divide_up(study->count, threads));
}

static bool is_wanting(const size_study *study, const reach_answer *reach,
                       const size_product *products, size_t array)
{
    return !study->has_length[array] &&
           reach_in(reach, reach, array) >
               (double)larger(study->launch.arrays[array].length, products[array].length);
}

/* The launch may hold back what a doubled argument would reach, so then it is halved. Where the
 * launch alone makes the reach, as in <<<n, n>>>, only the values can tell. */
void size_find_products(size_study *study, const reach_answer *reach, size_product *products)
{
    size_t array_count = study->launch.array_count;
    bool is_halved = false;
    for (size_t i = 0; i < array_count; i++) {
        products[i] = (size_product){0};
        is_halved |= reach_in(reach, reach, i) > (double)longest_doubled;
    }
    factor_list factors = {0};
    for (int pass = is_halved; reach->is_complete && pass < 2; pass++) {
        bool is_tried = false;
        for (size_t i = 0; i < array_count; i++) {
            if (!is_wanting(study, reach, products, i))
                continue;
            if (!is_tried)
                try_factors(study, reach, pass == 1, &factors);
            is_tried = true;
            size_product found = find_product(study, reach, &factors, i);
            if (products[i].length == 0 || found.length >= reach->arrays[i].with_more_blocks)
                products[i] = found;
        }
    }
    for (size_t i = 0; has_own_launch(study) && i < array_count; i++) {
        size_product exact = {.length = 1};
        if (is_wanting(study, reach, products, i) &&
            add_pair(&factors, reach_in(reach, reach, i), &exact))
            products[i] = exact;
    }
}
