/* Runs a block's threads, keeps their order, and tells the observers what they do. */
#ifndef CHECK_ENGINE_H
#define CHECK_ENGINE_H

#include "check/block_runner.h"

/* Their `host` is a watcher. */
extern const cpu_services engine_services;

/* One for each host thread. The process's end frees them. */
ww_status engine_create_watchers(bool is_replay, watcher **watchers);

void engine_begin_launch(watcher *watchers, const watched_launch *launch);

#endif
