/* Learning how far a kernel reaches into its arrays, by running some blocks of its checked build on
 * the CPU. They run in a child process, on arrays that have no end and are nobody's. */
#pragma once

#include "backend/reach/question.h"

/* Runs the image, which was compiled for the CPU with `is_checked`. */
ww_status reach_measure(const kernel_image *checked, const reach_launch *launch,
                        reach_question question, reach_answer *answer);
