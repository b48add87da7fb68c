/* The arena: one sparse file with all of a program's CUDA memory, which the program and its device
 * process map at the same address. Each can touch only what it has opened. */
#pragma once

#include "program/protocol.h"

#include <stddef.h>

/* Maps all of it, closed. Returns false with errno set. */
bool arena_map(int descriptor);
int arena_descriptor(void);

/* The size of an allocation's slot, which starts ARENA_GAP_BYTES before the allocation. */
size_t arena_slot_bytes(size_t size_bytes);

/* Opens an allocation with a margin, since on a GPU a small overrun is no fault. */
bool arena_open(uintptr_t address, size_t size_bytes);
void arena_close(uintptr_t address, size_t size_bytes);
