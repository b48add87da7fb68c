/* cuBLAS's handles, copies and routines. */
#include "base/text.h"
#include "program/cudart/copies.h"
#include "program/cudart/handles.h"
#include "program/cudart/library_call.h"
#include "program/cudart/matrix_product.h"
#include "program/cudart/queue.h"
#include "program/include/cublas_v2.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct blas_context {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
} blas_context;

/* Stands for a handle that is not open, which the runtime's errors do not tell from a stream's. */
#define NOT_INITIALISED cudaErrorInitializationError

static cublasStatus_t status_of(cudaError_t error)
{
    return error == cudaSuccess                 ? CUBLAS_STATUS_SUCCESS
           : error == NOT_INITIALISED           ? CUBLAS_STATUS_NOT_INITIALIZED
           : error == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
           : error == cudaErrorInvalidValue     ? CUBLAS_STATUS_INVALID_VALUE
                                                : CUBLAS_STATUS_EXECUTION_FAILED;
}

static cublasStatus_t copy_status_of(cudaError_t error)
{
    cublasStatus_t status = status_of(error);
    return status == CUBLAS_STATUS_EXECUTION_FAILED ? CUBLAS_STATUS_MAPPING_ERROR : status;
}

#define BLAS_CALL(work) LIBRARY_CALL(status_of, work)

const char *cublasGetStatusName(cublasStatus_t status)
{
#define NAME_CASE(name, number, description)                                                       \
    case number:                                                                                   \
        return "CUBLAS_STATUS_" #name;
    switch (status) {
        WW_CUBLAS_STATUSES(NAME_CASE)
    }
    return "<unknown>";
}

const char *cublasGetStatusString(cublasStatus_t status)
{
#define DESCRIPTION_CASE(name, number, description)                                                \
    case number:                                                                                   \
        return description;
    switch (status) {
        WW_CUBLAS_STATUSES(DESCRIPTION_CASE)
    }
    return "<unknown>";
}

static cudaError_t find(cublasHandle_t handle, blas_context **found)
{
    *found = handle_object(HANDLE_BLAS, handle);
    return *found ? cudaSuccess
                  : REFUSE(NOT_INITIALISED, "the cuBLAS handle was destroyed, or never made");
}

static cudaError_t create(cublasHandle_t *handle)
{
    CUDA_REQUIRE(handle);
    blas_context *made = calloc(1, sizeof *made);
    *handle = made ? handle_create(HANDLE_BLAS, made) : NULL;
    if (*handle)
        return cudaSuccess;
    free(made);
    return REFUSE_MEMORY();
}

/* cuBLAS frees device memory here, and so waits for the device. */
static cudaError_t destroy(cublasHandle_t handle)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    handle_close(handle);
    free(context);
    return queue_wait_device();
}

static cudaError_t set_stream(cublasHandle_t handle, cudaStream_t queue)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    context->stream = queue;
    return cudaSuccess;
}

static cudaError_t set_pointer_mode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    if ((unsigned)mode > CUBLAS_POINTER_MODE_DEVICE)
        return REFUSE(cudaErrorInvalidValue, "%d is no pointer mode", (int)mode);
    context->pointer_mode = mode;
    return cudaSuccess;
}

static cudaError_t set_math_mode(cublasHandle_t handle, cublasMath_t mode)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    if ((unsigned)mode > CUBLAS_TF32_TENSOR_OP_MATH)
        return REFUSE(cudaErrorInvalidValue, "%d is no maths mode", (int)mode);
    context->math_mode = mode;
    return cudaSuccess;
}

static cudaError_t get_setting(cublasHandle_t handle, size_t offset, size_t size_bytes, void *value)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    CUDA_REQUIRE(value);
    memcpy(value, (char *)context + offset, size_bytes);
    return cudaSuccess;
}

