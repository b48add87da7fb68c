/* The CUDA features that a kernel uses: which parts of the prelude it needs, and what is refused.
 */
#include "backend/cpu/compile/features.h"

#include <ctype.h>
#include <embedded.h>
#include <string.h>

#define GROUP_WORDS                                                                                \
    "this_thread_block this_grid this_thread thread_block thread_block_tile thread_group "         \
    "grid_group coalesced_threads coalesced_group"
#define WARP_WORDS                                                                                 \
    "__shfl* __ballot* __any __all __any_sync __all_sync __uni_sync __syncwarp __activemask "      \
    "__match_* "                                                                                   \
    "__reduce_* " GROUP_WORDS
#define PIPELINE_WORDS "make_pipeline aligned_size_t arrive_and_wait arrive"
#define FLOAT16_WORDS                                                                              \
    "half half2 nv_half* __nv_half* __half* __float2half* __floats2half* __float22half* "          \
    "__double2half __int2half* __uint2half* __short2half* __ushort2half* __ll2half* __ull2half* "  \
    "__short_as_half __ushort_as_half make_half2"
#define BFLOAT16_WORDS                                                                             \
    "nv_bfloat16* __nv_bfloat16* __bfloat16* __float2bfloat16* __floats2bfloat16* "                \
    "__float22bfloat16* __double2bfloat16 __int2bfloat16* __uint2bfloat16* __short2bfloat16* "     \
    "__ushort2bfloat16* __ll2bfloat16* __ull2bfloat16* __short_as_bfloat16 __ushort_as_bfloat16 "  \
    "make_bfloat162"
#define ROUNDED_WORDS                                                                              \
    "__fadd_* __fsub_* __fmul_* __fdiv_* __frcp_* __fsqrt_* __frsqrt_* __fma* __dadd_* __dsub_* "  \
    "__dmul_* __ddiv_* __drcp_* __dsqrt_* __float2int* __float2uint* __float2ll* __float2ull* "    \
    "__double2* __int2* __uint2* __ll2* __ull2*"

#define TEXTURE_WORDS                                                                              \
    "tex1Dfetch tex1D tex2D tex3D tex1DLayered tex2DLayered texCubemap texCubemapLayered surf1D* " \
    "surf2D* surf3D* cudaBoundaryMode* cudaSurfaceBoundaryMode"
#define PACKED_WORDS "__v* __dp4a __dp2a_*"
#define SPECIAL_WORDS                                                                              \
    "erfinv* erfcinv* erfcx* normcdfinv* rhypot* norm normf norm3d* norm4d* rnorm*"
#define COMPLEX_WORDS                                                                              \
    "cuComplex* cuFloatComplex cuDoubleComplex make_cuComplex make_cuFloatComplex "                \
    "make_cuDoubleComplex cuCadd* cuCsub* cuCmul* cuCdiv* cuCabs* cuCfma* cuConj* cuCreal* "       \
    "cuCimag*"
#define ROUNDING_WORDS ROUNDED_WORDS " " FLOAT16_WORDS " " BFLOAT16_WORDS
/* Those of maths.cuh and integer_maths.cuh, and of the parts that build on them. */
#define CUDA_MATHS_WORDS                                                                           \
    "rsqrt rsqrtf rcbrt rcbrtf normcdf normcdff sinpi sinpif cospi cospif sincospi sincospif "     \
    "umin "                                                                                        \
    "umax llmin llmax ullmin ullmax fdividef __exp* __log* __sin* __cosf __tan* __powf "           \
    "__fdividef "                                                                                  \
    "__saturatef __isnanf __isinff __finitef __float_as_* __int_as_* __uint_as_* __double_as_* "   \
    "__longlong_as_* __hiloint2double __popc* __clz* __ffs* __mul* __umul* __hadd __rhadd "        \
    "__uhadd "                                                                                     \
    "__urhadd __sad __usad __brev* __byte_perm __funnelshift_* __fns " PACKED_WORDS                \
    " " SPECIAL_WORDS " " COMPLEX_WORDS " " ROUNDING_WORDS

enum {
    FOR_LONE_KERNELS = 1,
    FOR_HOSTS = 2,
    FOR_DEVICE_PASSES = 4,
    FOR_HOST_PASSES = 8,
    FOR_PROGRAMS = FOR_DEVICE_PASSES | FOR_HOST_PASSES,
    FOR_KERNELS = FOR_LONE_KERNELS | FOR_PROGRAMS,
    FOR_BOTH = FOR_KERNELS | FOR_HOSTS
};

