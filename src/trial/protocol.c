/* Bytes and file descriptors over the socket between a command and its worker. */
#include "trial/protocol.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool channel_send(int channel, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(channel, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

bool channel_receive(int channel, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = TEMP_FAILURE_RETRY(recv(channel, (char *)data + done, size - done, 0));
        if (received <= 0)
            return false;
        done += (size_t)received;
    }
    return true;
}

bool channel_send_span(int channel, byte_span bytes)
{
    return channel_send(channel, &bytes.size, sizeof bytes.size) &&
           channel_send(channel, bytes.data, bytes.size);
}

bool channel_receive_text(int channel, text *bytes)
{
    size_t left;
    if (!channel_receive(channel, &left, sizeof left))
        return false;
    while (left > 0) {
        char chunk[65536];
        size_t size = smaller(left, sizeof chunk);
        if (!channel_receive(channel, chunk, size))
            return false;
        text_append(bytes, chunk, size);
        left -= size;
    }
    return !bytes->failed;
}

typedef struct envelope {
    char byte;
    struct iovec part;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
} envelope;

static void envelope_prepare(envelope *prepared)
{
    memset(prepared, 0, sizeof *prepared);
    prepared->part = (struct iovec){&prepared->byte, 1};
    prepared->message.msg_iov = &prepared->part;
    prepared->message.msg_iovlen = 1;
    prepared->message.msg_control = prepared->control;
    prepared->message.msg_controllen = sizeof prepared->control;
}

bool channel_send_descriptor(int channel, int descriptor)
{
    envelope sent;
    envelope_prepare(&sent);
    struct cmsghdr *header = (struct cmsghdr *)sent.control;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(sizeof descriptor);
    memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    return TEMP_FAILURE_RETRY(sendmsg(channel, &sent.message, MSG_NOSIGNAL)) == 1;
}

bool channel_receive_descriptor(int channel, int *descriptor)
{
    envelope received;
    envelope_prepare(&received);
    if (TEMP_FAILURE_RETRY(recvmsg(channel, &received.message, MSG_CMSG_CLOEXEC)) != 1)
        return false;
    struct cmsghdr *header = CMSG_FIRSTHDR(&received.message);
    if (header)
        memcpy(descriptor, CMSG_DATA(header), sizeof *descriptor);
    return header != NULL;
}