static cudaError_t get_version(int *version)
{
    CUDA_REQUIRE(version);
    *version = CUBLAS_VERSION;
    return cudaSuccess;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    BLAS_CALL(create(handle));
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    BLAS_CALL(destroy(handle));
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version)
{
    (void)handle;
    BLAS_CALL(get_version(version));
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t queue)
{
    BLAS_CALL(set_stream(handle, queue));
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    BLAS_CALL(set_pointer_mode(handle, mode));
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    BLAS_CALL(set_math_mode(handle, mode));
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *queue)
{
    BLAS_CALL(get_setting(handle, offsetof(blas_context, stream), sizeof(cudaStream_t), queue));
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode)
{
    BLAS_CALL(get_setting(handle, offsetof(blas_context, pointer_mode), sizeof *mode, mode));
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode)
{
    BLAS_CALL(get_setting(handle, offsetof(blas_context, math_mode), sizeof *mode, mode));
}

static memory_range range_of_columns(const void *address, int rows, int columns, int item_bytes,
                                     int leading)
{
    return range_of_rows(address, (size_t)leading * (size_t)item_bytes,
                         (size_t)rows * (size_t)item_bytes, (size_t)columns);
}

/* A vector is a matrix of one row. */
static cudaError_t copy_matrix(int rows, int columns, int item_bytes, const void *a, int lda,
                               void *b, int ldb, enum cudaMemcpyKind kind, cudaStream_t queue,
                               bool is_async)
{
    if (rows < 0 || columns < 0 || item_bytes <= 0 || lda <= 0 || ldb <= 0)
        return REFUSE(cudaErrorInvalidValue, "a size is negative, or a step is not positive");
    memory_range source = range_of_columns(a, rows, columns, item_bytes, lda);
    memory_range target = range_of_columns(b, rows, columns, item_bytes, ldb);
    if (lda == rows && ldb == rows) {
        source = range_of_bytes(a, range_span_bytes(&source));
        target = range_of_bytes(b, source.width_bytes);
    } else if (lda < rows || ldb < rows) {
        return REFUSE(cudaErrorInvalidPitchValue, "a leading dimension is under the %d rows", rows);
    }
    cudaError_t error = copy_ranges(target, source, kind, queue, is_async);
    return error == cudaErrorInvalidValue ? cudaErrorInvalidDevicePointer : error;
}

#define COPY_CALL(...) LIBRARY_CALL(copy_status_of, copy_matrix(__VA_ARGS__))
#define DEFINE_COPIES(direction, kind)                                                             \
    cublasStatus_t cublas##direction##Vector(int n, int item_bytes, const void *x, int incx,       \
                                             void *y, int incy)                                    \
    {                                                                                              \
        COPY_CALL(1, n, item_bytes, x, incx, y, incy, kind, NULL, false);                          \
    }                                                                                              \
    cublasStatus_t cublas##direction##VectorAsync(int n, int item_bytes, const void *x, int incx,  \
                                                  void *y, int incy, cudaStream_t queue)           \
    {                                                                                              \
        COPY_CALL(1, n, item_bytes, x, incx, y, incy, kind, queue, true);                          \
    }                                                                                              \
    cublasStatus_t cublas##direction##Matrix(int rows, int columns, int item_bytes, const void *a, \
                                             int lda, void *b, int ldb)                            \
    {                                                                                              \
        COPY_CALL(rows, columns, item_bytes, a, lda, b, ldb, kind, NULL, false);                   \
    }                                                                                              \
    cublasStatus_t cublas##direction##MatrixAsync(int rows, int columns, int item_bytes,           \
                                                  const void *a, int lda, void *b, int ldb,        \
                                                  cudaStream_t queue)                              \
    {                                                                                              \
        COPY_CALL(rows, columns, item_bytes, a, lda, b, ldb, kind, queue, true);                   \
    }
DEFINE_COPIES(Set, cudaMemcpyHostToDevice)
DEFINE_COPIES(Get, cudaMemcpyDeviceToHost)

/* `position` is the argument's in the reference BLAS, whose message cuBLAS prints too. */
typedef struct argument_rule {
    bool holds;
    int position;
    const char *complaint;
} argument_rule;

