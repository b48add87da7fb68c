/* Sending and receiving whole messages on the socket between a program and its device process. */
#pragma once

#include "base/text.h"

/* Both return false if the other side has gone. */
bool device_channel_send(int socket, const byte_span *parts, size_t part_count);
bool device_channel_receive(int socket, void *data, size_t size_bytes);

enum { MOST_MESSAGE_PARTS = 4 };
