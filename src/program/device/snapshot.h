/* Saving a launch with the memory that it can reach, in the device process. */
#pragma once

#include "program/device/launcher.h"

void snapshot_note_allocation(const memory_message *made);
void snapshot_note_release(const memory_message *freed);

typedef struct snapshot_request {
    const device_launch *launch;
    uint64_t earlier_launch_count;
    const char *path;
    size_t room_bytes;
} snapshot_request;

/* Writes the file that job/import/recorded_launch.h describes, and sets its size. It fails with
 * WW_ERROR_MEMORY if that would be more than the room. */
ww_status snapshot_save(const snapshot_request *asked, size_t *saved_bytes);
