/* The remedies. A rule's last row is for any library. */
#include "profile/analyse/remedies.h"

#include "base/text.h"

static const struct {
    const char *rule;
    const char *library;
    const char *words;
} remedies[] = {
    {"failed-call", "",
     "check each call's result, and cudaGetLastError() after each launch: this work was not done"},

    {"tiny-block", "numba",
     "launch it as kernel[blocks, 256](...), and index by cuda.grid(1); --explain measures the "
     "gain"},
    {"tiny-block", "",
     "launch 128 or 256 threads a block, and index by blockIdx.x * blockDim.x + threadIdx.x; "
     "--explain measures the gain"},

    {"tiny-grid", "triton",
     "launch more programs: lower the block size, or split a long loop among several and add up "
     "their parts. A higher num_warps helps too"},
    {"tiny-grid", "",
     "divide the work among more blocks: give a warp or a block to what one thread does now, or "
     "launch smaller blocks. `warpwatch explain` on its source measures what it can"},

    {"short-blocks", "triton",
     "raise the block size, so that each program takes 1024 elements or more; num_warps=4 then "
     "suits it"},
    {"short-blocks", "",
     "give each block more to do: several elements a thread, in a grid-stride loop. `warpwatch "
     "explain` on its source writes that"},

    {"few-warps", "",
     "raise num_warps, so that a thread holds about 32 elements of the block, or lower the block "
     "size and loop"},

    {"launch-bound", "cupy",
     "fuse the steps, and the loop too, into one cupy.ElementwiseKernel, or fuse each turn with "
     "@cupy.fuse()"},
    {"launch-bound", "torch",
     "fuse the steps with torch.compile, whose mode=\"reduce-overhead\" also replays them as a "
     "CUDA graph"},
    {"launch-bound", "jax", "put the steps under jax.jit, and the loop too, as jax.lax.fori_loop"},
    {"launch-bound", "",
     "fuse the steps, and the loop too, into one kernel, or replay them as a CUDA graph"},

    {"fusable-kernels", "cupy",
     "move the expression into a function with @cupy.fuse(), or write it as a "
     "cupy.ElementwiseKernel. `import warpwatch.numpy as cp` fuses it as it stands"},
    {"fusable-kernels", "torch", "move the expression into a function with @torch.compile"},
    {"fusable-kernels", "jax", "move the expression into a function with @jax.jit"},
    {"fusable-kernels", "", "write the expression as one kernel"},

    {"sync-in-loop", "torch",
     "keep the value a tensor: .item(), float(), print() and `if` all wait for the GPU. Add "
     "tensors up or stack them, and read the result every so many steps"},
    {"sync-in-loop", "cupy",
     "keep the value an array: float(), .item(), .get() and `if` all wait for the GPU. Test for "
     "the end every 10 or 100 steps"},
    {"sync-in-loop", "jax",
     "keep the value an array, and read it every so many steps, or loop with jax.lax.while_loop"},
    {"sync-in-loop", "thrust",
     "Thrust waits after each algorithm: pass thrust::cuda::par_nosync, and read a reduction's "
     "result every so many turns"},
    {"sync-in-loop", "",
     "wait, or copy the value back, only every so many turns or after the loop: work on one "
     "stream keeps its order with no wait"},

    {"tensor-cores-unused", "torch",
     "call torch.set_float32_matmul_precision(\"high\"), or use torch.autocast with bfloat16. "
     "Both lower the precision: TF32 keeps 10 bits of each factor's 23"},
    {"tensor-cores-unused", "cupy",
     "set CUPY_TF32=1. That lowers the precision: TF32 keeps 10 bits of each factor's 23"},
    {"tensor-cores-unused", "jax",
     "use jax.default_matmul_precision(\"tensorfloat32\"). That lowers the precision: TF32 keeps "
     "10 bits of each factor's 23"},
    {"tensor-cores-unused", "",
     "call cublasSetMathMode with CUBLAS_TF32_TENSOR_OP_MATH. That lowers the precision: TF32 "
     "keeps 10 bits of each factor's 23"},

    {"repeated-upload", "",
     "upload it once, before the loop, and pass the device array to each call"},
    {"allocation-in-loop", "",
     "allocate once and reuse the memory, or take it from a pool (cudaMallocAsync, or a caching "
     "allocator for Thrust)"},
    {"copy-dominates", "",
     "keep the data on the GPU across more work, make it there, or copy back less; a faster "
     "kernel would gain little"},

    {"pageable-copy", "torch",
     "pin the tensor once with .pin_memory(), or give the DataLoader pin_memory=True, and copy "
     "with non_blocking=True"},
    {"pageable-copy", "numba",
     "pass device arrays, from cuda.to_device(): a NumPy array is copied both ways at each "
     "launch. cuda.pinned_array() makes the copies that remain faster"},
    {"pageable-copy", "",
     "if the buffers are used more than once, pin them (cudaMallocHost, cupyx.empty_pinned): "
     "such copies are faster, and can overlap kernels"},

    {"first-call-cost", "numba",
     "leave the first call out of timings, and keep the code between runs with "
     "@cuda.jit(cache=True)"},
    {"first-call-cost", "",
     "leave the first call out of timings, keep the compile cache between runs, and build for "
     "this GPU's architecture so that no PTX is compiled at load"},
    {"waiting-call", "",
     "look at the kernels, not the copy; synchronise before timing a copy, or copy "
     "asynchronously into pinned memory"},
    {"rank-imbalance", "", "divide the work more evenly: the other ranks wait for this one"},
};

const char *remedy_for(const char *rule, const char *library)
{
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (string_equal(remedies[i].rule, rule) &&
            (!*remedies[i].library || string_equal(remedies[i].library, library)))
            return remedies[i].words;
    return "";
}
