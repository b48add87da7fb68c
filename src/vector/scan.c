/* Scans, and reductions of runs of equal keys, which are scans that keep each run's last total. */
#include "runtime/pool.h"
#include "vector/select.h"

#include <embedded.h>
#include <warpwatch/scan.h>

/* As in scan_entry.cuh and scan_state.cuh. */
enum {
    COUNT,
    BLOCK_ELEMENTS,
    ROW_LENGTH,
    RESULT_COUNT,
    IS_EXCLUSIVE,
    IS_ALIGNED,
    SCRATCH,
    RESULT,
    OWN_PARAMETERS
};
enum { WHOLE_VECTOR, BY_ROW, BY_KEY, RUN_TOTALS };

/* As in scan_on_gpu.cuh and scan_look_back.cuh. A node also has room for a host's chunk's total. */
enum { LANES = 4, MOST_LINES = 8, BLOCK_THREADS = 256, NODE_CHILDREN = 32, NODE_BYTES = 128 };

/* The host's order does not depend on how many cores the process was given. */
enum { HOST_MOST_CHUNKS = 1024, HOST_LEAST_CHUNK_ELEMENTS = 16384 };

static work_division divide(const vector_call *call, const code_traits *traits)
{
    if (call->device->info.is_host)
        return (work_division){1, 1, 1};
    return (work_division){LANES, count_packs_in_flight(call, traits, LANES, MOST_LINES),
                           BLOCK_THREADS};
}

const vector_algorithm scan_algorithm = {
    .title = "the scan",
    .kernel_name = "ww_scan",
    .definitions = {embedded_reduce_kernel, embedded_runs, embedded_scan_state,
                    embedded_scan_on_host, embedded_scan_look_back, embedded_scan_on_gpu},
    .entry = embedded_scan_entry,
    .own_parameter_count = OWN_PARAMETERS,
    .needs_value = true,
    .only_reads = true,
    .divide = divide};

typedef struct scan_job {
    vector_call call;
    bool is_exclusive;
    size_t row_length;
    size_t result_count;
    size_t block_elements;
    pool_block scratch;
} scan_job;

static size_t count_block_elements(const vector_call *call, ww_type type)
{
    if (call->device->info.is_host)
        return larger(divide_up(call->length, HOST_MOST_CHUNKS), HOST_LEAST_CHUNK_ELEMENTS);
    bool is_narrow = call->variant == WHOLE_VECTOR && element_info(type)->size_bytes <= 4;
    return (size_t)BLOCK_THREADS * LANES * (is_narrow ? MOST_LINES : MOST_LINES / 2);
}

static ww_status launch_blocks(const scan_job *job, vector_launch *launch, size_t block_count,
                               void *result)
{
    launch_set(launch, COUNT, &job->call.length);
    launch_set(launch, BLOCK_ELEMENTS, &job->block_elements);
    launch_set(launch, ROW_LENGTH, &job->row_length);
    launch_set(launch, RESULT_COUNT, &job->result_count);
    launch_set(launch, IS_EXCLUSIVE, &job->is_exclusive);
    launch_set(launch, IS_ALIGNED, &launch->is_aligned);
    launch_set(launch, SCRATCH, &job->scratch.pointer);
    launch_set(launch, RESULT, &result);
    return launch_finish(launch, block_count);
}

/* A GPU starts from zeroed scratch memory, and a host from the totals of its chunks. */
static ww_status prepare_scratch(const scan_job *job, vector_launch *launch, size_t block_count)
{
    ww_device *device = job->call.device;
    if (!device->info.is_host)
        return device->backend->set_bytes(device->state, job->scratch.pointer, 0,
                                          job->scratch.size_bytes);
    WW_TRY(launch_blocks(job, launch, block_count - 1, NULL));
    return launch_prepare(&job->call, launch);
}

