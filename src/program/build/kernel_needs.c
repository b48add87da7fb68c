/* What each compiled kernel needs in order to run, and whether it may have that. */
#include "program/build/kernel_needs.h"

#include "base/demangle.h"
#include "program/module_abi.h"

#include <dlfcn.h>

#define RECORD_PREFIX "_ZN2ww6recordI"
#define REFUSAL_PREFIX "_ZN2ww7refusedILi"

enum { MOST_STATIC_SHARED_BYTES = 48 << 10 };

typedef struct inspection {
    call_graph graph;
    const compiler_pass *pass;
    bool is_whole;
    bool lacks_definition;
    void *maths_library;
} inspection;

bool is_kernel_record(const call_graph *graph, const Elf64_Sym *symbol)
{
    return call_graph_is_writable(graph, symbol) &&
           string_starts(call_graph_name(graph, symbol), RECORD_PREFIX);
}

bool is_volatile_hook(const char *name)
{
    return string_starts(name, "__tsan_") && strstr(name, "volatile_");
}

/* What CUDA gives a kernel, and what a compiler calls by itself. */
static bool is_device_library(const inspection *state, const char *name)
{
    if (string_is_any(name, "__* _Unwind_* _GLOBAL_* _ZT* _Zn* _Zd* _ZSt9terminatev printf puts "
                            "putchar dprintf fflush abort malloc calloc free memcpy memmove memset "
                            "memcmp bcmp strlen clock_gettime abs labs llabs") ||
        (string_starts(name, "_ZSt") && strstr(name, "__throw_")))
        return true;
    Dl_info place;
    void *address = state->maths_library ? dlsym(state->maths_library, name) : NULL;
    return address && dladdr(address, &place) && strstr(place.dli_fname, "libm.");
}

/* The last word of the symbol's name, without template arguments. It points into `name`. */
static token plain_name(const char *symbol, text *name)
{
    demangle_function_name(symbol, name);
    const char *start = text_string(name);
    const char *end = start + strcspn(start, "<[");
    const char *colon = memrchr(start, ':', (size_t)(end - start));
    start = colon ? colon + 1 : start;
    return (token){.kind = TOKEN_WORD, .start = start, .length = (size_t)(end - start)};
}

/* The first use of the name in a device function, or NULL. */
static const token *find_use(const inspection *state, const token *name)
{
    if (!state->pass)
        return NULL;
    FOR_EACH (const token, word, state->pass->file.slice.tokens.code) {
        if (!word->is_kept || word->kind != TOKEN_WORD || token_compare(word, name) != 0)
            continue;
        FOR_EACH (const outlined_function, each, state->pass->file.functions)
            if (each->declaration.body && word > each->declaration.body &&
                word < each->declaration.end)
                return word;
    }
    return NULL;
}

static ww_status refuse_use(const inspection *state, ww_status status, const token *name,
                            const char *deed, const char *remedy)
{
    const token *use = find_use(state, name);
    use = use ? use : name;
    char place[PATH_MAX] = "";
    if (use->file)
        FORMAT(place, "%s:%d: ", use->file, use->line);
    return FAIL(status, "%s%s `%.*s`%s", place, deed, (int)name->length, name->start, remedy);
}

static ww_status refuse_marked(const inspection *state, size_t index)
{
    if (!state->pass || index >= state->pass->refusals.count)
        return FAIL(WW_ERROR_COMPILE,
                    "device code reaches a host function, or inline PTX, in another file");
    const token *word = state->pass->refusals.items[index];
    if (token_is_any(word, "asm __asm __asm__"))
        return FAIL(WW_ERROR_UNSUPPORTED, "%s:%d: the CPU cannot run inline PTX (`%.*s`)",
                    word->file, word->line, (int)word->length, word->start);
    return refuse_use(state, WW_ERROR_COMPILE, word, "device code calls the host function",
                      "\n  mark it __host__ __device__");
}

