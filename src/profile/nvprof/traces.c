/* nvprof's traces: a row for each event, in the order of time. */
#include "profile/nvprof/traces.h"

#include "profile/nvprof/names.h"
#include "profile/record/name_pattern.h"

#include <math.h>

/* X(identifier, heading in text, heading in CSV, kind, width). The query's columns are the same. */
#define TRACE_COLUMNS(X)                                                                           \
    X(START, "Start", "Start", CELL_TIME, 8)                                                       \
    X(DURATION, "Duration", "Duration", CELL_TIME, 8)                                              \
    X(GRID, "Grid Size", NULL, CELL_TEXT, 19)                                                      \
    X(BLOCK, "Block Size", NULL, CELL_TEXT, 14)                                                    \
    X(GRID_X, NULL, "Grid X", CELL_COUNT, 0)                                                       \
    X(GRID_Y, NULL, "Grid Y", CELL_COUNT, 0)                                                       \
    X(GRID_Z, NULL, "Grid Z", CELL_COUNT, 0)                                                       \
    X(BLOCK_X, NULL, "Block X", CELL_COUNT, 0)                                                     \
    X(BLOCK_Y, NULL, "Block Y", CELL_COUNT, 0)                                                     \
    X(BLOCK_Z, NULL, "Block Z", CELL_COUNT, 0)                                                     \
    X(REGISTERS, "Regs*", "Registers Per Thread", CELL_COUNT, 8)                                   \
    X(STATIC_SHARED, "SSMem*", "Static SMem", CELL_BYTES, 8)                                       \
    X(DYNAMIC_SHARED, "DSMem*", "Dynamic SMem", CELL_BYTES, 8)                                     \
    X(SIZE, "Size", "Size", CELL_BYTES, 8)                                                         \
    X(THROUGHPUT, "Throughput", "Throughput", CELL_RATE, 10)                                       \
    X(SOURCE_MEMORY, "SrcMemType", "SrcMemType", CELL_TEXT, 10)                                    \
    X(TARGET_MEMORY, "DstMemType", "DstMemType", CELL_TEXT, 10)                                    \
    X(DEVICE, "Device", "Device", CELL_TEXT, 15)                                                   \
    X(CONTEXT, "Context", "Context", CELL_TEXT, 8)                                                 \
    X(STREAM, "Stream", "Stream", CELL_TEXT, 8)                                                    \
    X(SOURCE_DEVICE, "Src Dev", "Src Dev", CELL_TEXT, 15)                                          \
    X(SOURCE_CONTEXT, "Src Ctx", "Src Ctx", CELL_TEXT, 8)                                          \
    X(TARGET_DEVICE, "Dst Dev", "Dst Dev", CELL_TEXT, 15)                                          \
    X(TARGET_CONTEXT, "Dst Ctx", "Dst Ctx", CELL_TEXT, 8)                                          \
    X(NAME, "Name", "Name", CELL_NAME, 0)                                                          \
    X(CORRELATION, NULL, "Correlation_ID", CELL_COUNT, 0)

enum {
#define DECLARE_COLUMN(identifier, ...) COLUMN_##identifier,
    TRACE_COLUMNS(DECLARE_COLUMN)
#undef DECLARE_COLUMN
        COLUMN_COUNT,
    COLUMN_SYMBOL = COLUMN_COUNT /* the query's last: of the kernel that ran or was launched */
};

static const sheet_column columns[] = {
#define DESCRIBE_COLUMN(identifier, ...) {__VA_ARGS__},
    TRACE_COLUMNS(DESCRIBE_COLUMN)
#undef DESCRIBE_COLUMN
};

typedef struct trace {
    sheet table;
    size_t row_count;
    int64_t origin_ns;
    bool has_column[COLUMN_COUNT];
    text made[COLUMN_COUNT]; /* cells that are not the query's own strings */
} trace;

static const char *name_of(trace *state, sqlite3_stmt *row)
{
    const char *call = row_text(row, COLUMN_NAME);
    if (row_is_null(row, COLUMN_SYMBOL))
        return call;
    const char *kernel = nvprof_kernel_name(state->table.report, row_text(row, COLUMN_SYMBOL));
    if (sheet_is_csv(&state->table))
        return *call ? call : kernel;
    text *name = &state->made[COLUMN_NAME];
    text_printf(name, "%s%s%s [%s]%s", call, *call ? " (" : "", kernel,
                row_text(row, COLUMN_CORRELATION), *call ? ")" : "");
    return text_string(name);
}

