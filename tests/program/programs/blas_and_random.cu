// Calls cuBLAS and cuRAND, and prints what they give.
#include <cmath>
#include <cstdio>
#include <cublas_v2.h>
#include <curand.h>

template <class T> T *counting(int count)
{
    T values[32], *copy;
    for (int i = 0; i < count; i++)
        values[i] = i + 1;
    cudaMalloc(&copy, count * sizeof(T));
    cublasSetVector(count, sizeof(T), values, 1, copy, 1);
    return copy;
}

template <class T> void show(const char *name, const T *values, int count, int step = 1)
{
    T copy[32];
    cublasGetVector(count, sizeof(T), values, step, copy, 1);
    printf("%s:", name);
    for (int i = 0; i < count; i++)
        printf(" %.6g", double(copy[i]));
    printf("\n");
}

__global__ void set(double *place, double value) { *place = value; }

int main(int argc, char **)
{
    cublasHandle_t blas;
    cublasCreate(&blas);
    const float two = 2, three = 3, zero = 0;
    float *a = counting<float>(12), *c;
    cudaMalloc(&c, 12 * sizeof(float));
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 3, &two, a, 4, a, 3, argc > 1 ? &two : &zero, c, 2);
    show("gemm", c, 4);
    cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_T, 2, 2, 3, &two, a, 4, a, 3, &three, c, 2);
    show("transposed", c, 4);
    cublasSgemv(blas, CUBLAS_OP_T, 3, 2, &two, a, 4, a, -2, &zero, c, 3);
    show("gemv", c, 2, 3);
    cublasStatus_t status =
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 4, 2, 2, &two, a, 3, a, 2, &zero, c, 4);
    printf("short columns: %s %s\n", cublasGetStatusName(status), cudaGetErrorName(cudaGetLastError()));

    double *x = counting<double>(6), *y = counting<double>(6), product;
    cublasDdot(blas, 3, x, 2, y, -1, &product);
    printf("dot: %g\n", product);
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cublasSetStream(blas, stream);
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    set<<<1, 1, 0, stream>>>(x + 5, 10);
    cublasDaxpy(blas, 3, x + 5, x, 1, y, 2);
    show("axpy", y, 6);
    cublasDestroy(blas);

    curandGenerator_t generator;
    float *drawn;
    cudaMalloc(&drawn, 8194 * sizeof(float));
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 1234);
    curandGenerateUniform(generator, drawn, 4097);
    show("uniform", drawn, 2, 4096);
    curandSetGeneratorOffset(generator, 0);
    curandGenerateNormal(generator, drawn, 8194, 0, 1);
    show("normal", drawn, 2, 8192);
    printf("odd: %d\n", curandGenerateNormal(generator, drawn, 3, 0, 1));
    curandDestroyGenerator(generator);
}
