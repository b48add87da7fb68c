/* A variant of a subject: built on any thread, then run and checked on the command's. */
#include "load/variant.h"

#include "base/process.h"
#include "load/sizes.h"

ww_status candidate_settle(candidate *made, ww_status status)
{
    made->status = status;
    text_clear(&made->error);
    if (status != WW_OK)
        text_add(&made->error, ww_last_error());
    return status;
}

static ww_status build(candidate *made, const subject *base, byte_span source,
                       const settings *extra, const device_info *device)
{
    WW_TRY(process_check_not_stopped());
    WW_TRY(subject_derive(base, source, extra, &made->kernel));
    WW_TRY(subject_build(&made->kernel, device));
    return subject_make_side(&made->kernel, device, &made->built);
}

void candidate_build(candidate *made, const subject *base, byte_span source, const settings *extra,
                     const device_info *device)
{
    candidate_settle(made, build(made, base, source, extra, device));
}

ww_status candidate_fill(candidate *made, const subject *lender)
{
    if (lender && binding_has_same_inputs(lender->bound, made->kernel.bound))
        made->kernel.work.inputs = made->built->work.inputs = lender->work.inputs;
    else if (!made->kernel.inputs.data)
        WW_TRY(subject_fill(&made->kernel));
    return WW_OK;
}

static ww_status run(candidate *made, const subject *lender, worker *runner)
{
    WW_TRY(candidate_fill(made, lender));
    WW_TRY(side_run(made->built, runner));
    if (trial_has_strays(&made->built->run))
        return FAIL(WW_ERROR_FAULT, "the kernel wrote out of bounds; `warpwatch run` shows where");
    return WW_OK;
}

ww_status candidate_run(candidate *made, const subject *lender, worker *runner)
{
    if (made->status != WW_OK)
        return FAIL(made->status, "%s", text_string(&made->error));
    return candidate_settle(made,
                            subject_advise_on_fault(&made->kernel, run(made, lender, runner)));
}

void candidate_free(candidate *freed)
{
    side_free(freed->built);
    subject_free(&freed->kernel);
    text_free(&freed->error);
    freed->built = NULL;
}
