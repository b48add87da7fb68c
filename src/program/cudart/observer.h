/* Listening to all that a program does with the runtime. */
#pragma once

#include "program/cudart/records.h"

/* Any function may be NULL. All are called with the runtime locked, on any thread. */
typedef struct runtime_observer {
    /* Once, before anything else. Returns whether this observer is to hear the rest. */
    bool (*start)(void);
    void (*begin_call)(const runtime_call *call);
    void (*end_call)(const runtime_call *call);
    /* Also for a module's variables, when it is loaded. */
    void (*allocated)(const allocation *made);
    /* Before the memory goes. */
    void (*released)(const allocation *freed);
    /* It has its place in a stream. What a graph captures comes here at each launch of the graph.
     */
    void (*submitted)(const operation *queued);
    void (*before_run)(const operation *next);
    void (*after_run)(const operation *done, cudaError_t error);
    /* The program now knows that this point was reached, and with it all that it comes after. Work
     * may also run without that, as when the queue is full. A NULL stream is the whole device. */
    void (*waited)(stream_point point);
    /* The program is exiting. What is still queued never runs, unless this runs it. */
    void (*end)(void);
} runtime_observer;

enum { MOST_RUNTIME_OBSERVERS = 8 };

/* Those that have started, and then NULL. The table of all is in start.c. */
extern const runtime_observer *runtime_observers[];

#define NOTIFY(event, ...)                                                                         \
    do {                                                                                           \
        for (const runtime_observer **hearer = runtime_observers; *hearer; hearer++)               \
            if ((*hearer)->event)                                                                  \
                (*hearer)->event(__VA_ARGS__);                                                     \
    } while (0)
