/* CUPTI, loaded at run time. */
#pragma once

#include "nvidia/library.h"

#include <cupti_activity.h>
#include <cupti_version.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiGetVersion)                                                                             \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiSubscribe)                                                                              \
    X(cuptiUnsubscribe)                                                                            \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiEnableDomain)                                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityRegisterTimestampCallback)                                                      \
    X(cuptiActivitySetAttribute)                                                                   \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)

typedef struct cupti_table {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a field's name takes none */
#define DECLARE_FIELD(name) __typeof__(name) *name;
    CUPTI_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
    char path[PATH_MAX];
    uint32_t version; /* 0 if it would not say */
} cupti_table;

extern cupti_table cupti;

/* Fills `cupti` from the copy that the process has, or else the newest that suits the driver. */
ww_status cupti_load(int driver_version);

ww_status cupti_check(CUptiResult result);

/* The same, with the function's name added to an unexpected failure. */
ww_status cupti_check_call(CUptiResult result, const char *function);
#define CUPTI_CALL(function, ...) cupti_check_call(cupti.function(__VA_ARGS__), #function)
