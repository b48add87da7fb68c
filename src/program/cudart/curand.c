/* cuRAND's host API. Values are drawn at the call, and reach device memory in the stream's order.
 */
#include "program/include/curand.h"

#include "program/cudart/allocations.h"
#include "program/cudart/handles.h"
#include "program/cudart/library_call.h"
#include "program/cudart/queue.h"
#include "program/cudart/xorwow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct random_generator {
    bool is_for_host;
    bool is_seeded;
    uint64_t seed;
    cudaStream_t stream;
    uint64_t turn; /* the draws so far, which a new seed does not undo */
    xorwow sequences[XORWOW_SEQUENCES];
} random_generator;

/* One draw from one sequence gives `items` values. */
typedef struct distribution {
    void (*draw)(const struct distribution *self, xorwow *sequence, void *values);
    size_t item_bytes;
    size_t items;
    double mean, deviation;
} distribution;

/* These stand for failures that only cuRAND has. */
#define NOT_INITIALISED cudaErrorInitializationError
#define WRONG_TYPE cudaErrorNotSupported
#define ODD_LENGTH cudaErrorInvalidConfiguration

static curandStatus_t status_of(cudaError_t error)
{
    return error == cudaSuccess                 ? CURAND_STATUS_SUCCESS
           : error == NOT_INITIALISED           ? CURAND_STATUS_NOT_INITIALIZED
           : error == WRONG_TYPE                ? CURAND_STATUS_TYPE_ERROR
           : error == ODD_LENGTH                ? CURAND_STATUS_LENGTH_NOT_MULTIPLE
           : error == cudaErrorMemoryAllocation ? CURAND_STATUS_ALLOCATION_FAILED
           : error == call_sticky_error()       ? CURAND_STATUS_PREEXISTING_FAILURE
                                                : CURAND_STATUS_LAUNCH_FAILURE;
}

#define RANDOM_CALL(work) LIBRARY_CALL(status_of, work)

static cudaError_t find(curandGenerator_t handle, random_generator **found)
{
    *found = handle_object(HANDLE_GENERATOR, handle);
    return *found ? cudaSuccess
                  : REFUSE(NOT_INITIALISED, "the generator was destroyed, or never made");
}

static cudaError_t create(curandGenerator_t *handle, curandRngType_t type, bool is_for_host)
{
    CUDA_REQUIRE(handle);
    if (type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW)
        return REFUSE(WRONG_TYPE, "of cuRAND's generators, warpwatch has only XORWOW");
    random_generator *made = calloc(1, sizeof *made);
    *handle = made ? handle_create(HANDLE_GENERATOR, made) : NULL;
    if (!*handle) {
        free(made);
        return REFUSE_MEMORY();
    }
    made->is_for_host = is_for_host;
    return cudaSuccess;
}

/* cuRAND frees device memory here, and so waits for the device. */
static cudaError_t destroy(curandGenerator_t handle)
{
    random_generator *generator;
    CUDA_TRY(find(handle, &generator));
    bool is_for_host = generator->is_for_host;
    handle_close(handle);
    free(generator);
    return is_for_host ? cudaSuccess : queue_wait_device();
}

static cudaError_t set_stream(curandGenerator_t handle, cudaStream_t queue)
{
    random_generator *generator;
    CUDA_TRY(find(handle, &generator));
    generator->stream = queue;
    return cudaSuccess;
}

static cudaError_t set_seed(curandGenerator_t handle, uint64_t seed)
{
    random_generator *generator;
    CUDA_TRY(find(handle, &generator));
    generator->seed = seed;
    generator->is_seeded = false;
    return cudaSuccess;
}

static cudaError_t set_offset(curandGenerator_t handle, uint64_t offset)
{
    random_generator *generator;
    CUDA_TRY(find(handle, &generator));
    generator->turn = offset;
    generator->is_seeded = false;
    return cudaSuccess;
}

/* These two give values in (0, 1]. */
static float uniform_float(xorwow *sequence)
{
    return fmaf((float)xorwow_next(sequence), 0x1p-32F, 0x1p-33F);
}

static double uniform_double(xorwow *sequence)
{
    uint64_t low = xorwow_next(sequence);
    return fma((double)(low ^ (uint64_t)xorwow_next(sequence) << 21), 0x1p-53, 0x1p-54);
}

static void draw_bits(const distribution *self, xorwow *sequence, void *values)
{
    (void)self;
    *(unsigned *)values = xorwow_next(sequence);
}

static void draw_uniform(const distribution *self, xorwow *sequence, void *values)
{
    if (self->item_bytes == sizeof(float))
        *(float *)values = uniform_float(sequence);
    else
        *(double *)values = uniform_double(sequence);
}