static ww_status run(scan_job *job, vector_launch *launch, const ww_array *result)
{
    const vector_call *call = &job->call;
    job->result_count = result->count;
    job->block_elements = count_block_elements(call, result->type);
    size_t blocks = divide_up(call->length, job->block_elements);
    if (blocks <= 1)
        return blocks == 0 ? WW_OK : launch_blocks(job, launch, 1, result->pointer);
    /* The counter of tiles takes the place of a node. */
    job->scratch.size_bytes = (1 + blocks + blocks / (NODE_CHILDREN - 1)) * NODE_BYTES;
    WW_TRY(pool_take(call->device, &job->scratch));
    ww_status status = prepare_scratch(job, launch, blocks);
    if (status == WW_OK)
        status = launch_blocks(job, launch, blocks, result->pointer);
    pool_give(call->device, job->scratch);
    return status;
}

static ww_status scan_to_new_array(scan_job *job, size_t count, ww_array **result)
{
    vector_launch launch;
    ww_array *created;
    WW_TRY(launch_prepare(&job->call, &launch));
    WW_TRY(
        ww_array_create(job->call.device, program_result(launch.program)->type, count, &created));
    ww_status status = run(job, &launch, created);
    if (status == WW_OK)
        *result = created;
    else
        ww_array_free(created);
    return status;
}

static ww_status scan(scan_job *job, ww_scan_kind kind, ww_reduction reduction, ww_array **result)
{
    if ((size_t)kind > WW_SCAN_EXCLUSIVE)
        return FAIL(WW_ERROR_ARGUMENT, "%d is not a ww_scan_kind", (int)kind);
    if (reduction == WW_REDUCE_ARGMIN || reduction == WW_REDUCE_ARGMAX)
        return FAIL(WW_ERROR_ARGUMENT, "a scan has no argmin or argmax\n"
                                       "  use sum, min, max or an operation of your own");
    WW_TRY(call_set_reduction(&job->call, reduction));
    job->is_exclusive = kind == WW_SCAN_EXCLUSIVE;
    return scan_to_new_array(job, job->call.length, result);
}

ww_status ww_scan(ww_device *device, ww_scan_kind kind, ww_reduction reduction, const char *code,
                  const ww_operand *operands, size_t operand_count,
                  const ww_vector_options *options, size_t row_length, ww_array **result)
{
    REQUIRE(device);
    REQUIRE(code);
    REQUIRE(result);
    scan_job job = {.row_length = row_length};
    WW_TRY(call_read(device, &scan_algorithm, code, operands, operand_count, options, &job.call));
    job.call.variant = row_length > 0 && row_length < job.call.length ? BY_ROW : WHOLE_VECTOR;
    return scan(&job, kind, reduction, result);
}

static void set_key(vector_call *call, unsigned char variant, const char *key)
{
    call->variant = variant;
    call->selector = key;
    call->selector_name = "key";
}

ww_status ww_scan_by_key(ww_device *device, ww_scan_kind kind, ww_reduction reduction,
                         const char *key, const char *code, const ww_operand *operands,
                         size_t operand_count, const ww_vector_options *options, ww_array **result)
{
    REQUIRE(device);
    REQUIRE(key);
    REQUIRE(code);
    REQUIRE(result);
    scan_job job = {0};
    WW_TRY(call_read(device, &scan_algorithm, code, operands, operand_count, options, &job.call));
    set_key(&job.call, BY_KEY, key);
    return scan(&job, kind, reduction, result);
}

ww_status ww_reduce_by_key(ww_device *device, ww_reduction reduction, const char *key,
                           const char *code, const ww_operand *operands, size_t operand_count,
                           const ww_vector_options *options, ww_array **keys, ww_array **results)
{
    REQUIRE(device);
    REQUIRE(key);
    REQUIRE(code);
    REQUIRE(keys);
    REQUIRE(results);
    scan_job job = {0};
    WW_TRY(call_read(device, &scan_algorithm, code, operands, operand_count, options, &job.call));
    WW_TRY(call_set_reduction(&job.call, reduction));
    set_key(&job.call, RUN_TOTALS, key);
    ww_array *distinct;
    WW_TRY(select_first_of_runs(&job.call, &distinct));
    ww_status status = scan_to_new_array(&job, distinct->count, results);
    if (status == WW_OK)
        *keys = distinct;
    else
        ww_array_free(distinct);
    return status;
}
