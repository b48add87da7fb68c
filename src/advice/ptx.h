/* A kernel's PTX as a list of instructions, with their source lines and loops. */
#pragma once

#include "source/signature/signature.h"

enum { PTX_MOST_OPERANDS = 4 };

/* Everything points into the PTX. */
typedef struct ptx_instruction {
    token opcode; /* with its suffixes, as in ld.global.f32; a label's name */
    token operands[PTX_MOST_OPERANDS];
    bool is_label;
    bool is_predicated;
    bool is_branch;
    size_t target; /* the index of a branch's label; else 0 */
    int file;      /* the number of a .file directive */
    int line;
    /* The innermost loop that holds it, as indices of instructions; both 0 outside any. */
    size_t loop_first;
    size_t loop_last;
} ptx_instruction;

/* Zeroed is empty. */
typedef struct ptx_kernel {
    const char *module;
    const char *parameters_end; /* at the `)` */
    const char *body;           /* after the `{` */
    const char *body_end;       /* at the `}` */
    LIST(ptx_instruction) instructions;
} ptx_kernel;

/* The caller frees *kernel, also on failure. */
ww_status ptx_read(const char *module, const char *symbol, ptx_kernel *kernel);
void ptx_free(ptx_kernel *kernel);

/* Whether the opcode has this part, such as "f64". */
bool ptx_has_suffix(const ptx_instruction *instruction, const char *suffix);

/* The register in an operand such as [%rd3+8]; of length 0 if there is none. */
token ptx_address(const ptx_instruction *instruction);

/* Whether anything in the instruction's loop writes the register. */
bool ptx_loop_writes(const ptx_kernel *kernel, const ptx_instruction *inside, const token *name);

/* Whether some steps of its loop may pass the instruction by. */
bool ptx_is_conditional(const ptx_kernel *kernel, const ptx_instruction *inside);

/* The pointer parameter that an address was computed from, or NULL. */
const parameter *ptx_trace_pointer(const ptx_kernel *kernel, const kernel_signature *signature,
                                   const token *address);

/* False if the module does not name that file. */
bool ptx_file_name(const ptx_kernel *kernel, int file, char path[PATH_MAX]);
