/* What is still learned from a checked program that crashes or aborts. */
#pragma once

void crashes_catch(void);

/* For a thread that exits, with the runtime locked. It never returns if another has crashed, since
 * that would have ended the program first. */
void crashes_yield(void);
