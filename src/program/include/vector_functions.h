/* The make_ functions of the vector types, which are defined with them. */
#include "vector_types.h"