static const item *find_declaration(const inspection *state, const token *name)
{
    const item_list *list = state->pass ? &state->pass->file.slice.items : NULL;
    if (!list || !names_contain(&list->names, name))
        return NULL;
    return &list->items.items[list->names.items[names_find(&list->names, name)].item];
}

static bool is_declared_for_device(const inspection *state, const token *name)
{
    if (!state->pass)
        return true;
    FOR_EACH (const outlined_function, each, state->pass->file.functions)
        if (each->side != SIDE_HOST && token_compare(each->declaration.name, name) == 0)
            return true;
    const item *declaration = find_declaration(state, name);
    return token_is_any(name, "operator* ~* ww_managed_*") ||
           (declaration && item_is_marked(declaration, DEVICE_VARIABLE_WORDS));
}

static ww_status judge_undefined(inspection *state, const token *name)
{
    if (token_is(name, "configure"))
        return FAIL(WW_ERROR_UNSUPPORTED, "the CPU cannot run launches from inside a kernel");
    if (is_declared_for_device(state, name)) {
        state->lacks_definition = state->is_whole;
        return !state->is_whole
                   ? WW_OK
                   : refuse_use(state, WW_ERROR_COMPILE, name, "device code has no definition of",
                                state->pass ? "\n  if another file has it, build with -rdc=true"
                                            : "");
    }
    if (token_is(name, "cuda*"))
        return refuse_use(state, WW_ERROR_UNSUPPORTED, name,
                          "the CPU cannot run the CUDA runtime inside a kernel:", "");
    return refuse_use(state, WW_ERROR_COMPILE, name, "device code uses the host's", "");
}

static bool has_word(const token *first, const token *end, const token *name)
{
    while (first < end && token_compare(first, name) != 0)
        first++;
    return first < end;
}

/* A variable that the user's code names is the host's, unless a marked declaration names it. */
static ww_status judge_variable(const inspection *state, const text *full, const token *name)
{
    if (!state->pass || name->length == 0 ||
        string_is_any(text_string(full), "ww_* std::* thrust::* cuda::*"))
        return WW_OK;
    const source_slice *slice = &state->pass->file.slice;
    FOR_EACH (const item, each, slice->items.items)
        if (item_is_marked(each, DEVICE_VARIABLE_WORDS) &&
            has_word(each->first, each->kind == ITEM_FUNCTION ? each->parameters : each->end, name))
            return WW_OK;
    const token_array *code = &slice->tokens.code;
    if (!has_word(code->items, code->items + code->count, name))
        return WW_OK;
    return refuse_use(state, WW_ERROR_COMPILE, name, "device code uses the host variable",
                      "\n  mark it __device__, or make it a parameter");
}

/* Kernels that run Thrust may use all of the C++ library. */
static ww_status judge(inspection *state, const Elf64_Sym *symbol, bool runs_thrust)
{
    const char *symbol_name = call_graph_name(&state->graph, symbol);
    if (string_starts(symbol_name, REFUSAL_PREFIX))
        return refuse_marked(state, strtoul(symbol_name + strlen(REFUSAL_PREFIX), NULL, 10));
    bool is_undefined = symbol->st_shndx == SHN_UNDEF;
    if (is_undefined ? runs_thrust || !*symbol_name || is_device_library(state, symbol_name)
                     : !call_graph_is_writable(&state->graph, symbol) ||
                           string_is_any(symbol_name, "_ZZ* _ZN2ww* .L*"))
        return WW_OK;
    text full = {0};
    token name = plain_name(symbol_name, &full);
    ww_status status =
        is_undefined ? judge_undefined(state, &name) : judge_variable(state, &full, &name);
    text_free(&full);
    return status;
}

/* All but the prelude's thread-local objects are __shared__. */
static bool is_shared(const Elf64_Sym *symbol, const char *name)
{
    static const char *const own_parts[] = {"N2ww",      "ww_",       "9threadIdx",
                                            "8blockIdx", "8blockDim", "7gridDim"};
    for (size_t i = 0; i < COUNT_OF(own_parts); i++)
        if (strstr(name, own_parts[i]))
            return false;
    return ELF64_ST_TYPE(symbol->st_info) == STT_TLS &&
           !string_is_any(name, "_ZGV* __tls_guard .L* threadIdx blockIdx blockDim gridDim");
}