/* In the order in which they build on each other. A part with words is written only for a slice
 * that has one of them, because all of them together take several times as long to compile. */
static const struct {
    const char *code;
    int users;
    const char *words;
} prelude_parts[] = {
    {embedded_types, FOR_LONE_KERNELS, NULL},
    {embedded_language, FOR_BOTH, NULL},
    {embedded_threads, FOR_KERNELS, NULL},
    {embedded_branch_filter, FOR_KERNELS, NULL},
    {embedded_undefined, FOR_BOTH & ~FOR_HOST_PASSES, NULL},
    {embedded_atomics, FOR_KERNELS, "atomic*"},
    {embedded_maths_tools, FOR_BOTH, NULL},
    {embedded_gpu_operators, FOR_KERNELS & ~FOR_HOST_PASSES, NULL},
    {embedded_standard_maths, FOR_LONE_KERNELS, NULL},
    {embedded_host_maths_names, FOR_PROGRAMS, NULL},
    {embedded_maths, FOR_KERNELS, NULL},
    {embedded_integer_maths, FOR_KERNELS, NULL},
    {embedded_host_maths_names, FOR_HOSTS, CUDA_MATHS_WORDS},
    {embedded_maths, FOR_HOSTS, CUDA_MATHS_WORDS},
    {embedded_integer_maths, FOR_HOSTS, CUDA_MATHS_WORDS},
    {embedded_packed_maths, FOR_BOTH, PACKED_WORDS},
    {embedded_special_maths, FOR_BOTH, SPECIAL_WORDS},
    {embedded_complex_maths, FOR_BOTH, COMPLEX_WORDS},
    {embedded_constants, FOR_BOTH, "CUDART_*"},
    {embedded_memory_hints, FOR_KERNELS,
     "__ldc* __ldlu __stc* __stw* __pipeline_* " PIPELINE_WORDS " " GROUP_WORDS},
    {embedded_counters, FOR_KERNELS, PIPELINE_WORDS " " GROUP_WORDS},
    {embedded_pipelines, FOR_KERNELS, PIPELINE_WORDS},
    {embedded_allocation, FOR_LONE_KERNELS, "new delete virtual"},
    {embedded_random, FOR_KERNELS, "curand*"},
    {embedded_textures, FOR_KERNELS, TEXTURE_WORDS},
    {embedded_warp, FOR_KERNELS, WARP_WORDS},
    {embedded_groups, FOR_KERNELS, GROUP_WORDS},
    {embedded_group_algorithms, FOR_KERNELS, GROUP_WORDS},
    {embedded_rounding, FOR_BOTH, ROUNDING_WORDS},
    {embedded_rounded_maths, FOR_BOTH, ROUNDED_WORDS},
    {embedded_float16, FOR_BOTH, FLOAT16_WORDS},
    {embedded_short_float, FOR_BOTH, FLOAT16_WORDS},
    {embedded_bfloat16, FOR_BOTH, BFLOAT16_WORDS},
    {embedded_short_float, FOR_BOTH, BFLOAT16_WORDS},
    {embedded_std_names, FOR_LONE_KERNELS, NULL},
};

