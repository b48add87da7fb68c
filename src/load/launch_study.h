/* A bound launch, described for the size rules. */
#pragma once

#include "job/bind/binding.h"

/* Describes the launch as it is bound now. The study borrows from the binding. */
void study_describe_launch(const launch_scope *scope, size_study *study);

/* Makes its uniform floats all the greatest, as an index may be computed from them. Returns whether
 * there are any. */
bool study_take_greatest_floats(const launch_scope *scope, size_study *study);

/* The buffer that one of the study's arrays is. */
size_t study_buffer_of(const launch_scope *scope, const size_study *study, size_t array);
