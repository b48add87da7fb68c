/* The launcher with which a device process saves launches for a command. */
#pragma once

#include "program/device/launcher.h"

/* Opens the log that the environment names. Without one, the launcher takes no launch. */
void recorder_start(void);

extern const device_launcher recording_launcher;
