/* Binding what only a launch from main() has: variables, stored addresses and unwritten memory. */
#pragma once

#include "job/bind/binding_types.h"
#include "job/import/capture.h"

/* The value that is shown for what main() gave. */
#define MAIN_WORDS "from main()"

/* Whether the type leaves room for an address: opaque bytes, or integers of its size. */
bool parameter_may_hold_addresses(const parameter *asked);

/* Adds a setting for each of the kernel's variables, with what main() left in it. */
ww_status main_memory_add_variables(const capture *given, const kernel_signature *signature,
                                    command_request *options);

/* After the parameters' arrays are placed: adds the allocations that stored addresses lead to, and
 * marks where those addresses are. Fails if one leads where a job cannot follow. */
ww_status main_memory_arrange(const capture *given, binding *bound);