static ww_status refuse_shared(const inspection *state, const module_kernel *kernel)
{
    const char *file = "";
    token name = {.start = ""};
    for (size_t i = 0; state->pass && i < state->pass->file.functions.count; i++) {
        const outlined_function *each = &state->pass->file.functions.items[i];
        if (each->side == SIDE_KERNEL && each->declaration.name->line == (int)kernel->line) {
            name = *each->declaration.name;
            file = name.file;
        }
    }
    return FAIL(WW_ERROR_COMPILE,
                "%s:%u: the kernel %.*s has %u bytes of static shared memory, and CUDA allows %d\n"
                "  for more, declare it extern __shared__ and give its size in the launch",
                file, kernel->line, (int)name.length, name.start, kernel->static_shared_bytes,
                MOST_STATIC_SHARED_BYTES);
}

static bool reaches_thrust(const call_graph *graph, const Elf64_Sym *record)
{
    for (const Elf64_Sym *each = graph->symbols; each < graph->symbols + graph->symbol_count;
         each++)
        if ((each == record || call_graph_reaches(graph, each)) &&
            strstr(call_graph_name(graph, each), "6thrust"))
            return true;
    return false;
}

static ww_status settle_kernel(inspection *state, const Elf64_Sym *record)
{
    call_graph *graph = &state->graph;
    module_kernel kernel;
    memcpy(&kernel, call_graph_contents(graph, record), sizeof kernel);
    kernel.static_shared_bytes = 0;
    call_graph_walk(graph, record);
    bool runs_thrust = reaches_thrust(graph, record);
    for (const Elf64_Sym *each = graph->symbols; each < graph->symbols + graph->symbol_count;
         each++) {
        if (!call_graph_reaches(graph, each))
            continue;
        const char *name = call_graph_name(graph, each);
        WW_TRY(judge(state, each, runs_thrust));
        kernel.static_shared_bytes += is_shared(each, name) ? (unsigned)each->st_size : 0;
        kernel.uses_dynamic_shared |= string_equal(name, "_ZN2ww4uses14dynamic_sharedE");
        kernel.is_lock_step |= is_volatile_hook(name);
        kernel.uses_fibers |= kernel.is_lock_step || string_equal(name, "_ZN2ww4uses6fibersE");
    }
    /* Code that is built for lock step stops at each branch, if it runs on fibers. */
    for (size_t i = 0; kernel.uses_fibers && i < graph->symbol_count; i++)
        kernel.is_lock_step |=
            call_graph_reaches(graph, &graph->symbols[i]) &&
            string_equal(call_graph_name(graph, &graph->symbols[i]), "_ZN2ww4uses9lock_stepE");
    memcpy(call_graph_contents(graph, record), &kernel, sizeof kernel);
    return kernel.static_shared_bytes > MOST_STATIC_SHARED_BYTES ? refuse_shared(state, &kernel)
                                                                 : WW_OK;
}

ww_status settle_kernel_needs(text *object, const compiler_pass *pass, bool is_whole,
                              bool *lacks_definition)
{
    inspection state = {
        .pass = pass, .is_whole = is_whole, .maths_library = dlopen("libm.so.6", RTLD_LAZY)};
    ww_status status = call_graph_open(object, &state.graph);
    for (size_t i = 0; status == WW_OK && i < state.graph.symbol_count; i++) {
        const Elf64_Sym *symbol = &state.graph.symbols[i];
        if (is_kernel_record(&state.graph, symbol))
            status = settle_kernel(&state, symbol);
    }
    *lacks_definition = state.lacks_definition;
    call_graph_close(&state.graph);
    if (state.maths_library)
        dlclose(state.maths_library);
    return status;
}