/* A feature is missing if the compiler's log has the `sign`, or, with no sign, blames a word. */
static const struct {
    const char *words;
    const char *feature;
    const char *sign;
} missing_features[] = {
    {"make_pipeline tiled_partition",
     "the checker on a pipeline with roles, or a wide tile's barrier", "ww_unchecked_waiting"},
    {"barrier make_pipeline", "a split barrier, or one that is not a block's",
     "ww_partial_barrier"},
    {"this_cluster cluster_group __cluster*", "thread block clusters", NULL},
    {"reduce_update_async reduce_store_async inclusive_scan_update exclusive_scan_update "
     "barrier_arrive barrier_wait",
     "this part of cooperative groups", NULL},
    {"wmma", "tensor cores (wmma)", NULL},
    {"__nv_fp8* __nv_fp6* __nv_fp4*", "floating-point types of 8 bits or fewer", NULL},
    {"texture", "texture references, which CUDA 12 removed", NULL},
    {"tex1DLod tex2DLod tex3DLod tex1DGrad tex2DGrad tex3DGrad tex1DLayeredLod tex2DLayeredLod "
     "tex1DLayeredGrad tex2DLayeredGrad texCubemapLod texCubemapGrad texCubemapLayeredLod "
     "texCubemapLayeredGrad tex2Dgather surfCubemap* cudaExtent",
     "this part of textures and surfaces", NULL},
    {"curandStatePhilox* curandStateMRG* curandStateMtgp* curandStateScrambled* curand_log_normal* "
     "curand_poisson* curand_discrete*",
     "this part of cuRAND", NULL},
    {"curand_normal*", "normal values of a Sobol sequence", "curandStateSobol"},
    {"cub thrust cuda BlockReduce BlockScan BlockLoad BlockStore BlockRadixSort WarpReduce "
     "WarpScan",
     "CUB, Thrust or libcu++", NULL},
    {"cuda", "this part of libcu++", "cuda::std"},
    {"cudaMalloc cudaFree cudaMem* cudaStream* cudaEvent* cudaGraph* cudaDevice* cudaGet* "
     "cudaError* cudaPeek* cudaLaunch* cudaGridDependency* cudaTrigger*",
     "the CUDA runtime inside a kernel", NULL},
    {"CUDART_*", "this constant of math_constants.h", NULL},
    {"__builtin_* __nv_atomic* __cvta_* __is* __mbarrier_* __barrier_* __pm* __prof_trigger "
     "__brkpt __f* __hcmadd __v* "
     "cyl_bessel_* j0f "
     "j1f jnf y0f y1f ynf",
     "this intrinsic", NULL},
};

static ww_status refuse(const token *word, const char *feature)
{
    return FAIL(WW_ERROR_UNSUPPORTED, "%s:%d: the CPU cannot run %s (`%.*s`)", word->file,
                word->line, feature, (int)word->length, word->start);
}

/* The log is asked because `cub` and `texture` are also common names of variables. A compiler
 * quotes the word that it does not know, perhaps after its scope, in marks that depend on the
 * locale. */
static bool is_blamed(const token *word, const char *log)
{
    static const char *const marks[][2] = {{"'", "'"}, {"‘", "’"}, {"::", "'"}, {"::", "’"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        char quoted[NAME_BYTES];
        FORMAT(quoted, "%s%.*s%s", marks[i][0], (int)word->length, word->start, marks[i][1]);
        if (strstr(log, quoted))
            return true;
    }
    return false;
}

static bool is_missing(size_t row, const token *word, const char *log)
{
    const char *sign = missing_features[row].sign;
    return token_is_any(word, missing_features[row].words) &&
           (sign ? strstr(log, sign) != NULL : is_blamed(word, log));
}

ww_status cpu_refuse_missing_feature(const source_slice *slice, const char *log)
{
    const token_array *code = &slice->tokens.code;
    for (const token *word = code->items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || token_is_any(word, "__host__ __forceinline__"))
            continue;
        for (size_t i = 0; i < COUNT_OF(missing_features); i++)
            if (is_missing(i, word, log))
                return refuse(word, missing_features[i].feature);
        /* In a program, the device pass has refused those that kernels make. */
        if (!slice->is_program && token_opens_launch(word))
            return refuse(word[-1].kind == TOKEN_WORD ? word - 1 : word,
                          "launches from inside a kernel");
    }
    return WW_OK;
}

ww_status cpu_refuse_textures(const source_slice *slice)
{
    const token *word = slice_find(slice, TEXTURE_WORDS);
    return word ? refuse(word, "textures or surfaces unless the program's main() makes them")
                : WW_OK;
}

bool cpu_threads_meet(const source_slice *slice)
{
    return slice_find(slice, "__syncthreads* arrive_and_wait " WARP_WORDS) != NULL;
}

/* A file may have its own `struct cuComplex`, or an `int half`. */
static bool is_declared_at(const source_slice *slice, const token *word)
{
    if (token_is_any(word - 1, "struct class"))
        return token_is_any(word + 1, "{ :");
    return token_is(word, "half") && token_is_any(word - 1, "int unsigned size_t float") &&
           !string_list_has(&slice->source.absent_headers, "cuda_fp16.h");
}

