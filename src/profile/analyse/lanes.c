/* The page's timeline. Records stream into lanes, and a lane that grows too long joins neighbours
 * that together span no more than its grain, so that long records stay as they are. */
#include "profile/analyse/lanes.h"

#include "base/list.h"

#include <string.h>

enum {
    MOST_SLICES = 48000,
    MOST_LANE_SLICES = 8000,
    MOST_SHOWN_LANES = 48,
    MOST_LANES = 4096,
    MOST_DEPTHS = 6,
    LONGEST_NAME_BYTES = 200
};

typedef enum lane_kind { LANE_SPANS, LANE_RANGES, LANE_CALLS, LANE_KERNELS, LANE_COPIES } lane_kind;

static const struct {
    const char *name;
    const char *label_query;
} kinds[] = {[LANE_SPANS] = {"spans", "lane_span_name"},
             [LANE_RANGES] = {"ranges", "lane_range_name"},
             [LANE_CALLS] = {"calls", "name_of"},
             [LANE_KERNELS] = {"kernels", "lane_kernel_name"},
             [LANE_COPIES] = {"copies", "lane_copy_name"}};

/* The last two are a thread and a depth, or a device and a stream. */
enum { KEY_PROCESS, KEY_KIND, KEY_OWNER, KEY_PART, KEY_LENGTH };

/* Times are doubles, so that those of a damaged file cannot overflow. They count from the lane's
 * first record, which keeps them exact. */
typedef struct slice {
    double start_ns;
    double end_ns;
    double busy_ns;
    double longest_ns;
    int64_t label; /* of the longest record */
    int64_t count;
} slice;

typedef struct lane {
    int64_t key[KEY_LENGTH];
    int64_t origin_ns;
    double grain_ns;
    double busy_ns;
    LIST(slice) slices;
} lane;

typedef struct drawing {
    store *profile;
    LIST(lane) lanes; /* in the order of their keys */
    int64_t records_left_out;
    int64_t thread[2]; /* whose ranges are being read: its process and number */
    int64_t depths_until_ns[MOST_DEPTHS];
    json_t *names;
    json_t *places; /* in `names`, by name */
} drawing;

static double time_between(int64_t start_ns, int64_t end_ns)
{
    return (double)((long double)end_ns - (long double)start_ns);
}

static int compare_starts(const void *first, const void *second)
{
    double difference = ((const slice *)first)->start_ns - ((const slice *)second)->start_ns;
    return (difference > 0) - (difference < 0);
}

static int compare_keys(const void *first, const void *second)
{
    const int64_t *one = ((const lane *)first)->key;
    const int64_t *other = ((const lane *)second)->key;
    size_t i = 0;
    while (i + 1 < KEY_LENGTH && one[i] == other[i])
        i++;
    return (one[i] > other[i]) - (one[i] < other[i]);
}

/* The GPU's lanes first, and among equals the busiest. */
static int compare_worth(const void *first, const void *second)
{
    const lane *one = first;
    const lane *other = second;
    int on_gpu = (other->key[KEY_KIND] >= LANE_KERNELS) - (one->key[KEY_KIND] >= LANE_KERNELS);
    return on_gpu ? on_gpu : (other->busy_ns > one->busy_ns) - (other->busy_ns < one->busy_ns);
}

static void absorb(slice *whole, const slice *part)
{
    whole->end_ns = part->end_ns > whole->end_ns ? part->end_ns : whole->end_ns;
    whole->busy_ns += part->busy_ns;
    whole->count += part->count;
    if (part->longest_ns > whole->longest_ns) {
        whole->longest_ns = part->longest_ns;
        whole->label = part->label;
    }
}

static void join_neighbours(lane *crowded)
{
    slice *slices = crowded->slices.items;
    slice *open = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < crowded->slices.count; i++) {
        if (open && slices[i].end_ns - open->start_ns <= crowded->grain_ns) {
            absorb(open, &slices[i]);
            continue;
        }
        slices[kept] = slices[i];
        if (slices[kept].end_ns - slices[kept].start_ns <= crowded->grain_ns)
            open = &slices[kept];
        kept++;
    }
    crowded->slices.count = kept;
}

