/* Statuses, error messages and the library's version. */
#ifndef WARPWATCH_STATUS_H
#define WARPWATCH_STATUS_H

#ifdef __cplusplus
#define WW_API extern "C" __attribute__((visibility("default")))
#else
#define WW_API __attribute__((visibility("default")))
#endif

/* Later releases may add values. */
typedef enum ww_status {
    WW_OK = 0,
    WW_ERROR_ARGUMENT = 1,    /* a bad value, name or launch shape */
    WW_ERROR_FILE = 2,        /* a file cannot be read or written */
    WW_ERROR_COMPILE = 3,     /* the kernel does not compile */
    WW_ERROR_UNSUPPORTED = 4, /* the kernel needs what this device lacks */
    WW_ERROR_MEMORY = 5,      /* too little host or device memory */
    WW_ERROR_FAULT = 6,       /* the kernel faulted; a GPU is then unusable in this process */
    WW_ERROR_TIMEOUT = 7,     /* the kernel ran past a time limit */
    WW_ERROR_DEVICE = 8,      /* the device, a CUDA library or the host compiler is missing */
    WW_ERROR_STOPPED = 9      /* the caller asked for a job to stop */
} ww_status;

/* The message of this thread's latest failure. It is valid until the thread's next call. */
WW_API const char *ww_last_error(void);

/* The library's version, such as "0.1.0". */
WW_API const char *ww_version(void);

#endif
