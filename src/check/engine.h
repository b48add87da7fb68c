/* Runs a block's threads, keeps their order, and tells the observers what they do. */
#pragma once

#include "check/block_runner.h"

/* Their `host` is a block_runner. */
extern const cpu_services engine_services;

/* The service that only a block which is counted has. */
void engine_enter_basic_block(void *host, void *frame);
