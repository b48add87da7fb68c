/* A reference built again with double for float. */
#pragma once

#include "verify/rerun.h"

/* Changes the code, the arguments and the inputs of a prepared rerun of the reference. */
ww_status reference_build_in_double(const job_build *reference, rerun *again);
