/* The program's share of saving a launch: why one was refused. */
#pragma once

#include "program/cudart/observer.h"

extern const runtime_observer recording_observer;
