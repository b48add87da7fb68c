/* Running a program's launches under the checker, in its device process. */
#pragma once

#include "program/device/launcher.h"

/* It takes the launches of checked modules, if the process has inherited a log. */
extern const device_launcher checked_launcher;
