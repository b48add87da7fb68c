/* Fills: arrays described by a word, such as `uniform:0.1:0.9`. */
#include "data/fill.h"

#include "base/list.h"
#include "base/random.h"
#include "base/thread_pool.h"

#include <math.h>

enum { BATCH = 1024, TASK_ELEMENTS = 256 * BATCH };

typedef struct filling {
    const fill *source;
    uint64_t seed;
    void *data;
    size_t count;
    double first;
    double second;
    double below_second; /* the largest element under `second` */
    /* For integers, since a conversion from `number` is slow. */
    uint64_t first_bits;
    uint64_t second_bits;
} filling;

struct fill_kind {
    const char *usage; /* starts with its name */
    size_t parameter_count;
    bool has_defaults;
    number defaults[2];
    bool is_random;
    ww_status (*check)(const fill *parsed);
    double (*make_float)(const filling *work, size_t index);
    uint64_t (*make_integer)(const filling *work, size_t index); /* in two's complement */
};

static double constant_float(const filling *work, size_t index)
{
    (void)index;
    return work->first;
}

static uint64_t constant_integer(const filling *work, size_t index)
{
    (void)index;
    return work->first_bits;
}

static double iota_float(const filling *work, size_t index)
{
    return work->first + (double)index * work->second;
}

static uint64_t iota_integer(const filling *work, size_t index)
{
    return work->first_bits + index * work->second_bits;
}

/* In NumPy's order of operations, so that the two agree to the bit. */
static double linspace_float(const filling *work, size_t index)
{
    if (index == 0 || index == work->count - 1)
        return index == 0 ? work->first : work->second;
    return (double)index * ((work->second - work->first) / (double)(work->count - 1)) + work->first;
}

static uint64_t linspace_integer(const filling *work, size_t index)
{
    const fill *source = work->source;
    number steps = (number)larger(work->count - 1, 1);
    return integer_bits(source->first +
                        floorl((source->second - source->first) * (number)index / steps));
}

static double uniform_float(const filling *work, size_t index)
{
    double value = work->first + (work->second - work->first) * random_fraction(work->seed, index);
    return value < work->below_second ? value : work->below_second;
}

static uint64_t uniform_integer(const filling *work, size_t index)
{
    uint64_t span = work->second_bits - work->first_bits; /* 0 for all 64 bits */
    uint64_t bits = random_bits(work->seed, index);
    return work->first_bits + (span == 0 ? bits : bits % span);
}

static double normal_float(const filling *work, size_t index)
{
    double radius = sqrt(-2 * log(1 - random_fraction(work->seed, 2 * index)));
    double angle = 2 * M_PI * random_fraction(work->seed, 2 * index + 1);
    return work->first + work->second * radius * cos(angle);
}

static uint64_t normal_integer(const filling *work, size_t index)
{
    const element_type *info = element_info(work->source->type);
    return integer_bits(fminl(fmaxl(rint(normal_float(work, index)), info->lowest), info->highest));
}

static ww_status check_both(const fill *parsed)
{
    WW_TRY(element_check_fits(parsed->type, parsed->first));
    return element_check_fits(parsed->type, parsed->second);
}

static ww_status check_iota(const fill *parsed)
{
    WW_TRY(element_check_fits(parsed->type, parsed->first));
    if (parsed->count < 2)
        return WW_OK;
    WW_TRY(element_check_fits(parsed->type, parsed->first + parsed->second));
    number steps = (number)(parsed->count - 1);
    return element_check_fits(parsed->type, parsed->first + steps * parsed->second);
}

static ww_status check_linspace(const fill *parsed)
{
    if (!isfinite((double)(parsed->second - parsed->first)))
        return FAIL(WW_ERROR_ARGUMENT, "linspace:A:B needs finite bounds");
    return check_both(parsed);
}

static ww_status check_uniform(const fill *parsed)
{
    if (!(parsed->first < parsed->second) || !isfinite((double)(parsed->second - parsed->first)))
        return FAIL(WW_ERROR_ARGUMENT, "uniform:A:B needs finite bounds with A below B");
    fill reached = *parsed;
    reached.second -= element_info(parsed->type)->is_float ? 0 : 1;
    return check_both(&reached);
}

static ww_status check_normal(const fill *parsed)
{
    if (!isfinite((double)parsed->first) || !isfinite((double)parsed->second) || parsed->second < 0)
        return FAIL(WW_ERROR_ARGUMENT, "normal:MEAN:SD needs finite values, and no negative SD");
    return WW_OK;
}

