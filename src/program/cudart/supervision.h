/* The program's side of being attended by the command. */
#pragma once

/* For a checked program that no command attends: it becomes the command, which starts it again. */
void supervision_require(void);
