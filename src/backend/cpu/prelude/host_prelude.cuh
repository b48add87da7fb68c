// What nvcc gives host code without being asked. The file's own standard headers follow.
#include <assert.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A host function is never instrumented.
#define WW_UNSEEN inline
#define WW_UNSEEN_INLINE static inline
