/* A result as text: the screen for its kind. */
#include "report/text/screens.h"

#include "report/text/parts.h"

extern const result_screen run_screen, list_screen, builds_screen, check_screen, explain_screen,
    tune_screen, compare_screen, profile_screen, replays_screen, devices_screen;

static const result_screen *const screens[] = {
    &run_screen,  &list_screen,    &builds_screen,  &check_screen,   &explain_screen,
    &tune_screen, &compare_screen, &profile_screen, &replays_screen, &devices_screen};

const char *report_view_name(const json_t *result)
{
    return result_string_at(result, result_at(result, "mode") ? "mode" : "kind");
}

void report_text(const json_t *result, bool has_colour, bool is_full, text *output)
{
    screen view = {output, has_colour, is_full, 0};
    for (size_t i = 0; i < COUNT_OF(screens); i++)
        if (string_equal(screens[i]->name, report_view_name(result)))
            screens[i]->write(&view, result);
    screen_notes(&view, result);
}
