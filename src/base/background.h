/* One step of work on another thread, while the caller goes on. */
#ifndef BASE_BACKGROUND_H
#define BASE_BACKGROUND_H

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>

/* Zeroed is idle. It must not be moved while it runs. */
typedef struct background {
    void (*step)(void *argument);
    void *argument;
    locale_t locale;
    struct process_family *family;
    pthread_t thread;
    bool is_running;
} background;

/* The step has the caller's locale and process family. With no second core or thread to be had, it
 * runs before this returns. */
void background_start(background *started, void (*step)(void *argument), void *argument);

/* Returns once the step has ended, or at once if there is none. */
void background_wait(background *awaited);

#endif
