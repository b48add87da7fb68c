/* What the command and its agent agree on. Both are of one build, so none of it is versioned.
 *
 * A process writes one spool: a header, then records. A record is a kind, a count of values and the
 * size of a text, then those values and that text. Numbers take seven bits a byte, lowest first.
 * Times are the monotonic clock's, less the origin that the command chose. */
#pragma once

#include <stdint.h>

#define SPOOL_FOLDER_VARIABLE "WARPWATCH_SPOOL"
/* The numbers of agent_settings, with spaces between them. */
#define AGENT_SETTINGS_VARIABLE "WARPWATCH_AGENT"
/* The bare name, or the symbol, of a kernel that was asked for. */
#define WANTED_KERNEL_VARIABLE "WARPWATCH_CAPTURE"
/* Among the spools: see capture_spool.h. */
#define CAPTURES_FOLDER "captures"

enum {
    AGENT_TRACES_GPU = 1,
    AGENT_TRACES_RUNTIME = 2,
    AGENT_TRACES_DRIVER = 4,
    AGENT_TRACES_ALL = 7,
    AGENT_STARTS_PAUSED = 8,
    AGENT_OBEYS_STOP = 16,
    AGENT_SERIALISES_KERNELS = 32,
    AGENT_ANNOUNCES = 64, /* prints nvprof's first banner */
    AGENT_CAPTURES_COSTLIEST = 128,
    AGENT_CAPTURES_WANTED = 256,
    AGENT_TAKES_SITES = 512,
    AGENT_CAPTURES = AGENT_CAPTURES_COSTLIEST | AGENT_CAPTURES_WANTED
};

typedef struct agent_settings {
    int64_t flags;
    int64_t origin_ns;
    int64_t only_child_of; /* a process id, or 0 to record every process */
    int64_t timeout_s;     /* 0 for none */
    int64_t capture_limit_bytes;
} agent_settings;

typedef enum spool_ending { SPOOL_OPEN, SPOOL_CLOSED, SPOOL_TIMED_OUT } spool_ending;

/* Rewritten in place, which a full disk still allows. */
typedef struct spool_header {
    int64_t ending;
    int64_t lost_records;
    int64_t write_error; /* the errno after which nothing more was written */
    int64_t has_cuda;    /* rather than NVTX alone */
} spool_header;

/* The first eight are rows: their values are the columns of a table in schema.sql, after `process`.
 * A name is the slot of an earlier RECORD_NAME. */
typedef enum record_kind {
    RECORD_KERNEL,
    RECORD_COPY,
    RECORD_CALL,
    RECORD_SPAN,
    RECORD_ALLOCATION,
    RECORD_REPEAT,
    RECORD_FAILED_LAUNCH,
    RECORD_CALL_SITE,   /* its name is a description: see site_format.h */
    RECORD_PROCESS,     /* pid, rank, number of ranks; the command line */
    RECORD_HOST,        /* its name */
    RECORD_NAME,        /* slot; the name */
    RECORD_LAUNCH_NAME, /* correlation, name: it overrides that of the kernel's record to come */
    RECORD_DEVICE,      /* number, multiprocessors, architecture, each byte of its UUID; its name */
    RECORD_RANGE_START, /* time, thread, key, domain's slot, range_kind; the name */
    RECORD_RANGE_END,   /* time, key */
    RECORD_PAUSE,       /* time, 1 to pause or 0 to go on */
    RECORD_OWN_WORK,    /* start, end, thread: the calls in that time were the agent's */
    RECORD_NOTE,        /* whether records are missing for this reason; a sentence */
    RECORD_KINDS
} record_kind;

enum { ROW_KINDS = RECORD_PROCESS, MOST_VALUES = 20, MOST_TEXT_BYTES = 1 << 16 };
enum { NAME_SLOTS = 1 << 14, DEVICE_NUMBERS = 3 };

/* The numbers below are stored in profiles. */
typedef enum span_kind {
    SPAN_STARTUP,
    SPAN_LOADING,
    SPAN_PROFILER,
    SPAN_PAUSED,
    SPAN_EXIT
} span_kind;
typedef enum range_kind { RANGE_PUSHED, RANGE_STARTED, RANGE_MARK } range_kind;

/* A fill, among CUPTI's directions of a copy. */
enum { DIRECTION_FILL = 255 };
