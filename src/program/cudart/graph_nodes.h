/* The calls that build a graph node by node. */
#pragma once

#include "program/cudart/records.h"

/* Gives a kernel's node, or its copy in an executable graph, another launch. */
cudaError_t kernel_node_replace(operation **work, const struct cudaKernelNodeParams *wanted);
