/* CUDART_VERSION and the other macros by which code asks for CUDA's version. */
#ifndef SOURCE_PREPROCESS_VERSION_MACROS_H
#define SOURCE_PREPROCESS_VERSION_MACROS_H

#include "source/source.h"

/* Adds a -D option for each. Their version is the input's, or else that of the NVRTC which would
 * compile for the architecture, so that the CPU runs and checks the branches that a GPU would take.
 */
void version_macros_add_options(const source_input *input, int architecture, string_list *options);

#endif
