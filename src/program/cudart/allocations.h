/* The program's allocations: making, finding and releasing them. */
#pragma once

#include "program/cudart/records.h"

/* Zero-filled, and aligned to a page. It has the running call's site. */
cudaError_t allocation_create(memory_kind kind, size_t size_bytes, allocation **made);

/* The same, from a record with its kind, its size and any of the fields that describe it. */
cudaError_t allocation_create_like(allocation wanted, allocation **made);

/* A record for a variable that a module holds. */
cudaError_t allocation_add_variable(allocation wanted, allocation **made);

/* At once, so the caller has waited for the work that uses it. */
void allocation_release(allocation *freed);

/* Gives back its pages, and keeps its addresses. */
void allocation_discard(const allocation *unused);

/* Releases all but managed variables, of which the next device process is told. */
void allocations_reset(void);

/* The one that holds the address or ends at it, released or not. Registered memory is found by the
 * program's address too. NULL if there is none. */
allocation *allocation_at(const void *address);

/* The one whose slot of the arena holds the address, released or not; else NULL. */
allocation *allocation_near(const void *address);

/* Those of the arena in the order of their addresses, released or not, and then the variables.
 * NULL past the last. */
allocation *allocation_by_index(size_t index);

/* The registered ranges that are live; NULL past the last. */
allocation *allocation_registered(size_t index);

/* Whether any of these bytes are registered. */
bool allocations_overlap_registered(const void *start, size_t size_bytes);

/* As in "device memory". NULL is pageable host memory. */
const char *allocation_kind_name(const allocation *owner);

/* Fills in the range's owner. It is refused if it starts in an allocation and does not end there,
 * or lies in one that was freed. `role` is for the reason, as in "the source". */
cudaError_t range_resolve(memory_range *range, const char *role);

/* The same, and pageable host memory is refused too. */
cudaError_t range_resolve_device(memory_range *range, const char *role);

size_t allocations_total_bytes(void);
size_t allocations_free_bytes(void);

/* The allocation that starts at the pointer, if cudaFreeHost() or else cudaFree() may free it. */
cudaError_t allocation_to_free(const void *pointer, bool is_pinned, allocation **found);

/* The address at which kernels reach what the program reaches at `pointer`. */
void *allocation_map(allocation *owner, const void *pointer);
