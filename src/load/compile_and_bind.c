/* Making the job of a loaded job that has been read: its images, its binding and its inputs. */
#include "load/compile_and_bind.h"

#include "base/units.h"
#include "job/bind/describe.h"
#include "job/bind/validate.h"
#include "job/import/compiled.h"
#include "job/import/compiled_types.h"
#include "load/sizes.h"
#include "source/spaces.h"

/* The host holds the inputs and the outputs, and when it is the device, the arrays too. */
static ww_status check_memory(const job_layout *layout, const device_info *device)
{
    double needed = (double)layout->snapshot_bytes;
    if (!device->is_host && needed > (double)device->memory_bytes)
        return FAIL(WW_ERROR_MEMORY, "too little memory: the arrays take %s, and %s has %s",
                    units_bytes(needed).text, device->name,
                    units_bytes((double)device->memory_bytes).text);
    double on_host = needed * (device->is_host ? 3 : 2);
    double available = (double)host_memory_available_bytes();
    if (on_host > available)
        return FAIL(WW_ERROR_MEMORY,
                    "too little memory: the arrays take %s, and %s with their copies, but the host "
                    "has %s free\n  use a smaller -n",
                    units_bytes(needed).text, units_bytes(on_host).text,
                    units_bytes(available).text);
    return WW_OK;
}

/* The file's own definition is replaced, but a header's cannot be. */
static ww_status check_sets_took_effect(const loaded_job *built)
{
    for (const setting *each = built->options.sets; each; each = each->next) {
        char warning[NAME_BYTES];
        FORMAT(warning, OVERRIDDEN_FORMAT, (int)strlen(each->name), each->name);
        if (strstr(text_string(&built->images[0]->notes), warning))
            return FAIL(
                WW_ERROR_ARGUMENT,
                "a header defines %s, so it cannot be set\n  put #ifndef %s around that definition",
                each->name, each->name);
    }
    return WW_OK;
}

static ww_status read_launches(loaded_job *read)
{
    read->specs[0] = (launch_spec){.options = &read->options};
    read->launch_count = 1;
    for (const setting *each = read->options.later_launches; each; each = each->next) {
        if (read->launch_count == MOST_LAUNCHES)
            return FAIL(WW_ERROR_ARGUMENT,
                        "a job has at most %d launches, which --iterations can repeat",
                        MOST_LAUNCHES);
        if (each->refusal)
            return setting_blame(each, FAIL(WW_ERROR_ARGUMENT, "%s", each->refusal));
        read->specs[read->launch_count++] = (launch_spec){.options = each->later, .origin = each};
    }
    return WW_OK;
}

static ww_status check_compiled_can_run(const loaded_job *asked, const device_info *device)
{
    const command_request *options = &asked->options;
    const struct {
        option which;
        bool is_given;
    } for_source[] = {{OPTION_DEFINE, options->defines},
                      {OPTION_INCLUDE, options->include_folders},
                      {OPTION_FAST_MATH, options->fast_math},
                      {OPTION_COMPILE_OPTION, options->compile_options},
                      {OPTION_REFERENCE, options->reference}};
    if (!backend_for(device)->import)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "%s is compiled code, which needs a GPU: the CPU runs source only\n"
                    "  give the .cu file%s; `warpwatch devices` shows whether there is a GPU",
                    asked->path, asked->captured ? " with --source" : "");
    for (size_t i = 0; i < COUNT_OF(for_source); i++)
        if (for_source[i].is_given)
            return FAIL(WW_ERROR_ARGUMENT, "%s needs source, and %s is compiled code",
                        option_table[for_source[i].which].spelling, asked->path);
    return WW_OK;
}

ww_status loaded_job_compile(loaded_job *compiled, const device_info *device)
{
    WW_TRY(read_launches(compiled));
    if (compiled->is_compiled)
        WW_TRY(check_compiled_can_run(compiled, device));
    int64_t start_ns = ww_host_time_ns();
    for (size_t i = 0; i < compiled->launch_count; i++) {
        launch_spec *spec = &compiled->specs[i];
        compile_request request = compiled->request;
        request.source.name = spec->options->launch.kernel;
        image_free(compiled->images[i]);
        compiled->images[i] = NULL;
        WW_TRY(setting_blame(spec->origin,
                             compiled->is_compiled
                                 ? compiled_read(&request.source, &compiled->images[i])
                                 : image_compile(device, &request, &compiled->images[i])));
        spec->signature = &compiled->images[i]->signature;
        compiled->work.images[i] = compiled->images[i];
        compiled->work.kernel_names[i] = request.source.name;
    }
    compiled->compile_ns = (double)(ww_host_time_ns() - start_ns);
    return WW_OK;
}

