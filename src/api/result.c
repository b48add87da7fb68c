/* The public result, whose views are written when they are first asked for. */
#include "api/result.h"

#include "api/workflow_thread.h"
#include "report/csv.h"
#include "report/html.h"
#include "report/json.h"
#include "report/text/screens.h"

#include <math.h>

static void write_screen(const json_t *document, text *output)
{
    report_text(document, false, false, output);
}

static void (*const writers[])(const json_t *document, text *output) = {
    [WW_VIEW_TEXT] = write_screen,
    [WW_VIEW_JSON] = report_json,
    [WW_VIEW_CSV] = report_csv,
    [WW_VIEW_HTML] = report_html,
};

struct ww_result {
    json_t *document;
    bool has_passed;
    text views[COUNT_OF(writers)];
};

ww_status result_publish(command_result finished, ww_result **result)
{
    ww_result *created = calloc(1, sizeof *created);
    if (!created) {
        json_decref(finished.document);
        return FAIL_MEMORY();
    }
    created->document = finished.document;
    created->has_passed = finished.outcome == COMMAND_PASSED;
    *result = created;
    return WW_OK;
}

ww_status ww_result_view(ww_result *result, ww_view view, const char **contents)
{
    REQUIRE(result);
    REQUIRE(contents);
    if ((size_t)view >= COUNT_OF(writers))
        return FAIL(WW_ERROR_ARGUMENT, "warpwatch %s has no view %d", ww_version(), (int)view);
    text *written = &result->views[view];
    if (written->size == 0) {
        locale_t earlier = use_plain_locale();
        writers[view](result->document, written);
        uselocale(earlier);
    }
    WW_TRY(text_status(written));
    *contents = text_string(written);
    return WW_OK;
}

double ww_result_figure(const ww_result *result, const char *path)
{
    return result && path ? result_figure_at(result->document, path) : NAN;
}

int ww_result_passed(const ww_result *result)
{
    return result && result->has_passed;
}

void ww_result_free(ww_result *result)
{
    if (!result)
        return;
    json_decref(result->document);
    for (size_t i = 0; i < COUNT_OF(result->views); i++)
        text_free(&result->views[i]);
    free(result);
}
