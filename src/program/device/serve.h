/* The device process, which runs the kernels of one program. */
#pragma once

#include "program/protocol.h"

/* `arena` is the number of a descriptor. Returns the exit status. */
int device_serve(const char *arena);
