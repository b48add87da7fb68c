/* Runs a block's threads, keeps their order, and tells the observers what they do. */
#pragma once

#include "check/block_runner.h"

/* Their `host` is a block_runner. */
extern const cpu_services engine_services;

/* One for each host thread. The process's end frees them. */
ww_status engine_create_runners(bool is_replay, block_runner **runners);

void engine_begin_launch(block_runner *runners, const checked_launch *launch);