static cudaError_t check_arguments(const argument_rule *rules, size_t count)
{
    for (const argument_rule *rule = rules; rule < rules + count; rule++) {
        if (rule->holds)
            continue;
        char routine[16];
        FORMAT(routine, "%s", call_current()->site.name + strlen("cublas"));
        for (char *letter = routine; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        printf(" ** On entry to %-6s parameter number %d had an illegal value\n", routine,
               rule->position);
        return REFUSE(cudaErrorInvalidValue, "%s", rule->complaint);
    }
    return cudaSuccess;
}

static cudaError_t read_factor(const blas_context *context, const void *factor, size_t item_bytes,
                               product_factor *read)
{
    CUDA_REQUIRE(factor);
    if (context->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        read->on_device = factor;
    else
        read->value =
            item_bytes == sizeof(float) ? *(const float *)factor : *(const double *)factor;
    return cudaSuccess;
}

/* Memory that is not the device's is no invalid value to cuBLAS: its kernel faults. */
static cudaError_t submit(const blas_context *context, const matrix_product *work)
{
    cudaError_t error = matrix_product_submit(work, context->stream);
    return error == cudaErrorInvalidValue ? cudaErrorInvalidDevicePointer : error;
}

/* `beta` is NULL for a routine that has none. */
static cudaError_t scale_and_submit(const blas_context *context, matrix_product work,
                                    const void *alpha, const void *const *beta)
{
    if (work.rows == 0 || work.columns == 0)
        return cudaSuccess;
    CUDA_TRY(read_factor(context, alpha, work.item_bytes, &work.alpha));
    if (beta)
        CUDA_TRY(read_factor(context, *beta, work.item_bytes, &work.beta));
    return submit(context, &work);
}

static strided_matrix matrix_of(const void *address, const char *role, int leading,
                                cublasOperation_t form)
{
    return form == CUBLAS_OP_N ? (strided_matrix){address, role, 1, leading}
                               : (strided_matrix){address, role, leading, 1};
}

static cudaError_t gemm(size_t item_bytes, cublasHandle_t handle, cublasOperation_t transa,
                        cublasOperation_t transb, int m, int n, int k, const void *alpha,
                        const void *a, int lda, const void *b, int ldb, const void *beta, void *c,
                        int ldc)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    const argument_rule rules[] = {
        {(unsigned)transa <= CUBLAS_OP_C, 1, "transa is no operation"},
        {(unsigned)transb <= CUBLAS_OP_C, 2, "transb is no operation"},
        {m >= 0, 3, "m is negative"},
        {n >= 0, 4, "n is negative"},
        {k >= 0, 5, "k is negative"},
        {lda >= 1 && lda >= (transa == CUBLAS_OP_N ? m : k), 8, "lda is under the rows of A"},
        {ldb >= 1 && ldb >= (transb == CUBLAS_OP_N ? k : n), 10, "ldb is under the rows of B"},
        {ldc >= 1 && ldc >= m, 13, "ldc is under the rows of C"},
    };
    CUDA_TRY(check_arguments(rules, COUNT_OF(rules)));
    matrix_product work = {.item_bytes = item_bytes,
                           .rows = (size_t)m,
                           .columns = (size_t)n,
                           .depth = (size_t)k,
                           .a = matrix_of(a, "the matrix A", lda, transa),
                           .b = matrix_of(b, "the matrix B", ldb, transb),
                           .c = matrix_of(c, "the matrix C", ldc, CUBLAS_OP_N)};
    return scale_and_submit(context, work, alpha, &beta);
}

static cudaError_t gemv(size_t item_bytes, cublasHandle_t handle, cublasOperation_t trans, int m,
                        int n, const void *alpha, const void *a, int lda, const void *x, int incx,
                        const void *beta, void *y, int incy)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    const argument_rule rules[] = {
        {(unsigned)trans <= CUBLAS_OP_C, 1, "trans is no operation"},
        {m >= 0, 2, "m is negative"},
        {n >= 0, 3, "n is negative"},
        {lda >= 1 && lda >= m, 6, "lda is under the rows of A"},
        {incx != 0, 8, "incx is 0"},
        {incy != 0, 11, "incy is 0"},
    };
    CUDA_TRY(check_arguments(rules, COUNT_OF(rules)));
    matrix_product work = {.item_bytes = item_bytes,
                           .rows = (size_t)(trans == CUBLAS_OP_N ? m : n),
                           .columns = m > 0 && n > 0,
                           .depth = (size_t)(trans == CUBLAS_OP_N ? n : m),
                           .a = matrix_of(a, "the matrix A", lda, trans),
                           .b = {x, "the vector x", incx, 0},
                           .c = {y, "the vector y", incy, 0}};
    return scale_and_submit(context, work, alpha, &beta);
}

