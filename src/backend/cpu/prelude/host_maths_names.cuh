// For a host function that uses CUDA's maths. The C library declares these names too, some only in
// its later versions, and exports few of them.
#define cospi ww_cuda_cospi
#define cospif ww_cuda_cospif
#define rsqrt ww_cuda_rsqrt
#define rsqrtf ww_cuda_rsqrtf
#define sinpi ww_cuda_sinpi
#define sinpif ww_cuda_sinpif
#define __cosf ww_cuda_cosf
#define __exp10f ww_cuda_exp10f
#define __expf ww_cuda_expf
#define __finitef ww_cuda_finitef
#define __isinff ww_cuda_isinff
#define __isnanf ww_cuda_isnanf
#define __log10f ww_cuda_log10f
#define __log2f ww_cuda_log2f
#define __logf ww_cuda_logf
#define __powf ww_cuda_powf
#define __sincosf ww_cuda_sincosf
#define __sinf ww_cuda_sinf
#define __tanf ww_cuda_tanf
#define __tanhf ww_cuda_tanhf
