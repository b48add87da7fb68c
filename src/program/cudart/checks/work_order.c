/* A vector clock for each stream, each event and the host. */
#include "program/cudart/checks/work_order.h"

typedef struct clocked_position {
    uint64_t position;
    uint32_t number;
    work_clock clock;
} clocked_position;

typedef struct stream_order {
    work_clock clock; /* after its last operation */
    LIST(clocked_position) events;
    LIST(clocked_position) pending;
    size_t first_pending;
} stream_order;

_Atomic size_t work_pending_count;

static LIST(stream_order) orders; /* by the stream's number */
static work_clock host;
static work_clock latest;   /* the last work of each lane */
static work_clock rivalled; /* up to this, a lane's work is unordered with some other */
static uint32_t latest_number;

static stream_order *order_of(const stream *asked)
{
    while (orders.count <= asked->number)
        if (LIST_PUSH(&orders, (stream_order){0}) != WW_OK)
            abort();
    return &orders.items[asked->number];
}

static void join(work_clock *clock, const work_clock *other)
{
    for (size_t lane = 0; lane < STREAM_LANES; lane++)
        clock->known[lane] = (uint32_t)larger(clock->known[lane], other->known[lane]);
}

/* A point is an event or its stream's end. Any other counts as the next of those. */
static work_clock clock_at(stream_point point)
{
    const stream_order *order = order_of(point.stream);
    size_t low = 0;
    for (size_t high = order->events.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (order->events.items[middle].position < point.position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < order->events.count ? order->events.items[low].clock : order->clock;
}

static uint32_t add_work(const operation *queued, stream_order *order)
{
    uint32_t serial = ++latest_number;
    uint32_t own_lane = (uint32_t)(queued->stream->number % STREAM_LANES);
    checks_log->streams.work[serial] = (work_record){site_of_call(&queued->site), .lane = own_lane};
    for (size_t lane = 0; lane < STREAM_LANES; lane++) {
        if (latest.known[lane] <= order->clock.known[lane])
            continue;
        rivalled.known[lane] = latest.known[lane];
        rivalled.known[own_lane] = serial;
    }
    order->clock.known[own_lane] = latest.known[own_lane] = serial;
    if (LIST_PUSH(&order->pending, ((clocked_position){queued->position, serial, order->clock})) !=
        WW_OK)
        abort();
    work_pending_count++;
    return serial;
}

uint32_t work_order_submit(const operation *queued)
{
    work_clock before = host;
    FOR_EACH (const stream_point, point, queued->waits) {
        work_clock awaited = clock_at(*point);
        join(&before, &awaited);
    }
    stream_order *order = order_of(queued->stream);
    join(&order->clock, &before);
    if (queued->kind == OPERATION_EVENT &&
        LIST_PUSH(&order->events, ((clocked_position){queued->position, 0, order->clock})) != WW_OK)
        abort();
    bool uses_memory = queued->kind == OPERATION_LAUNCH || queued->kind == OPERATION_COPY ||
                       queued->kind == OPERATION_FILL || queued->kind == OPERATION_LIBRARY;
    return uses_memory && latest_number + 1 < MOST_WORK ? add_work(queued, order) : 0;
}

void work_order_begin(const operation *next)
{
    stream_order *order = order_of(next->stream);
    running_work *running = &checks_log->running;
    running->number = 0;
    running->has_rivals = false;
    for (; order->first_pending < order->pending.count; order->first_pending++) {
        const clocked_position *work = &order->pending.items[order->first_pending];
        if (work->position > next->position)
            break;
        work_pending_count--;
        if (work->position == next->position)
            *running = (running_work){
                work->number, work->number <= rivalled.known[next->stream->number % STREAM_LANES],
                work->clock};
    }
    if (order->first_pending == order->pending.count)
        order->first_pending = order->pending.count = 0;
}

void work_order_wait(stream_point point)
{
    work_clock reached = point.stream ? clock_at(point) : latest;
    join(&host, &reached);
}

uint32_t work_order_latest(void)
{
    return latest_number;
}

bool work_order_is_waited(uint32_t serial)
{
    return serial <= host.known[checks_log->streams.work[serial].lane];
}
