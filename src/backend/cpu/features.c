/* The CUDA features that a kernel uses: which parts of the prelude it needs, and what is refused.
 */
#include "backend/cpu/cpu_backend.h"

#include <string.h>

extern const char embedded_atomics[];
extern const char embedded_language[];
extern const char embedded_maths[];
extern const char embedded_std_names[];
extern const char embedded_threads[];
extern const char embedded_types[];

static const struct {
    const char *words;
    const char *feature;
} missing_features[] = {
    {"__shfl* __ballot* __any* __all* __syncwarp __activemask __match_* __reduce_*",
     "warp operations"},
    {"cooperative_groups this_thread_block this_grid thread_block*", "cooperative groups"},
    {"wmma", "tensor cores (wmma)"},
    {"half half2 __half* __float2half* nv_bfloat16* __nv_bfloat16* __nv_fp8*", "half precision"},
    {"texture tex1D* tex2D* tex3D* surf1D* surf2D* surf3D* cudaTextureObject_t cudaSurfaceObject_t",
     "textures"},
    {"curand*", "cuRAND"},
    {"cub thrust cuda", "CUB, Thrust or libcu++"},
    {"cuComplex cuFloatComplex cuDoubleComplex", "cuComplex.h"},
    {"CUDART_*", "math_constants.h"},
    {"__pipeline_*", "asynchronous copies"},
    {"__byte_perm __builtin_* __f* __d* __u* __v* __sad __ld* __st* normf norm3d* norm4d* rnorm* "
     "normcdfinv* erfinv* erfcinv* erfcx* rhypot* cyl_bessel_*",
     "this intrinsic"},
};

static ww_status refuse(const token *word, const char *feature)
{
    return FAIL(WW_ERROR_UNSUPPORTED, "%s:%d: the CPU cannot run %s (`%.*s`)", word->file,
                word->line, feature, (int)word->length, word->start);
}

/* The log is asked because `half` and `texture` are also common names of variables. A compiler
 * quotes the word that it does not know, in marks that depend on the locale. */
static bool is_blamed(const token *word, const char *log)
{
    char plain[NAME_BYTES];
    char curly[NAME_BYTES];
    FORMAT(plain, "'%.*s'", (int)word->length, word->start);
    FORMAT(curly, "‘%.*s’", (int)word->length, word->start);
    return strstr(log, plain) || strstr(log, curly);
}

ww_status cpu_refuse_missing_feature(const source_slice *slice, const char *log)
{
    const token_array *code = &slice->tokens.code;
    for (const token *word = code->items + 1; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || token_is_any(word, "__device__ __forceinline__"))
            continue;
        for (size_t i = 0; i < COUNT_OF(missing_features); i++)
            if (token_is_any(word, missing_features[i].words) && is_blamed(word, log))
                return refuse(word, missing_features[i].feature);
        if (token_is(word, "<") && token_is(word + 1, "<") && token_is(word + 2, "<"))
            return refuse(word - 1, "launches from inside a kernel");
    }
    return WW_OK;
}

/* These would compile, and then fail obscurely or give a wrong answer. */
ww_status cpu_refuse_silent_features(const source_slice *slice)
{
    const token *assembly = slice_find(slice, "asm __asm __asm__");
    if (assembly)
        return refuse(assembly, "inline PTX");
    return WW_OK;
}

bool cpu_threads_meet(const source_slice *slice)
{
    return slice_find(slice, "__syncthreads*") != NULL;
}

void cpu_write_features(const source_slice *slice, text *code)
{
    (void)slice;
    const char *const parts[] = {embedded_types,   embedded_language, embedded_threads,
                                 embedded_atomics, embedded_maths,    embedded_std_names};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_add(code, parts[i]);
}
