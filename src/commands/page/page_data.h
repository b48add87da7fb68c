/* What only the HTML view needs of a job. Nothing is gathered without --html, or in a sweep. */
#pragma once

#include "advice/block_clocks.h"
#include "load/loaded_job.h"

/* Gives the result its page data, starting with the source. The two below add to it. */
void page_data_begin(const loaded_job *described, int architecture, json_t *result);

/* Gives a whole program's result its page data: what it printed, and the lines of its findings.
 */
void page_data_add_program(const loaded_job *file, const finding_list *findings, const text *output,
                           json_t *result);

/* A plot of each array that the first run changed. */
void page_data_add_arrays(const loaded_job *asked, const trial *finished, json_t *result);

void page_data_add_blocks(const loaded_job *asked, const block_stamp *stamps, size_t count,
                          json_t *result);
