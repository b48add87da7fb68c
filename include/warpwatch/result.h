/* What a workflow found, and its views. */
#ifndef WARPWATCH_RESULT_H
#define WARPWATCH_RESULT_H

#include <warpwatch/status.h>

typedef struct ww_result ww_result;

/* Later releases may add values. */
typedef enum ww_view {
    WW_VIEW_TEXT = 0, /* the command's screen, with no colour */
    WW_VIEW_JSON = 1,
    WW_VIEW_CSV = 2,
    /* One page that needs no other file. It shows the source and the output arrays only if the
     * job's words had `--html FILE`, which also writes it; for `--html -` nothing is written. */
    WW_VIEW_HTML = 3
} ww_view;

/* The result owns *contents. One thread at a time may ask a result for views. */
WW_API ww_status ww_result_view(ww_result *result, ww_view view, const char **contents);

/* The number at a path of the JSON view, such as "time.median_ns". NaN if there is none. */
WW_API double ww_result_figure(const ww_result *result, const char *path);

/* Nonzero unless the command would exit with an error: for a bug or a mismatch, for example. */
WW_API int ww_result_passed(const ww_result *result);

WW_API void ww_result_free(ww_result *result);

#endif
