/* Another name under which programs include CUDA's types. */
#include "driver_types.h"
