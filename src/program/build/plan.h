/* Carrying out a build: compiling each file, and linking what is asked for. */
#pragma once

#include "program/build/expansion.h"

typedef enum build_goal {
    GOAL_PROGRAM, /* or a shared library */
    GOAL_OBJECTS,
    GOAL_DEVICE_LINK,
    GOAL_ARCHIVE,
    GOAL_PREPROCESSED,
    GOAL_DEPENDENCIES
} build_goal;

typedef struct build_plan {
    build_settings settings;
    build_goal goal;
    LIST(source_file) files;
    const char *output;        /* NULL for the goal's usual name */
    const char *output_folder; /* for the usual names of objects; or NULL */
    bool shows_commands;       /* the last link's, among the warnings */
    /* What the build leaves. */
    text printed;
    text warnings;
    text notes;            /* on the repairs of sources */
    bool lacks_definition; /* it failed for want of device code that another file may have */
} build_plan;

/* The settings must have their tools. */
ww_status plan_carry_out(build_plan *plan);
void plan_free(build_plan *plan);

bool source_is_cuda(const source_file *source);
/* Whether it is compiled, rather than only linked. */
bool source_is_code(const source_file *source);

/* The compiler and the options for a source that is not CUDA, less -c or -E. */
void source_add_host_arguments(const build_settings *settings, const source_file *source,
                               string_list *arguments);