static void reduce(lane *crowded, size_t most_slices)
{
    qsort(crowded->slices.items, crowded->slices.count, sizeof(slice), compare_starts);
    for (bool is_first = true; crowded->slices.count > most_slices; is_first = false) {
        if (!is_first || crowded->grain_ns == 0)
            crowded->grain_ns = crowded->grain_ns > 0 ? 2 * crowded->grain_ns : 1000;
        join_neighbours(crowded);
    }
}

/* *found is NULL once there are too many. */
static ww_status find_lane(drawing *state, const lane *wanted, lane **found)
{
    size_t count = state->lanes.count;
    *found = count ? bsearch(wanted, state->lanes.items, count, sizeof(lane), compare_keys) : NULL;
    if (*found || count == MOST_LANES)
        return WW_OK;
    WW_TRY(LIST_PUSH(&state->lanes, *wanted));
    lane *place = state->lanes.items + count;
    for (; place > state->lanes.items && compare_keys(place - 1, wanted) > 0; place--)
        *place = place[-1];
    *place = *wanted;
    *found = place;
    return WW_OK;
}

static ww_status add_to_lane(drawing *state, sqlite3_stmt *row, int64_t part)
{
    int64_t start_ns = sqlite3_column_int64(row, 4);
    double duration_ns = time_between(start_ns, sqlite3_column_int64(row, 5));
    duration_ns = duration_ns > 0 ? duration_ns : 0;
    lane wanted = {.key = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1),
                           sqlite3_column_int64(row, 2), part},
                   .origin_ns = start_ns};
    lane *own;
    WW_TRY(find_lane(state, &wanted, &own));
    if (!own) {
        state->records_left_out++;
        return WW_OK;
    }
    if (own->slices.count == (size_t)2 * MOST_LANE_SLICES)
        reduce(own, MOST_LANE_SLICES);
    double offset_ns = time_between(own->origin_ns, start_ns);
    slice record = {offset_ns,   offset_ns + duration_ns,      duration_ns,
                    duration_ns, sqlite3_column_int64(row, 6), 1};
    own->busy_ns += duration_ns;
    return LIST_PUSH(&own->slices, record);
}

static ww_status add_record(sqlite3_stmt *row, void *state)
{
    return add_to_lane(state, row, sqlite3_column_int64(row, 3));
}

/* A range lies under those that are still open. */
static ww_status add_range(sqlite3_stmt *row, void *context)
{
    drawing *state = context;
    int64_t thread[] = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 2)};
    if (memcmp(thread, state->thread, sizeof thread) != 0) {
        memcpy(state->thread, thread, sizeof thread);
        memset(state->depths_until_ns, 0, sizeof state->depths_until_ns);
    }
    int64_t depth = 0;
    while (depth + 1 < MOST_DEPTHS && state->depths_until_ns[depth] > sqlite3_column_int64(row, 4))
        depth++;
    state->depths_until_ns[depth] = sqlite3_column_int64(row, 5);
    return add_to_lane(state, row, depth);
}

static ww_status read_text(sqlite3_stmt *row, void *name)
{
    text_add(name, row_text(row, 0));
    return WW_OK;
}

/* Its place in the list of names. */
static ww_status place_label(drawing *state, lane_kind kind, int64_t label, json_t **place)
{
    text found = {0};
    ww_status status =
        store_visit(state->profile, kinds[kind].label_query,
                    json_pack("{s:I}", "name", (json_int_t)label), read_text, &found);
    json_t *name = result_printf("%.*s", LONGEST_NAME_BYTES, text_string(&found));
    if (!json_object_get(state->places, json_string_value(name))) {
        result_set(state->places, json_string_value(name),
                   json_integer((json_int_t)json_array_size(state->names)));
        json_array_append(state->names, name);
    }
    *place = json_object_get(state->places, json_string_value(name));
    json_decref(name);
    text_free(&found);
    return status;
}

