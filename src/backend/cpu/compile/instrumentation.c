#include "backend/cpu/compile/instrumentation.h"

static void add_volatile_hooks(const host_compiler *compiler, string_list *arguments)
{
    enum { FIRST_VERSION = 11 }; /* of both compilers */
    if (compiler->major_version < FIRST_VERSION)
        string_list_add(arguments, "-DWW_ANY_MAY_BE_VOLATILE");
    else if (compiler->is_clang)
        string_list_extend(arguments,
                           (const char *[]){"-mllvm", "-tsan-distinguish-volatile", NULL});
    else
        string_list_add(arguments, "--param=tsan-distinguish-volatile=1");
}

/* Lock step needs the code in the order of its source. The checker needs each access to stay whole
 * and where it was written. */
void instrumentation_add_arguments(const host_compiler *compiler, bool is_checked,
                                   bool is_lock_step, string_list *arguments)
{
    static const char *const always[] = {"-fsanitize=thread", "-fno-omit-frame-pointer",
                                         "-fno-optimize-sibling-calls", NULL};
    static const char *const for_lock_step[] = {"-O0", "-fsanitize-coverage=trace-pc", NULL};
    static const char *const for_checker[] = {"-gdwarf-4", "-g1", "-fdata-sections",

                                              "-Wl,--sort-section=alignment", NULL};
    static const char *const for_gcc[] = {"-fno-tree-sra", "-fno-tree-loop-im", "-fno-lifetime-dse",
                                          "-fno-aggressive-loop-optimizations", NULL};
    /* Before version 16, clang copies structs with the C library's functions, and no hook. Before
     * 14, it hooks atomics even in functions that are to be unseen. */
    static const char *const for_clang[] = {"-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset",
                                            "-mllvm",
                                            "-tsan-instrument-read-before-write",
                                            "-mllvm",
                                            "-tsan-instrument-atomics=0",
                                            NULL};
    string_list_add(arguments, "-O1");
    string_list_extend(arguments, always);
    string_list_extend(arguments, compiler->is_clang ? for_clang : for_gcc);
    if (!compiler->is_clang && compiler->major_version >= 11)
        string_list_add(arguments, "--param=tsan-instrument-func-entry-exit=0");
    string_list_extend(arguments, is_lock_step ? for_lock_step : NULL);
    string_list_extend(arguments, is_checked ? for_checker : NULL);
    if (is_lock_step)
        add_volatile_hooks(compiler, arguments);
    if (is_checked)
        string_list_add(arguments, compiler->is_clang ? "-fsanitize=array-bounds"
                                                      : "-fsanitize=bounds,object-size");
}
