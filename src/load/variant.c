/* A variant of a loaded job: built on any thread, then run and checked on the command's. */
#include "load/variant.h"

#include "base/process.h"
#include "job/bind/overrides.h"
#include "load/compile_and_bind.h"
#include "load/length_advice.h"

static ww_status build(variant *made, const loaded_job *base, byte_span source,
                       const command_request *extra, const device_info *device)
{
    WW_TRY(process_check_not_stopped());
    WW_TRY(loaded_job_derive(base, source, extra, &made->kernel));
    if (base->finder && overrides_set_more_than_shape(extra))
        WW_TRY(base->finder->find(base->finder, &made->kernel));
    WW_TRY(loaded_job_build(&made->kernel, device));
    return loaded_job_make_build(&made->kernel, device, &made->built);
}

void variant_build(variant *made, const loaded_job *base, byte_span source,
                   const command_request *extra, const device_info *device)
{
    status_keep(&made->outcome, build(made, base, source, extra, device));
}

ww_status variant_fill(variant *made, const loaded_job *lender)
{
    if (lender && binding_has_same_inputs(lender->bound, made->kernel.bound))
        made->kernel.work.inputs = made->built->work.inputs = lender->work.inputs;
    else if (!made->kernel.inputs.data)
        WW_TRY(loaded_job_fill(&made->kernel));
    return WW_OK;
}

static ww_status run(variant *made, const loaded_job *lender, worker *runner)
{
    WW_TRY(variant_fill(made, lender));
    WW_TRY(job_build_run(made->built, runner));
    if (trial_has_strays(&made->built->run))
        return FAIL(WW_ERROR_FAULT, "the kernel wrote out of bounds; `warpwatch run` shows where");
    return WW_OK;
}

ww_status variant_run(variant *made, const loaded_job *lender, worker *runner)
{
    WW_TRY(status_raise(&made->outcome));
    return status_keep(&made->outcome,
                       loaded_job_advise_on_fault(&made->kernel, run(made, lender, runner)));
}

void variant_free(variant *freed)
{
    job_build_free(freed->built);
    loaded_job_free(&freed->kernel);
    status_free(&freed->outcome);
    freed->built = NULL;
}
