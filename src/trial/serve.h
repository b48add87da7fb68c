/* The worker's process. */
#pragma once

/* The first argument with which the program runs as a worker. The device's name follows. */
#define WORKER_COMMAND "--worker"

/* Returns its exit status. */
int worker_serve(const char *device_name);
