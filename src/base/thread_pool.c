/* Spreading independent tasks over the host's cores. */
#include "base/thread_pool.h"

#include "base/list.h"
#include "base/process.h"

#include <fenv.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <warpwatch/stream.h>

/* Waking a sleeping thread takes longer than many a launch, so a thread spins first. */
enum { MOST_THREADS = 256, STACK_BYTES = 16 << 20, SPIN_NS = 200000 };

typedef struct batch {
    pool_task task;
    void *context;
    size_t task_count;
    atomic_size_t next_task;
    atomic_bool is_stopped;
    int rounding_mode;
    atomic_bool has_overflowed; /* on a helper */
} batch;

struct thread_pool {
    pid_t owner; /* threads do not survive fork(), so a child starts its own */
    pthread_mutex_t lock;
    pthread_cond_t work_posted;
    pthread_cond_t helpers_left;
    batch *work; /* NULL once helpers may no longer join */
    atomic_size_t round;
    atomic_size_t busy_count;
    size_t numbered_count;
    bool is_closing;
    size_t helper_count;
    pthread_t helpers[MOST_THREADS];
};

static size_t thread_count = 1;

static void count_threads(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        thread_count = smaller((size_t)CPU_COUNT(&allowed), MOST_THREADS);
}

size_t host_thread_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, count_threads);
    return thread_count;
}

static void take_tasks(batch *work, size_t thread)
{
    while (!atomic_load(&work->is_stopped)) {
        size_t task = atomic_fetch_add(&work->next_task, 1);
        if (task >= work->task_count)
            return;
        if (!work->task(work->context, task, thread))
            atomic_store(&work->is_stopped, true);
    }
}

/* A helper computes as the caller would. */
static void take_tasks_for_caller(batch *work, size_t thread)
{
    if (fegetround() != work->rounding_mode)
        fesetround(work->rounding_mode);
    take_tasks(work, thread);
    if (fetestexcept(FE_OVERFLOW)) {
        atomic_store(&work->has_overflowed, true);
        feclearexcept(FE_OVERFLOW);
    }
}

/* Returns when the counter no longer has, or with `until_equal` reaches, the value; or gives up. */
static void spin(const atomic_size_t *counter, size_t value, bool until_equal)
{
    int64_t deadline_ns = ww_host_time_ns() + SPIN_NS;
    while ((atomic_load(counter) == value) != until_equal && ww_host_time_ns() < deadline_ns)
        sched_yield();
}

static void *help(void *argument)
{
    thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    size_t thread = ++pool->numbered_count;
    size_t last_round = 0;
    while (!pool->is_closing) {
        if (!pool->work || pool->round == last_round) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        batch *work = pool->work;
        last_round = pool->round;
        pool->busy_count++;
        pthread_mutex_unlock(&pool->lock);
        take_tasks_for_caller(work, thread);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy_count == 0)
            pthread_cond_signal(&pool->helpers_left);
        pthread_mutex_unlock(&pool->lock);
        spin(&pool->round, last_round, false);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void reset(thread_pool *pool)
{
    *pool = (thread_pool){.owner = getpid(),
                          .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                          .work_posted = PTHREAD_COND_INITIALIZER,
                          .helpers_left = PTHREAD_COND_INITIALIZER};
}

static bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

/* A helper that cannot start only leaves more work for the others. */
static void start_helpers(thread_pool *pool, size_t wanted)
{
    while (pool->helper_count < wanted &&
           start_thread(&pool->helpers[pool->helper_count], help, pool))
        pool->helper_count++;
}

static void stop_helpers(thread_pool *pool)
{
    if (pool->owner != getpid())
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pool->round++;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
}

ww_status thread_pool_create(thread_pool **pool)
{
    *pool = malloc(sizeof **pool);
    if (!*pool)
        return FAIL_MEMORY();
    reset(*pool);
    return WW_OK;
}

void thread_pool_free(thread_pool *pool)
{
    if (pool)
        stop_helpers(pool);
    free(pool);
}

size_t thread_pool_run(thread_pool *pool, size_t task_count, pool_task task, void *context)
{
    batch work = {.task = task, .context = context, .task_count = task_count};
    if (task_count <= 1) {
        take_tasks(&work, 0);
        return task_count;
    }
    if (pool->owner != getpid())
        reset(pool);
    start_helpers(pool, smaller(task_count, host_thread_count()) - 1);

    work.rounding_mode = fegetround();
    pthread_mutex_lock(&pool->lock);
    pool->work = &work;
    pool->round++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->work_posted);

    take_tasks(&work, 0);

    spin(&pool->busy_count, 0, true);
    pthread_mutex_lock(&pool->lock);
    pool->work = NULL;
    while (pool->busy_count > 0)
        pthread_cond_wait(&pool->helpers_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (atomic_load(&work.has_overflowed))
        feraiseexcept(FE_OVERFLOW);
    return smaller(atomic_load(&work.next_task), task_count);
}

typedef struct inheritance {
    pool_task task;
    void *context;
    locale_t locale;
    process_family *family;
} inheritance;

static bool run_as_caller(void *context, size_t task, size_t thread)
{
    const inheritance *caller = context;
    uselocale(caller->locale);
    process_family_join(caller->family);
    return caller->task(caller->context, task, thread);
}

void parallel_for(size_t task_count, pool_task task, void *context)
{
    thread_pool pool;
    reset(&pool);
    inheritance caller = {task, context, uselocale((locale_t)0), process_family_of_thread()};
    thread_pool_run(&pool, task_count, run_as_caller, &caller);
    stop_helpers(&pool);
}

static void *run_step(void *argument)
{
    background_step *step = argument;
    uselocale(step->locale);
    process_family_join(step->family);
    status_keep(&step->outcome, step->run(step->context));
    return NULL;
}

void background_start(background_step *step, ww_status (*run)(void *context), void *context)
{
    *step = (background_step){.run = run,
                              .context = context,
                              .locale = uselocale((locale_t)0),
                              .family = process_family_of_thread()};
    step->has_thread = host_thread_count() > 1 && start_thread(&step->thread, run_step, step);
    if (!step->has_thread)
        run_step(step);
}

ww_status background_join(background_step *step)
{
    if (step->has_thread)
        pthread_join(step->thread, NULL);
    ww_status status = status_raise(&step->outcome);
    status_free(&step->outcome);
    *step = (background_step){0};
    return status;
}

typedef struct copying {
    byte_copier copy;
    char *target;
    const char *source;
    size_t size_bytes;
    size_t part_bytes;
} copying;

static bool copy_part(void *context, size_t task, size_t thread)
{
    (void)thread;
    const copying *work = context;
    size_t offset = task * work->part_bytes;
    work->copy(work->target + offset, work->source + offset,
               smaller(work->part_bytes, work->size_bytes - offset));
    return true;
}

void thread_pool_copy(thread_pool *pool, byte_copier copy, void *target, const void *source,
                      size_t size_bytes, size_t part_bytes)
{
    copying work = {copy, target, source, size_bytes, part_bytes};
    thread_pool_run(pool, divide_up(size_bytes, part_bytes), copy_part, &work);
}

void parallel_copy(void *target, const void *source, size_t size_bytes)
{
    enum { PART_BYTES = 4 << 20 };
    copying work = {memcpy, target, source, size_bytes, PART_BYTES};
    parallel_for(divide_up(size_bytes, PART_BYTES), copy_part, &work);
}
