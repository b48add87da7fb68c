/* What a kernel takes and does. Types come from the compiler, and names from the tokens. */
#pragma once

#include "base/element.h"
#include "source/slice/slice.h"

enum {
    MOST_PARAMETERS = 128,
    MOST_VARIABLES = 64,
    MOST_FIELDS = 256,
    MOST_SLOTS = MOST_PARAMETERS + MOST_FIELDS,
    PARAMETER_LIMIT_BYTES = 32768,
    PARAMETER_NAME_BYTES = 64,
    SYMBOL_BYTES = 2048
};

/* A parameter, a __device__ or __constant__ variable, or a field of a struct. */
typedef struct parameter {
    char name[PARAMETER_NAME_BYTES];
    ww_type type; /* of its elements, or of those it points to; WW_TYPE_BYTES for a struct */
    size_t lanes; /* elements in one value: 4 for a float4, and for a pointer to one */
    size_t offset_bytes;
    size_t size_bytes;
    bool is_pointer;
    bool is_const; /* points to const */
    bool is_restricted;
    bool is_untyped; /* only its size is known */
    /* What the kernel's own text does with a pointer. */
    bool is_read;
    bool is_passed_on; /* cast, offset or given to a function, and so possibly read */
    bool is_written;
    /* If all its uses are `x[i]` with one guard `i < n`: 1 + the index of the parameter n. */
    size_t guard;
    /* For structs in memory, which a pointer leads to or a variable holds. */
    size_t struct_bytes; /* 0 for anything else */
    size_t first_field;  /* in the signature's `fields` */
    size_t field_count;  /* 0 if there is an obstacle */
    size_t obstacle;     /* where `obstacles` says why a struct has no fields; 0 for none */
} parameter;

typedef struct device_variable {
    parameter value;
    char symbol[NAME_BYTES];
    bool has_initialiser;
    bool is_constant_memory;
    bool is_set_by_host; /* the kernel reads it, and only code that does not run with it sets it */
} device_variable;

typedef struct kernel_traits {
    /* Of source, these two say only that it may, until the kernel has been watched. */
    bool indexes_threads_in_2d;
    bool indexes_blocks_in_2d;
    bool uses_dynamic_shared;
    bool uses_static_shared;
    bool reads_block_size;
    bool reads_grid_size;
    bool names_double;
    bool computes_in_double; /* known of machine code only */
    bool uses_atomics;
    bool uses_clock;
    bool has_hidden_state;       /* variables that are not among the signature's */
    bool blocks_may_communicate; /* atomics, fences or volatile */
    bool is_cooperative;         /* it waits for the whole grid; known of compiled code only */
} kernel_traits;

/* What the tokens suggest as the data members of any struct. */
typedef struct member_names {
    bool has_structs;
    size_t count;
    struct {
        char name[PARAMETER_NAME_BYTES];
        bool may_be_hidden; /* somewhere it is a bit-field, or not public */
    } items[MOST_FIELDS];
} member_names;

/* Plain data. */
typedef struct kernel_signature {
    char name[NAME_BYTES];
    char symbol[SYMBOL_BYTES];
    char file[PATH_MAX];
    int line;
    kernel_traits traits;
    int max_block_threads;      /* by its __launch_bounds__; 0 for no limit */
    size_t static_shared_bytes; /* known on the CPU only */
    size_t parameter_count;
    size_t parameter_bytes;
    parameter parameters[MOST_PARAMETERS];
    size_t variable_count;
    device_variable variables[MOST_VARIABLES];
    /* What takes a value in a launch: the parameters, with the fields of a struct that is passed
     * by value in its place, named as in `step.dt`. */
    size_t slot_count;
    parameter slots[MOST_SLOTS];
    /* Of structs in memory, with names and offsets within one struct, in the order of offsets. */
    size_t field_count;
    parameter fields[MOST_FIELDS];
    char obstacles[4096]; /* strings, one after another */
    size_t obstacles_size;
    member_names members;
} kernel_signature;

static inline bool parameter_is_integer(const parameter *asked)
{
    return !asked->is_pointer && asked->lanes == 1 && asked->type != WW_TYPE_BYTES &&
           !element_info(asked->type)->is_float;
}

/* What the address in a pointer parameter must be a multiple of, as far as its type tells. */
static inline size_t parameter_pointee_alignment(const parameter *pointer)
{
    size_t lanes = pointer->lanes == 2 || pointer->lanes == 4 ? pointer->lanes : 1;
    return smaller(
        16, pointer->type == WW_TYPE_BYTES ? 1 : lanes * element_info(pointer->type)->size_bytes);
}

/* What a pointer's lengths count: a vector or a struct, where it points to one. */
static inline size_t parameter_item_bytes(const parameter *pointer)
{
    if (pointer->struct_bytes > 0)
        return pointer->struct_bytes;
    return larger(pointer->lanes, 1) * element_info(pointer->type)->size_bytes;
}

/* Whether an integer parameter of this name says how many elements there are. */
bool is_size_name(const char *name);

/* The address of each parameter among the packed ones. */
static inline void signature_locate_parameters(const kernel_signature *signature,
                                               const unsigned char *packed, void **addresses)
{
    for (size_t i = 0; i < signature->parameter_count; i++)
        addresses[i] = (void *)(packed + signature->parameters[i].offset_bytes);
}

/* Sets the name and the symbol to those of the one kernel among `symbols` that `name` fits, as a
 * symbol or demangled. NULL fits any. */
ww_status signature_choose_symbol(const string_list *symbols, const char *name,
                                  kernel_signature *signature);

/* A slot or a parameter, or a variable, by name; NULL if there is none. */
const parameter *signature_find(const kernel_signature *signature, const char *name);
const device_variable *signature_find_variable(const kernel_signature *signature, const char *name);

/* The leader's slot for the follower's slot `index`: the one of the same name, or else
 * the one in the same place, unless the follower has that name elsewhere. NULL if there is none. */
const parameter *signature_counterpart(const kernel_signature *leader,
                                       const kernel_signature *follower, size_t index);

/* Append declarations, such as `const float *x` and `orbit(int n, float *x)`. */
void parameter_describe(const parameter *described, text *description);
void signature_describe(const kernel_signature *signature, text *description);

/* Zeroed is empty. */
typedef struct size_choice {
    const parameter *largest; /* NULL while there is none */
    const parameter *least;
    number largest_value;
    number least_value;
} size_choice;

/* Whether it is n or N, which outrank the other size names. A field's own name counts. */
bool is_main_size_name(const char *name);

/* A struct's field is a size only where no parameter is. */
bool signature_is_size(const kernel_signature *signature, const parameter *scalar);

void size_choice_add(size_choice *choice, const parameter *size, number value);

/* Fails unless a grid may be made from the largest: they all agree, or that one is n or N. Too
 * few threads would leave work undone, and too many can overrun an array of per-block results. */
ww_status size_choice_check(const size_choice *choice, const kernel_signature *signature);

/* Fails if a grid that is made from a length would not cover it with this block. */
static inline ww_status size_check_block(const uint32_t block[3], const char *name,
                                         const kernel_traits *traits)
{
    if ((block[1] <= 1 && block[2] <= 1) || traits->indexes_threads_in_2d)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "the block has several dimensions, but %s() indexes its threads only in x, so no "
                "grid can be guessed\n  give a grid too, or a block of one dimension",
                name);
}