static const char *text_of(trace *state, sqlite3_stmt *row, int column)
{
    const nvprof_report *report = state->table.report;
    const char *pattern = column == COLUMN_STREAM    ? report->options->stream_name
                          : column == COLUMN_CONTEXT ? report->options->context_name
                                                     : NULL;
    text *made = &state->made[column];
    if (pattern)
        name_pattern_expand(pattern, report->pid, 'i', sqlite3_column_int64(row, column), made);
    else
        text_add(made, row_text(row, column));
    size_t width = (size_t)columns[column].width;
    if (!sheet_is_csv(&state->table) && column >= COLUMN_DEVICE && made->size > width)
        made->data[width] = '\0';
    return text_string(made);
}

static ww_status add_row(sqlite3_stmt *row, void *context)
{
    trace *state = context;
    if (state->row_count++ == 0)
        state->origin_ns = sqlite3_column_int64(row, COLUMN_START);
    cell cells[COLUMN_COUNT] = {0};
    for (int i = 0; i < COLUMN_COUNT; i++) {
        text_clear(&state->made[i]);
        if (row_is_null(row, i))
            continue;
        state->has_column[i] = true;
        int64_t origin = i == COLUMN_START ? state->origin_ns : 0;
        if (columns[i].kind > CELL_NAME)
            cells[i] = NUMBER_CELL(sqlite3_column_int64(row, i) - origin);
        else if (state->table.has_begun)
            cells[i] = TEXT_CELL(i == COLUMN_NAME ? name_of(state, row) : text_of(state, row, i));
    }
    sheet_add(&state->table, cells);
    return WW_OK;
}

static void hide(trace *state, int first, int last, bool is_hidden)
{
    for (int i = first; i <= last; i++)
        state->table.is_hidden[i] |= is_hidden;
}

static void print_legend(const trace *state)
{
    FILE *file = state->table.report->file;
    fputs("\nRegs: Registers for each thread, with any that the driver or a tool adds.\n"
          "SSMem: Shared memory that the kernel declares, for each block.\n"
          "DSMem: Shared memory that the launch asks for, for each block.\n",
          file);
    if (state->has_column[COLUMN_SIZE])
        fputs("SrcMemType: The kind of memory that a copy reads, or that a fill writes.\n"
              "DstMemType: The kind of memory that a copy writes.\n",
              file);
}

static ww_status give_rows(trace *state)
{
    const nvprof_report *report = state->table.report;
    unsigned switches = report->options->switches;
    return store_visit(report->profile, "nvprof_trace",
                       json_pack("{s:I, s:i, s:i}", "process", report->process, "with_work",
                                 !!(switches & NVPROF_GPU_TRACE), "with_calls",
                                 !!(switches & NVPROF_API_TRACE)),
                       add_row, state);
}

static ww_status print_rows(trace *state)
{
    const nvprof_report *report = state->table.report;
    bool has_work = report->options->switches & NVPROF_GPU_TRACE;
    WW_TRY(store_run(report->profile, "nvprof_index_launches", NULL));
    WW_TRY(give_rows(state));
    if (state->row_count == 0) {
        fputs("No kernels were profiled.\n", report->file);
        return WW_OK;
    }
    hide(state, COLUMN_GRID, COLUMN_TARGET_CONTEXT, !has_work);
    hide(state, COLUMN_SIZE, COLUMN_TARGET_MEMORY, !state->has_column[COLUMN_SIZE]);
    hide(state, COLUMN_SOURCE_DEVICE, COLUMN_TARGET_CONTEXT,
         !state->has_column[COLUMN_SOURCE_DEVICE]);
    sheet_begin(&state->table);
    WW_TRY(give_rows(state));
    if (has_work && !sheet_is_csv(&state->table))
        print_legend(state);
    return WW_OK;
}

ww_status nvprof_print_trace(nvprof_report *report)
{
    trace state = {.table = {report, columns, .column_count = COLUMN_COUNT}};
    ww_status status = print_rows(&state);
    sheet_end(&state.table);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        text_free(&state.made[i]);
    return status;
}
