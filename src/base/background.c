/* One step of work on another thread, while the caller goes on. */
#include "base/background.h"

#include "base/process.h"
#include "base/thread_pool.h"

enum { STACK_BYTES = 16 << 20 };

static void *run_step(void *argument)
{
    const background *started = argument;
    uselocale(started->locale);
    process_family_join(started->family);
    started->step(started->argument);
    return NULL;
}

void background_start(background *started, void (*step)(void *argument), void *argument)
{
    *started = (background){.step = step,
                            .argument = argument,
                            .locale = uselocale((locale_t)0),
                            .family = process_family_of_thread()};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    started->is_running = host_thread_count() > 1 &&
                          pthread_create(&started->thread, &attributes, run_step, started) == 0;
    pthread_attr_destroy(&attributes);
    if (!started->is_running)
        step(argument);
}

void background_wait(background *awaited)
{
    if (awaited->is_running)
        pthread_join(awaited->thread, NULL);
    awaited->is_running = false;
}