bool loaded_job_takes_name(const loaded_job *asked, const char *name)
{
    char untyped[NAME_BYTES];
    FORMAT(untyped, "%.*s", (int)strcspn(name, asked->is_compiled ? ":" : ""), name);
    for (size_t i = 0; i < asked->launch_count; i++)
        if (spec_takes_name(&asked->specs[i], untyped))
            return true;
    return false;
}

static ww_status bind_capture(loaded_job *built, const device_info *device)
{
    kernel_signature *signature = &built->images[0]->signature;
    if (built->launch_count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "a capture is one launch, so it takes no --then");
    if (built->is_compiled) {
        WW_TRY(capture_type_parameters(built->captured, signature));
        if (string_ends(built->path, ".cubin"))
            WW_TRY(compiled_read_variables(text_span(&built->original), signature));
    }
    WW_TRY(capture_add_arguments(built->captured, signature, &built->options));
    WW_TRY(binding_create(built->specs, 1, built->path, &built->bound));
    WW_TRY(capture_arrange(built->captured, built->bound));
    return shape_check(&built->bound->layout.launches[0].shape, device, signature, NULL);
}

static ww_status bind_request(loaded_job *built, const device_info *device,
                              const kernel_image *checked)
{
    for (size_t i = 0; built->is_compiled && i < built->launch_count; i++) {
        const setting *then = built->specs[i].origin;
        command_request *own = then ? then->later : &built->options;
        WW_TRY(setting_blame(
            then, compiled_read_types(own, &built->options, &built->images[i]->signature)));
    }
    return loaded_job_settle_sizes(built, device, checked);
}

ww_status loaded_job_bind(loaded_job *bound, const device_info *device, const kernel_image *checked)
{
    WW_TRY(check_sets_took_effect(bound));
    ww_status status =
        bound->captured ? bind_capture(bound, device) : bind_request(bound, device, checked);
    if (status == WW_ERROR_UNSUPPORTED && capture_is_from_main(bound->captured))
        set_error("%s\n  with --no-main the kernel runs without main()'s launch", ww_last_error());
    WW_TRY(status);
    bound->work.layout = bound->bound->layout;
    bound->work.inputs = &bound->inputs;
    return check_memory(&bound->work.layout, device);
}

ww_status loaded_job_build(loaded_job *built, const device_info *device)
{
    WW_TRY(loaded_job_compile(built, device));
    return loaded_job_bind(built, device, NULL);
}

ww_status loaded_job_make_build(loaded_job *built, const device_info *device, job_build **made)
{
    WW_TRY(job_build_create(&built->request, &built->work, made));
    if (!job_build_should_specialise(*made, device))
        return WW_OK;
    int64_t start_ns = ww_host_time_ns();
    WW_TRY(job_build_compile(*made, device));
    built->compile_ns += (double)(ww_host_time_ns() - start_ns);
    return WW_OK;
}

ww_status loaded_job_fill(loaded_job *filled)
{
    return binding_make_inputs(filled->bound, &filled->inputs);
}

static ww_status read_seconds(const loaded_job *asked, const setting *given, double *seconds)
{
    WW_TRY(binding_real(asked->bound, given, seconds));
    if (given && *seconds == 0)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be above zero"));
    return WW_OK;
}

ww_status loaded_job_read_timing(const loaded_job *asked, worker *runner, sampling_plan *plan)
{
    *plan = (sampling_plan){.clock = WW_CLOCK_CUPTI};
    WW_TRY(read_seconds(asked, asked->options.timeout, &runner->timeout_s));
    WW_TRY(read_seconds(asked, asked->options.max_time, &plan->max_time_s));

    uint64_t samples = 0;
    const setting *given = asked->options.samples;
    WW_TRY(scope_count(asked->bound->scopes, given, MOST_SAMPLES, &samples));
    if (given && samples == 0)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be at least 1"));
    plan->samples = samples;

    given = asked->options.cache;
    if (given && given->choice == NO_CHOICE)
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be cold or warm"));
    static const ww_cache caches[] = {WW_CACHE_COLD, WW_CACHE_WARM};
    plan->cache = caches[given ? given->choice : 0];
    return WW_OK;
}