/* Five numbers a slice: its start in the run, length, busy time, records and name. */
static ww_status describe_slices(drawing *state, const lane *shown, double offset_ns,
                                 json_t *numbers)
{
    json_t *places = json_object(); /* by label */
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < shown->slices.count; i++) {
        const slice *each = &shown->slices.items[i];
        char label[ELEMENT_TEXT_BYTES];
        FORMAT(label, "%lld", (long long)each->label);
        json_t *place = json_object_get(places, label);
        if (!place) {
            status = place_label(state, (lane_kind)shown->key[KEY_KIND], each->label, &place);
            json_object_set(places, label, place);
        }
        json_array_append_new(numbers, json_real(offset_ns + each->start_ns));
        json_array_append_new(numbers, json_real(each->end_ns - each->start_ns));
        json_array_append_new(numbers, json_real(each->busy_ns));
        json_array_append_new(numbers, json_integer(each->count));
        json_array_append(numbers, place);
    }
    json_decref(places);
    return status;
}

static ww_status describe_lane(drawing *state, const lane *shown, json_t *lanes)
{
    json_t *row = json_object();
    ww_status status =
        store_columns(state->profile, "lane_process",
                      json_pack("{s:I}", "process", (json_int_t)shown->key[KEY_PROCESS]), row);
    double offset_ns = time_between(result_integer_at(row, "start_ns"), shown->origin_ns);
    json_t *described =
        json_pack("{s:I, s:O?, s:O?, s:s, s:I, s:I, s:f, s:[]}", "process",
                  (json_int_t)shown->key[KEY_PROCESS], "pid", result_at(row, "pid"), "rank",
                  result_at(row, "rank"), "kind", kinds[shown->key[KEY_KIND]].name, "owner",
                  (json_int_t)shown->key[KEY_OWNER], "part", (json_int_t)shown->key[KEY_PART],
                  "grain_ns", shown->grain_ns, "slices");
    json_decref(row);
    if (status == WW_OK)
        status = describe_slices(state, shown, offset_ns, result_at(described, "slices"));
    json_array_append_new(lanes, described);
    return status;
}

static ww_status draw(drawing *state, json_t *drawn)
{
    WW_TRY(store_visit(state->profile, "lane_records", NULL, add_record, state));
    WW_TRY(store_visit(state->profile, "lane_ranges", NULL, add_range, state));
    lane *lanes = state->lanes.items;
    if (!lanes)
        return WW_OK;
    size_t shown = smaller(state->lanes.count, MOST_SHOWN_LANES);
    qsort(lanes, state->lanes.count, sizeof *lanes, compare_worth);
    qsort(lanes, shown, sizeof *lanes, compare_keys);
    for (size_t i = 0; i < shown; i++) {
        reduce(&lanes[i], smaller(MOST_SLICES / shown, MOST_LANE_SLICES));
        WW_TRY(describe_lane(state, &lanes[i], result_at(drawn, "lanes")));
    }
    for (size_t i = shown; i < state->lanes.count; i++)
        for (size_t j = 0; j < lanes[i].slices.count; j++)
            state->records_left_out += lanes[i].slices.items[j].count;
    result_set(drawn, "records_left_out", json_integer(state->records_left_out));
    return WW_OK;
}

ww_status lanes_describe(store *profile, json_t *result)
{
    drawing state = {profile, .names = json_array(), .places = json_object()};
    json_t *drawn = json_pack("{s:[], s:o}", "lanes", "names", state.names);
    result_set(result, RESULT_PAGE_KEY, json_pack("{s:o}", "timeline", drawn));
    ww_status status = draw(&state, drawn);
    for (size_t i = 0; i < state.lanes.count; i++)
        free(state.lanes.items[i].slices.items);
    free(state.lanes.items);
    json_decref(state.places);
    return status;
}
