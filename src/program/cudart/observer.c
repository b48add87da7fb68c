/* The observers that listen to this program. */
#include "program/cudart/observer.h"

const runtime_observer *runtime_observers[MOST_RUNTIME_OBSERVERS + 1];
