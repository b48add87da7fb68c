/* The part of cuBLAS that warpwatch has. A function that it lacks is not declared. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
#define CUBLAS_API_H_

#include "cuda_runtime.h"

/* Programs rely on cuBLAS's header for these. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 9
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120900

#define WW_CUBLAS_STATUSES(X)                                                                      \
    X(SUCCESS, 0, "success")                                                                       \
    X(NOT_INITIALIZED, 1, "the library was not initialized")                                       \
    X(ALLOC_FAILED, 3, "the resource allocation failed")                                           \
    X(INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function")            \
    X(ARCH_MISMATCH, 8, "the function requires a feature that the device lacks")                   \
    X(MAPPING_ERROR, 11, "an access to GPU memory space failed")                                   \
    X(EXECUTION_FAILED, 13, "the function failed to launch on the GPU")                            \
    X(INTERNAL_ERROR, 14, "an internal operation failed")                                          \
    X(NOT_SUPPORTED, 15, "the requested functionality is not supported")                           \
    X(LICENSE_ERROR, 16, "the license check failed")

#define WW_ENUMERATOR(name, number, description) CUBLAS_STATUS_##name = (number),
typedef enum { WW_CUBLAS_STATUSES(WW_ENUMERATOR) } cublasStatus_t;
#undef WW_ENUMERATOR

typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2 } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;

/* These only allow less precision, so they change nothing here. */
typedef enum {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH
} cublasMath_t;

typedef struct cublasContext *cublasHandle_t;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t queue);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *queue);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);

#define WW_CUBLAS_COPIES(direction)                                                                \
    cublasStatus_t cublas##direction##Vector(int n, int item_bytes, const void *x, int incx,       \
                                             void *y, int incy);                                   \
    cublasStatus_t cublas##direction##VectorAsync(int n, int item_bytes, const void *x, int incx,  \
                                                  void *y, int incy, cudaStream_t queue);          \
    cublasStatus_t cublas##direction##Matrix(int rows, int columns, int item_bytes, const void *a, \
                                             int lda, void *b, int ldb);                           \
    cublasStatus_t cublas##direction##MatrixAsync(int rows, int columns, int item_bytes,           \
                                                  const void *a, int lda, void *b, int ldb,        \
                                                  cudaStream_t queue);
WW_CUBLAS_COPIES(Set)
WW_CUBLAS_COPIES(Get)
#undef WW_CUBLAS_COPIES

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define WW_CUBLAS_ROUTINES(letter, T)                                                              \
    cublasStatus_t cublas##letter##gemm(cublasHandle_t handle, cublasOperation_t transa,           \
                                        cublasOperation_t transb, int m, int n, int k,             \
                                        const T *alpha, const T *a, int lda, const T *b, int ldb,  \
                                        const T *beta, T *c, int ldc);                             \
    cublasStatus_t cublas##letter##gemv(cublasHandle_t handle, cublasOperation_t trans, int m,     \
                                        int n, const T *alpha, const T *a, int lda, const T *x,    \
                                        int incx, const T *beta, T *y, int incy);                  \
    cublasStatus_t cublas##letter##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,  \
                                        int incx, T *y, int incy);                                 \
    cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T *x, int incx,         \
                                       const T *y, int incy, T *result);
/* NOLINTEND(bugprone-macro-parentheses) */
WW_CUBLAS_ROUTINES(S, float)
WW_CUBLAS_ROUTINES(D, double)
#undef WW_CUBLAS_ROUTINES

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSetPointerMode_v2 cublasSetPointerMode
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm
#define cublasSgemv_v2 cublasSgemv
#define cublasDgemv_v2 cublasDgemv
#define cublasSaxpy_v2 cublasSaxpy
#define cublasDaxpy_v2 cublasDaxpy
#define cublasSdot_v2 cublasSdot
#define cublasDdot_v2 cublasDdot

#endif