static bool uses_words(const source_slice *slice, const char *words)
{
    const token *own = NULL;
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || word->kind != TOKEN_WORD || !token_is_any(word, words))
            continue;
        /* Host code often has its own, written for compilers that lack CUDA's. */
        if (slice->is_for_host && names_contain(&slice->items.names, word))
            continue;
        if (is_declared_at(slice, word))
            own = word;
        if (!own || token_compare(own, word) != 0)
            return true;
    }
    return slice_arguments_contain(slice, words);
}

static bool has_late_alignment(const source_slice *slice)
{
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && token_is(word, "alignas") &&
            token_is_any(word - 1, "__shared__ static const volatile"))
            return true;
    return false;
}

/* A program may have its own use for these words, unless it includes a header that has them. */
static bool has_header_for(const source_slice *slice, const char *words)
{
    static const char *const headers[][2] = {{FLOAT16_WORDS, "cuda_fp16.h"},
                                             {BFLOAT16_WORDS, "cuda_bf16.h"},
                                             {COMPLEX_WORDS, "cuComplex.h"},
                                             {"curand*", "curand_kernel.h"}};
    for (size_t i = 0; slice->is_program && i < COUNT_OF(headers); i++)
        if (string_equal(words, headers[i][0]))
            return string_list_has(&slice->source.absent_headers, headers[i][1]);
    return true;
}

void cpu_write_features(const source_slice *slice, text *code)
{
    int user = slice->is_for_host ? FOR_HOSTS : FOR_LONE_KERNELS;
    if (slice->is_program)
        user = slice->is_host_pass ? FOR_HOST_PASSES : FOR_DEVICE_PASSES;
    for (size_t i = 0; i < COUNT_OF(prelude_parts); i++)
        if ((prelude_parts[i].users & user) &&
            (!prelude_parts[i].words || (has_header_for(slice, prelude_parts[i].words) &&
                                         uses_words(slice, prelude_parts[i].words))))
            text_add(code, prelude_parts[i].code);
    if (has_late_alignment(slice))
        text_add(code, embedded_late_alignment);
}

/* Of inline PTX, the CPU runs the one idiom that CUDA C has no other spelling for: reading a lane's
 * number or mask. */
#define LANE "(ww::thread_rank() % 32)"

static const char *const registers[][2] = {
    {"laneid", ") = " LANE},
    {"lanemask_eq", ") = 1u << " LANE},
    {"lanemask_lt", ") = (1u << " LANE ") - 1"},
    {"lanemask_le", ") = (2u << " LANE ") - 1"},
    {"lanemask_ge", ") = ~0u << " LANE},
    {"lanemask_gt", ") = ~1u << " LANE},
};

/* What closes the assignment that stands for the instruction in this string, or NULL. */
static const char *translate_instruction(const token *string)
{
    char packed[64];
    size_t length = 0;
    for (size_t i = 0; i < string->length && length + 1 < sizeof packed; i++)
        if (!isspace((unsigned char)string->start[i]))
            packed[length++] = string->start[i];
    packed[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(registers); i++) {
        char doubled[64];
        char single[64];
        FORMAT(doubled, "\"mov.u32%%0,%%%%%s;\"", registers[i][0]);
        FORMAT(single, "\"mov.u32%%0,%%%s;\"", registers[i][0]);
        if (string_equal(packed, doubled) || string_equal(packed, single))
            return registers[i][1];
    }
    return NULL;
}

/* asm("mov.u32 %0, %%laneid;" : "=r"(lane)) becomes ((lane) = ...). */
bool cpu_translate_assembly(token *keyword)
{
    token *open = keyword + 1 + token_is_any(keyword + 1, "volatile __volatile__");
    if (!token_is(open, "(") || open[1].kind != TOKEN_STRING || !token_is(open + 2, ":") ||
        !token_is(open + 3, "\"=r\"") || !token_is(open + 4, "("))
        return false;
    token *after_operand = token_after_group(open + 4);
    const char *assignment = translate_instruction(open + 1);
    if (!assignment || !token_is(after_operand, ")"))
        return false;
    for (token *word = keyword; word < open + 4; word++)
        word->replacement = word == open ? "(" : "";
    after_operand[-1].replacement = assignment;
    return true;
}

ww_status cpu_rewrite_assembly(source_slice *slice)
{
    for (token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && token_is_any(word, "asm __asm __asm__") &&
            !cpu_translate_assembly(word))
            return refuse(word, "inline PTX");
    return WW_OK;
}
