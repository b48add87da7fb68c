/* Sharing a search among processes, and a device among those on one machine. */
#pragma once

#include "backend/backend.h"
#include "base/launcher.h"
#include "options/request.h"

/* From --shard; else, where --results can bring the shares together, from mpirun, srun or a Slurm
 * array; else the whole. */
ww_status shard_read(const command_request *options, shard *own);

/* Where several ranks share a machine and the device is left open, gives each its own GPU. */
ww_status shard_choose_device(command_request *options);

/* Waits until no other search is using the device. Returns what device_unlock() needs. */
int device_lock(const device_info *device);
void device_unlock(int lock);