static cudaError_t axpy(size_t item_bytes, cublasHandle_t handle, int n, const void *alpha,
                        const void *x, int incx, void *y, int incy)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    matrix_product work = {.item_bytes = item_bytes,
                           .rows = n > 0 ? (size_t)n : 0,
                           .columns = 1,
                           .depth = 1,
                           .beta.value = 1,
                           .a = {x, "the vector x", incx, 0},
                           .c = {y, "the vector y", incy, 0}};
    return scale_and_submit(context, work, alpha, NULL);
}

static cudaError_t dot(size_t item_bytes, cublasHandle_t handle, int n, const void *x, int incx,
                       const void *y, int incy, void *result)
{
    blas_context *context;
    CUDA_TRY(find(handle, &context));
    CUDA_REQUIRE(result);
    matrix_product work = {.item_bytes = item_bytes,
                           .rows = 1,
                           .columns = 1,
                           .depth = n > 0 ? (size_t)n : 0,
                           .alpha.value = 1,
                           .a = {x, "the vector x", 0, incx},
                           .b = {y, "the vector y", incy, 0},
                           .c = {result, "the result", 0, 0},
                           .is_c_on_host = context->pointer_mode == CUBLAS_POINTER_MODE_HOST};
    CUDA_TRY(submit(context, &work));
    if (!work.is_c_on_host)
        return cudaSuccess;
    stream *own;
    CUDA_TRY(stream_find(context->stream, &own));
    return queue_wait_stream(own);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type */
#define DEFINE_ROUTINES(letter, T)                                                                 \
    cublasStatus_t cublas##letter##gemm(cublasHandle_t handle, cublasOperation_t transa,           \
                                        cublasOperation_t transb, int m, int n, int k,             \
                                        const T *alpha, const T *a, int lda, const T *b, int ldb,  \
                                        const T *beta, T *c, int ldc)                              \
    {                                                                                              \
        BLAS_CALL(gemm(sizeof(T), handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, \
                       ldc));                                                                      \
    }                                                                                              \
    cublasStatus_t cublas##letter##gemv(cublasHandle_t handle, cublasOperation_t trans, int m,     \
                                        int n, const T *alpha, const T *a, int lda, const T *x,    \
                                        int incx, const T *beta, T *y, int incy)                   \
    {                                                                                              \
        BLAS_CALL(gemv(sizeof(T), handle, trans, m, n, alpha, a, lda, x, incx, beta, y, incy));    \
    }                                                                                              \
    cublasStatus_t cublas##letter##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,  \
                                        int incx, T *y, int incy)                                  \
    {                                                                                              \
        BLAS_CALL(axpy(sizeof(T), handle, n, alpha, x, incx, y, incy));                            \
    }                                                                                              \
    cublasStatus_t cublas##letter##dot(cublasHandle_t handle, int n, const T *x, int incx,         \
                                       const T *y, int incy, T *result)                            \
    {                                                                                              \
        BLAS_CALL(dot(sizeof(T), handle, n, x, incx, y, incy, result));                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_ROUTINES(S, float)
DEFINE_ROUTINES(D, double)