/* Box and Muller's method. */
static void draw_normal(const distribution *self, xorwow *sequence, void *values)
{
    bool is_float = self->item_bytes == sizeof(float);
    double radius = sqrt(-2 * log(is_float ? uniform_float(sequence) : uniform_double(sequence)));
    double angle = 2 * M_PI * (is_float ? uniform_float(sequence) : uniform_double(sequence));
    for (int i = 0; i < 2; i++) {
        double value = self->mean + self->deviation * radius * (i == 0 ? sin(angle) : cos(angle));
        if (is_float)
            ((float *)values)[i] = (float)value;
        else
            ((double *)values)[i] = value;
    }
}

static void fill(random_generator *generator, const distribution *law, char *values, size_t count)
{
    if (!generator->is_seeded) {
        xorwow_seed(generator->seed, generator->turn / XORWOW_SEQUENCES, generator->sequences);
        for (size_t i = 0; i < generator->turn % XORWOW_SEQUENCES; i++)
            xorwow_next(&generator->sequences[i]);
        generator->is_seeded = true;
    }
    for (size_t i = 0; i < count; i += law->items)
        law->draw(law, &generator->sequences[generator->turn++ % XORWOW_SEQUENCES],
                  values + i * law->item_bytes);
}

static cudaError_t deliver(operation *self)
{
    if (self->ranges[0].owner->is_released)
        return cudaErrorIllegalAddress;
    memcpy(range_bytes(&self->ranges[0]), self->payload, self->payload_bytes);
    return cudaSuccess;
}

static cudaError_t fill_on_device(random_generator *generator, const distribution *law,
                                  void *output, size_t count)
{
    operation work = {.kind = OPERATION_LIBRARY, .run = deliver, .range_count = 1};
    if (__builtin_mul_overflow(count, law->item_bytes, &work.payload_bytes))
        return REFUSE(cudaErrorInvalidValue, "%zu values are more than memory holds", count);
    work.ranges[0] = range_of_bytes(output, work.payload_bytes);
    work.ranges[0].is_written = true;
    CUDA_TRY(range_resolve_device(&work.ranges[0], "the output"));
    stream *target;
    CUDA_TRY(stream_find(generator->stream, &target));
    if (target->capture)
        return REFUSE(cudaErrorStreamCaptureUnsupported, "warpwatch cannot put cuRAND in a graph");
    work.payload = malloc(work.payload_bytes);
    if (!work.payload)
        return REFUSE_MEMORY();
    fill(generator, law, work.payload, count);
    cudaError_t error = queue_submit(target, &work);
    free(work.payload);
    return error;
}

static cudaError_t generate(curandGenerator_t handle, distribution law, void *output, size_t count)
{
    random_generator *generator;
    CUDA_TRY(find(handle, &generator));
    if (count % law.items != 0)
        return REFUSE(ODD_LENGTH, "normal values come in pairs, but %zu is odd", count);
    if (count > 0 && !generator->is_for_host)
        return fill_on_device(generator, &law, output, count);
    fill(generator, &law, output, count);
    return cudaSuccess;
}

curandStatus_t curandCreateGenerator(curandGenerator_t *generator, curandRngType_t type)
{
    RANDOM_CALL(create(generator, type, false));
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *generator, curandRngType_t type)
{
    RANDOM_CALL(create(generator, type, true));
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator)
{
    RANDOM_CALL(destroy(generator));
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t queue)
{
    RANDOM_CALL(set_stream(generator, queue));
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed)
{
    RANDOM_CALL(set_seed(generator, seed));
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset)
{
    RANDOM_CALL(set_offset(generator, offset));
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *output, size_t count)
{
    distribution law = {draw_bits, sizeof *output, 1, 0, 0};
    RANDOM_CALL(generate(generator, law, output, count));
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float *output, size_t count)
{
    distribution law = {draw_uniform, sizeof *output, 1, 0, 0};
    RANDOM_CALL(generate(generator, law, output, count));
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double *output,
                                           size_t count)
{
    distribution law = {draw_uniform, sizeof *output, 1, 0, 0};
    RANDOM_CALL(generate(generator, law, output, count));
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float *output, size_t count,
                                    float mean, float deviation)
{
    distribution law = {draw_normal, sizeof *output, 2, mean, deviation};
    RANDOM_CALL(generate(generator, law, output, count));
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double *output, size_t count,
                                          double mean, double deviation)
{
    distribution law = {draw_normal, sizeof *output, 2, mean, deviation};
    RANDOM_CALL(generate(generator, law, output, count));
}
