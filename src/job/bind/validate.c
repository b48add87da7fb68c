/* What is wrong with a launch's arguments: unknown names, missing values, and types that no
 * argument can describe. */
#include "job/bind/validate.h"

#include "job/bind/scope.h"

/* Adds the kernel's signature to the message. */
static ww_status fail_with_signature(const kernel_signature *signature, const char *advice)
{
    text description = {0};
    signature_describe(signature, &description);
    set_error("%s\n  %s%s", ww_last_error(), text_string(&description), advice);
    text_free(&description);
    return WW_ERROR_ARGUMENT;
}

/* A field of structs in memory may also be named through a struct that it is part of. */
static void list_with_fields(const kernel_signature *signature, const parameter *owner,
                             string_list *names)
{
    string_list_add(names, "%s", owner->name);
    for (size_t i = 0; i < owner->field_count; i++) {
        const char *field = signature->fields[owner->first_field + i].name;
        for (const char *dot = strchr(field, '.'); dot; dot = strchr(dot + 1, '.'))
            string_list_add(names, "%s.%.*s", owner->name, (int)(dot - field), field);
        string_list_add(names, "%s.%s", owner->name, field);
    }
}

static void list_names(const launch_spec *spec, string_list *names)
{
    const kernel_signature *signature = spec->signature;
    for (size_t i = 0; i < signature->slot_count; i++) {
        parameter slot = signature->slots[i];
        list_with_fields(signature, &slot, names);
        const setting *given = setting_named(spec->options->launch.arguments, slot.name);
        if (!spec->origin || !slot.is_pointer || !given)
            continue;
        FORMAT(slot.name, "%s", given->assigned);
        list_with_fields(signature, &slot, names);
    }
    for (size_t i = 0; i < signature->variable_count; i++)
        list_with_fields(signature, &signature->variables[i].value, names);
}

bool spec_takes_name(const launch_spec *spec, const char *name)
{
    string_list names = {0};
    list_names(spec, &names);
    bool is_taken = string_list_has(&names, name);
    string_list_free(&names);
    return is_taken;
}

/* If `name` is, or is meant to be part of, something with fields, says what those are. */
static bool explain_fields(const char *name, const string_list *known)
{
    char prefix[NAME_BYTES];
    FORMAT(prefix, "%.*s.", (int)strcspn(name, "."), name);
    text fields = {0};
    for (size_t i = 0; i < known->count; i++)
        if (string_starts(known->items[i], prefix))
            text_join(&fields, ", ", known->items[i]);
    bool has_fields = fields.size > 0;
    if (has_fields)
        set_error("`%s` names no single field; there are %s", name, text_string(&fields));
    text_free(&fields);
    return has_fields;
}

static ww_status fail_unknown(const kernel_signature *signature, const setting *given,
                              const string_list *known)
{
    const char *name = given->name;
    const char *nearest = string_nearest(name, known);
    char root[NAME_BYTES];
    FORMAT(root, "%.*s", (int)strcspn(name, "."), name);
    const parameter *owner = signature_find(signature, root);
    const device_variable *declared = signature_find_variable(signature, root);
    if (!owner && declared)
        owner = &declared->value;
    if (owner && owner->obstacle) {
        set_error("the fields of `%s` cannot be given, since %s", root,
                  signature->obstacles + owner->obstacle);
        return setting_blame(given, WW_ERROR_UNSUPPORTED);
    }
    if (!explain_fields(name, known)) {
        set_error("%s has no parameter `%s`", signature->name, name);
        if (nearest)
            set_error("%s; did you mean `%s`?", ww_last_error(), nearest);
    }
    setting_blame(given, WW_ERROR_ARGUMENT);
    return fail_with_signature(signature, "");
}

ww_status specs_check_names(const launch_spec *specs, size_t launch_count, size_t index)
{
    /* The first launch's words are the job's, and so may be meant for any launch. */
    string_list known = {0};
    for (size_t i = index; i < (index == 0 ? launch_count : index + 1); i++)
        list_names(&specs[i], &known);
    ww_status status = string_list_status(&known);
    const command_request *asked = specs[index].options;
    for (size_t i = 0; status == WW_OK && i < asked->count; i++) {
        const setting *each = &asked->items[i];
        if (each->which == OPTION_ARGUMENT && !string_list_has(&known, each->name))
            status = fail_unknown(specs[index].signature, each, &known);
    }
    string_list_free(&known);
    return status;
}

ww_status scope_check_scalars_are_given(const launch_scope *scope)
{
    text missing = {0};
    text advice = {0};
    text_add(&advice, "\n  for example: warpwatch run");
    request_write(scope->bound->options, &advice);
    for (size_t i = 0; i < scope->signature->slot_count; i++) {
        const parameter *scalar = &scope->signature->slots[i];
        if (scalar->is_pointer || scope_argument(scope, scalar->name).given ||
            signature_is_size(scope->signature, scalar))
            continue;
        text_join(&missing, ", ", scalar->name);
        text_printf(&advice, " %s=1", scalar->name);
        for (size_t lane = 1; lane < scalar->lanes; lane++)
            text_add(&advice, ",1");
    }
    ww_status status = WW_OK;
    if (missing.size > 0) {
        set_error("%s needs a value for %s", scope->signature->name, text_string(&missing));
        status = fail_with_signature(scope->signature, text_string(&advice));
    }
    text_free(&missing);
    text_free(&advice);
    return status;
}

/* An array of anything can start as zeros, or be one that an earlier launch had. */
static bool is_taken_as_bytes(const launch_scope *scope, const parameter *pointer)
{
    const setting *given = scope_argument(scope, pointer->name).given;
    if (given && string_starts(given->assigned, ALIAS_PREFIX) &&
        setting_is_held(scope_argument(scope, given->assigned + strlen(ALIAS_PREFIX)).given))
        return true;
    return pointer->is_pointer &&
           ((given && string_starts(given->assigned, "zeros")) ||
            layout_find_buffer(&scope->bound->layout, given ? given->assigned : pointer->name) !=
                SIZE_MAX);
}

ww_status scope_check_types(const launch_scope *scope)
{
    const kernel_signature *signature = scope->signature;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *each = &signature->slots[i];
        bool is_opaque = each->type == WW_TYPE_BYTES && each->field_count == 0 &&
                         (each->lanes > 1 || !each->is_pointer || each->obstacle);
        if (!is_opaque || is_taken_as_bytes(scope, each) ||
            setting_is_held(scope_argument(scope, each->name).given))
            continue;
        set_error("arguments cannot describe `%s` of %s, since %s", each->name, signature->name,
                  each->obstacle ? signature->obstacles + each->obstacle
                                 : "it is not made of numbers, vectors or structs of them");
        if (!each->is_pointer)
            return FAIL(WW_ERROR_UNSUPPORTED,
                        "%s\n  pass its fields as separate parameters, or launch it from C",
                        ww_last_error());
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "%s\n  if it may start as zero bytes, give %s=zeros; or launch it from C",
                    ww_last_error(), each->name);
    }
    return WW_OK;
}
