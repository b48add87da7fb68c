/* A cause as a finding: its figure beside the best possible, and what an expert would change. */
#pragma once

#include "advice/causes.h"
#include "base/findings.h"
#include "source/source.h"

typedef struct counted_kernel {
    launch_counts *counts;
    const source_input *source;
    const char *name; /* NULL unless findings have to say which kernel they are about */
    double kernel_ns; /* measured or estimated; NaN if unknown */
} counted_kernel;

void cause_add_finding(const counted_kernel *kernel, const cause *found, finding_list *findings);
