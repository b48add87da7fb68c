/* Keeping open devices usable in a forked child, where no other thread is left to undo a lock. */
#include "runtime/runtime.h"

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static ww_device *open_devices;

/* No thread holds these for long, and so the child gets whole lists at no cost. */
static void lock_all(void)
{
    pthread_mutex_lock(&list_lock);
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_lock(&device->pool.lock);
        pthread_mutex_lock(&device->staging.lock);
    }
}

static void unlock_all(void)
{
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_unlock(&device->staging.lock);
        pthread_mutex_unlock(&device->pool.lock);
    }
    pthread_mutex_unlock(&list_lock);
}

/* A fork does not wait for a copy or a kernel, which may itself be waiting for the forking thread.
 */
static void start_child(void)
{
    for (ww_device *device = open_devices; device; device = device->next_open) {
        pthread_mutex_init(&device->staging.copy_lock, NULL);
        if (device->backend->after_fork)
            device->backend->after_fork(device->state);
    }
    unlock_all();
}

static void install_handlers(void)
{
    pthread_atfork(lock_all, unlock_all, start_child);
}

void forks_add_device(ww_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    pthread_mutex_lock(&list_lock);
    device->next_open = open_devices;
    open_devices = device;
    pthread_mutex_unlock(&list_lock);
}

void forks_remove_device(ww_device *device)
{
    pthread_mutex_lock(&list_lock);
    ww_device **link = &open_devices;
    while (*link != device)
        link = &(*link)->next_open;
    *link = device->next_open;
    pthread_mutex_unlock(&list_lock);
}
