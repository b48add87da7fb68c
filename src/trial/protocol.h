/* The private messages between a command and its worker. Both are the same build, so structs
 * travel as they are. A reply is a status and then either a message or the answer. */
#pragma once

#include "job/job.h"
#include "measure/ceilings.h"
#include "measure/sampler.h"

/* That one worker holds at once. */
enum { MOST_TRIALS = 64 };
enum { WHY_NOT_GPU_BYTES = 1024 };

/* What the first launch did to a buffer. */
typedef struct buffer_facts {
    bool was_changed;
    double upload_ns;
    double download_ns;  /* 0 unless it was changed */
    size_t stray_count;  /* elements written in its guard zones */
    int64_t first_stray; /* as indices, negative before the start */
    int64_t last_stray;
} buffer_facts;

typedef struct trial_facts {
    size_t slot;
    kernel_resources resources;
    int resident_blocks; /* -1 if unknown */
    double load_ns;
    double allocate_ns;
    double first_launch_ns; /* by the host clock */
    bool has_overflowed;    /* some float did; known on a host only */
    block_sampling sampling;
    char undefined[UNDEFINED_BYTES]; /* as in launch_request; empty if all values are a GPU's */
    buffer_facts buffers[MOST_BUFFERS];
} trial_facts;

typedef struct copy_times {
    double pageable_ns;
    double pinned_ns;
    double pinning_ns;
} copy_times;

/* The worker first replies with its device_info and why it has no GPU, then with its start-up
 * time. Then it answers requests, until the socket closes. */
typedef enum request_kind {
    /* Then: job_layout, each launch's kernel_signature and binary, and descriptors of the inputs,
     * the outputs and the printed text. Answer: trial_facts. */
    REQUEST_BEGIN,
    /* Answer, for each slot: timing_facts and the samples. */
    REQUEST_SAMPLE,
    REQUEST_END,
    /* Answer: copy_times. */
    REQUEST_COPIES,
    /* Answer: a double. */
    REQUEST_CEILING
} request_kind;

typedef struct worker_request {
    request_kind kind;
    double timeout_s;
    int rounding_mode;
    size_t slot_count;
    size_t slots[MOST_TRIALS];
    bool is_sampled;
    block_sampling sampling;
    sampling_plan plan;
    ceiling which;
    bool is_fresh;
    bool is_uploaded[MOST_BUFFERS];
} worker_request;

/* Each returns false if the other end has gone. */
bool channel_send(int channel, const void *data, size_t size);
bool channel_receive(int channel, void *data, size_t size);
bool channel_send_span(int channel, byte_span bytes);
bool channel_receive_text(int channel, text *bytes);
bool channel_send_descriptor(int channel, int descriptor);
bool channel_receive_descriptor(int channel, int *descriptor);
