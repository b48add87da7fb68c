/* Sending and receiving whole messages on the socket between a program and its device process. */
#include "program/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool device_channel_send(int socket, const byte_span *parts, size_t part_count)
{
    struct iovec pieces[MOST_MESSAGE_PARTS];
    for (size_t i = 0; i < part_count; i++)
        pieces[i] = (struct iovec){(void *)parts[i].data, parts[i].size};
    struct msghdr rest = {.msg_iov = pieces, .msg_iovlen = part_count};
    while (rest.msg_iovlen > 0) {
        ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &rest, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        for (; rest.msg_iovlen > 0 && (size_t)sent >= rest.msg_iov->iov_len; rest.msg_iovlen--)
            sent -= (ssize_t)rest.msg_iov++->iov_len;
        if (rest.msg_iovlen > 0) {
            rest.msg_iov->iov_base = (char *)rest.msg_iov->iov_base + sent;
            rest.msg_iov->iov_len -= (size_t)sent;
        }
    }
    return true;
}

bool device_channel_receive(int socket, void *data, size_t size_bytes)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size_bytes - done, 0));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}
