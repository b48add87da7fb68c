/* Making a finding of a profile. */
#include "profile/analyse/judging.h"

#include "profile/analyse/remedies.h"

#include <math.h>

double judging_busy_ns(const judging *state)
{
    return state->times->phases_ns[PHASE_KERNELS] + state->times->phases_ns[PHASE_COPIES];
}

bool judging_is_notable(const judging *state, double stake_ns)
{
    return stake_ns >= NOTABLE_NS && stake_ns >= NOTABLE_SHARE * judging_busy_ns(state);
}

static void rank_last(judging *state, double stake_ns)
{
    finding *ranked = state->findings->items;
    double *stakes_ns = state->stakes_ns.items;
    size_t place = state->findings->count - 1;
    finding last = ranked[place];
    for (; place > 0 && stakes_ns[place - 1] < stake_ns; place--) {
        ranked[place] = ranked[place - 1];
        stakes_ns[place] = stakes_ns[place - 1];
    }
    ranked[place] = last;
    stakes_ns[place] = stake_ns;
}

static void add_finding(judging *state, double stake_ns, const json_t *site, const char *message)
{
    const char *remedy = remedy_for(state->rule->name, result_string_at(site, "library"));
    finding found = finding_at(
        state->rule->name, isinf(stake_ns) ? SEVERITY_ERROR : SEVERITY_ADVICE,
        json_string_value(result_at(site, "file")), (int)result_integer_at(site, "line"));
    found.details =
        json_pack("{s:O?, s:o, s:s, s:O}", "function", result_at(site, "function"), "stake_ns",
                  result_figure(stake_ns), "remedy", remedy, "evidence", state->evidence);
    findings_add(state->findings, found, "%s", message);
    json_decref(found.details);
}

ww_status judging_report(judging *state, double stake_ns, const char *format, ...)
{
    stake_ns /= (double)state->times->run_count;
    WW_TRY(LIST_PUSH(&state->stakes_ns, stake_ns));
    text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    json_t *site = json_object();
    ww_status status =
        store_columns(state->profile, state->rule->site_query, json_incref(state->evidence), site);
    /* These are numbers of the store's, which mean nothing outside it. */
    static const char *const keys[] = {"site", "process", "correlation"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_del(state->evidence, keys[i]);
    if (status == WW_OK)
        add_finding(state, stake_ns, site, text_string(&message));
    json_decref(site);
    text_free(&message);
    WW_TRY(status);
    if (state->findings->failed)
        return FAIL_MEMORY();
    rank_last(state, stake_ns);
    return WW_OK;
}

ww_status judging_name_kernel(const judging *state, json_int_t id, json_t *named)
{
    json_t *key = json_pack("{s:O?, s:I}", "symbol", result_at(named, "symbol"), "id", id);
    return store_columns(state->profile, "kernel_names", key, named);
}