static const fill_kind kinds[] = {
    {"zeros", 0, true, {0, 0}, false, check_both, constant_float, constant_integer},
    {"ones", 0, true, {1, 0}, false, check_both, constant_float, constant_integer},
    {"full:V", 1, false, {0, 0}, false, check_both, constant_float, constant_integer},
    {"iota[:START:STEP]", 2, true, {0, 1}, false, check_iota, iota_float, iota_integer},
    {"linspace:A:B", 2, false, {0, 0}, false, check_linspace, linspace_float, linspace_integer},
    {"uniform[:A:B]", 2, true, {0, 1}, true, check_uniform, uniform_float, uniform_integer},
    {"normal[:MEAN:SD]", 2, true, {0, 1}, true, check_normal, normal_float, normal_integer},
};

static byte_span name_of(const fill_kind *kind)
{
    return (byte_span){kind->usage, strcspn(kind->usage, "[:")};
}

static const fill_kind *find_kind(byte_span name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (name.size == name_of(&kinds[i]).size &&
            memcmp(name.data, kinds[i].usage, name.size) == 0)
            return &kinds[i];
    return NULL;
}

bool fill_is_named(byte_span description)
{
    return find_kind(span_take(&description, ':')) != NULL;
}

void fill_list_names(string_list *names)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        string_list_add(names, "%.*s", (int)name_of(&kinds[i]).size, kinds[i].usage);
}

bool fill_is_random(const fill *asked)
{
    return asked->kind && asked->kind->is_random;
}

ww_status fill_parse(byte_span description, ww_type type, size_t count, size_t integer_limit,
                     const name_scope *names, fill *parsed)
{
    const fill_kind *kind = find_kind(span_take(&description, ':'));
    if (!kind)
        return FAIL(WW_ERROR_ARGUMENT, "not the name of a fill");
    const element_type *info = element_info(type);
    number values[2] = {kind->defaults[0], kind->defaults[1]};
    if (kind->make_integer == uniform_integer && !info->is_float)
        values[1] = fminl((number)larger(integer_limit, 1), info->highest + 1);

    size_t given = 0;
    for (; description.data && given < kind->parameter_count; given++)
        WW_TRY(expression_evaluate(span_take(&description, ':'),
                                   info->is_float ? DIVIDE_EXACTLY : DIVIDE_DOWN, names,
                                   &values[given]));
    if (description.data || (given != kind->parameter_count && (given > 0 || !kind->has_defaults)))
        return FAIL(WW_ERROR_ARGUMENT, "write this fill as %s", kind->usage);
    *parsed = (fill){kind, type, values[0], values[1], count};
    return kind->check(parsed);
}

static bool fill_part(void *context, size_t task, size_t thread)
{
    (void)thread;
    const filling *work = context;
    const fill *source = work->source;
    size_t end = smaller((task + 1) * TASK_ELEMENTS, work->count);
    for (size_t first = task * TASK_ELEMENTS; first < end; first += BATCH) {
        size_t count = smaller(BATCH, end - first);
        if (element_info(source->type)->is_float) {
            double values[BATCH];
            for (size_t i = 0; i < count; i++)
                values[i] = source->kind->make_float(work, first + i);
            elements_set_floats(source->type, work->data, first, count, values);
        } else {
            uint64_t values[BATCH];
            for (size_t i = 0; i < count; i++)
                values[i] = source->kind->make_integer(work, first + i);
            elements_set_bits(source->type, work->data, first, count, values);
        }
    }
    return true;
}

/* A bound or a step may itself lie outside the type. */
static uint64_t wrapped_bits(number value)
{
    uint64_t magnitude = (uint64_t)fmodl(fabsl(value), 0x1p64L);
    return value < 0 ? -magnitude : magnitude;
}

void fill_write(const fill *source, uint64_t seed, void *data, size_t count)
{
    filling work = {
        source, seed, data, count, (double)source->first, .second = (double)source->second};
    if (element_info(source->type)->is_float) {
        work.below_second = (double)element_largest_below(source->type, source->second);
    } else {
        work.first_bits = wrapped_bits(source->first);
        work.second_bits = wrapped_bits(source->second);
    }
    parallel_for(divide_up(count, TASK_ELEMENTS), fill_part, &work);
}
