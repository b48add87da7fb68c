/* A capture as a request, whose values are the capture's own bytes. */
#pragma once

#include "job/bind/binding_types.h"
#include "job/import/capture.h"

/* Both add settings that any others override, as a recipe's do. The first gives the kernel and the
 * shape, in which another block size keeps the number of threads. */
ww_status capture_add_launch(const capture *given, bool is_for_source, command_request *options);
ww_status capture_add_arguments(const capture *given, const kernel_signature *signature,
                                command_request *options);

/* Lays out the bound arrays as they lay in the program, and notes what they held afterwards. */
ww_status capture_arrange(const capture *given, binding *bound);
