/* A launch whose sizes are in question, and the build by which it is watched. */
#include "runtime/sizes/study.h"

#include "backend/reach/search.h"
#include "runtime/kernel.h"

#include <string.h>

number integer_argument(const parameter *scalar, const unsigned char *parameters)
{
    if (!parameter_is_integer(scalar))
        return 0;
    return element_get(scalar->type, parameters + scalar->offset_bytes, 0);
}

bool pointer_stays_below(const kernel_signature *signature, const parameter *pointer,
                         const unsigned char *parameters, size_t limit)
{
    if (pointer->guard == 0)
        return false;
    const parameter *guard = &signature->parameters[pointer->guard - 1];
    return parameter_is_integer(guard) && integer_argument(guard, parameters) <= limit;
}

ww_status size_study_create(const kernel_signature *signature, const compile_request *request,
                            const unsigned char *parameters, size_study **study)
{
    size_study *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    created->signature = signature;
    created->request = request;
    reach_launch *launch = &created->launch;
    memcpy(launch->parameters, parameters, signature->parameter_bytes);
    for (size_t i = 0; i < signature->slot_count && launch->array_count < MOST_PARAMETERS; i++) {
        const parameter *slot = &signature->slots[i];
        if (slot->is_pointer)
            launch->arrays[launch->array_count++] =
                (reach_array){.pointer = slot, .item_bytes = parameter_item_bytes(slot)};
    }
    *study = created;
    return WW_OK;
}

void size_study_free(size_study *study)
{
    if (study)
        image_free(study->own_image);
    free(study);
}

bool size_study_has_size(const size_study *study)
{
    for (size_t i = 0; i < study->signature->slot_count; i++)
        if (study->takes_count[i])
            return true;
    return false;
}

static ww_status build(size_study *study)
{
    if (!study->checked && !study->request)
        return FAIL(WW_ERROR_UNSUPPORTED, "it is compiled code");
    if (!study->checked) {
        device_info host;
        WW_TRY(cpu_backend.describe(0, &host));
        compile_request checked = *study->request;
        checked.is_checked = true;
        WW_TRY(image_compile(&host, &checked, &study->own_image));
        study->checked = study->own_image;
    }
    if (study->checked->signature.parameter_bytes != study->signature->parameter_bytes)
        return FAIL(WW_ERROR_UNSUPPORTED, "its parameters have other sizes on the CPU");
    return WW_OK;
}

bool size_study_watch(size_study *study, const reach_launch *launch, reach_question question,
                      reach_answer *answer)
{
    if (study->obstacle[0])
        return false;
    ww_status status = build(study);
    if (status == WW_OK)
        status = reach_measure(study->checked, launch, question, answer);
    if (status != WW_OK)
        FORMAT(study->obstacle, "%.*s", FIRST_LINE(ww_last_error()));
    return status == WW_OK;
}

void size_study_dimensions(size_study *study, kernel_traits *traits)
{
    reach_answer answer;
    if (!size_study_watch(study, &study->launch, REACH_DIMENSIONS, &answer) || !answer.is_complete)
        return;
    traits->indexes_threads_in_2d &= answer.uses_threads_in_2d;
    traits->indexes_blocks_in_2d &= answer.uses_blocks_in_2d;
}
