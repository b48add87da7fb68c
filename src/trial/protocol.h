/* The private messages between a command and its worker. Both are the same build, so structs
 * travel as they are. A reply is a status and then either a message or the answer. */
#ifndef TRIAL_PROTOCOL_H
#define TRIAL_PROTOCOL_H

#include "measure/ceilings.h"
#include "trial/trial.h"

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

typedef struct request {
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
} request;

/* Each returns false if the other side has gone. */
bool channel_send(int channel, const void *data, size_t size);
bool channel_receive(int channel, void *data, size_t size);
bool channel_send_span(int channel, byte_span bytes);
bool channel_receive_text(int channel, text *bytes);
bool channel_send_descriptor(int channel, int descriptor);
bool channel_receive_descriptor(int channel, int *descriptor);

#endif
