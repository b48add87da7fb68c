/* Shared by the files of the vector layer. */
#ifndef VECTOR_PROGRAMS_H
#define VECTOR_PROGRAMS_H

#include "runtime/host_arrays.h"
#include "source/tokens.h"

enum { MOST_OPERANDS = 100 };

/* What a ww_operand holds. */
typedef struct operand {
    const char *name;
    ww_argument value;
    ww_type type;
    bool is_vector;
} operand;

/* One call of ww_map() or ww_reduce(), with its arguments checked. */
typedef struct vector_call {
    ww_device *device;
    const char *code;
    ww_vector_options options;
    bool is_reduction;
    ww_reduction reduction;
    size_t length; /* of every vector */
    size_t operand_count;
    operand operands[MOST_OPERANDS];
} vector_call;

/* What the tokens of the code tell. */
typedef struct code_traits {
    bool is_expression;
    bool has_loop;
    const char *lone_loop; /* in brief code with one loop and no pragma, where that starts */
    bool is_written[MOST_OPERANDS];
    bool is_updated[MOST_OPERANDS];    /* written, and seen to be read before that */
    bool is_loop_bound[MOST_OPERANDS]; /* an integer scalar in the head of a loop */
} code_traits;

/* How the threads of a kernel divide the elements. */
typedef struct work_division {
    size_t lanes; /* neighbouring elements that a thread takes together: a pack */
    size_t packs; /* that a thread of a reduction holds at once */
    size_t block_threads;
} work_division;

/* A kernel takes some parameters of its own, of which the last points to the result, and then the
 * operands. */
typedef struct vector_program {
    struct vector_program *next;
    cache_key key;
    code_traits traits;
    work_division division;
    size_t first_operand;
    ww_kernel kernel;
} vector_program;

/* A launch while it is being put together. */
typedef struct vector_launch {
    vector_program *program;
    bool is_aligned; /* every vector can be taken in packs */
    host_visit visit;
    parameter_block packed;
} vector_launch;

/* From operands.c. */
ww_status call_read(ww_device *device, const char *code, const ww_operand *operands,
                    size_t operand_count, const ww_vector_options *options, vector_call *call);
/* Finds or compiles the program, and packs the operands. */
ww_status launch_prepare(const vector_call *call, vector_launch *launch);
void launch_set(vector_launch *launch, size_t index, const void *value);
ww_status launch_finish(vector_launch *launch, size_t block_count);

static inline const parameter *program_result(const vector_program *program)
{
    return &program->kernel.signature.parameters[program->first_operand - 1];
}

/* From code.c. */
ww_status code_read(const vector_call *call, code_traits *traits);

/* From uses.c. */
ww_status uses_read(const vector_call *call, const token *first, code_traits *traits);
ww_status uses_refuse_ignored(const vector_call *call, const token_list *code);

/* From returns.c. */
bool always_returns(const token *first);

/* From generate.c. Returns the number of the kernel's own parameters. */
size_t program_write(const vector_call *call, const code_traits *traits, work_division division,
                     text *source);

/* From reduce.c. Runs a new custom reduction once, to refuse a wrong identity. It waits. */
ww_status reduction_check_identity(const vector_call *call, vector_program *program);

/* From programs.c. The device owns both. Reductions share the scratch memory, which is safe because
 * each is one kernel on the default stream. */
enum { MOST_REDUCING_BLOCKS = 8192 };
ww_status program_find(const vector_call *call, vector_program **program);
void *reduction_scratch(ww_device *device);

#endif
