/* What the command and the runtime library in a program tell each other at the program's start. */
#pragma once

/* Set for a program that the command has started, and attends. */
#define SUPERVISED_VARIABLE "WARPWATCH_SUPERVISED"

/* A checked program that was started by itself becomes the command, with this first argument. */
#define CHECKED_PROGRAM_COMMAND "--checked-program"
