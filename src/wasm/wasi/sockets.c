/* The calls on sockets. A guest cannot make one: it has those that the embedder connected to its
 * standard streams, and those that it accepts from them. */

#include "wasm/wasi/call.h"

#include <sys/socket.h>

static descriptor *take_socket(wasi_call *call, wasi_rights needed)
{
    descriptor *socket = take_descriptor(call, needed);
    if (socket && !descriptor_is_socket(socket))
        call->failure = ENOTSOCK;
    return socket;
}

static bool is_listening(int host)
{
    int answer = 0;
    getsockopt(host, SOL_SOCKET, SO_ACCEPTCONN, &answer, &(socklen_t){sizeof answer});
    return answer;
}

int wasi_sock_accept(wasi_call *call)
{
    const descriptor *listener = take_socket(call, RIGHT_SOCK_ACCEPT);
    uint32_t flags = take_flags(call, FD_NONBLOCK);
    guest_u32 *result = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;
    if (!is_listening(listener->host))
        return EINVAL;

    int host = -1;
    while (host < 0) {
        int failure = wasi_wait_for(call, listener, POLLIN);
        if (failure)
            return failure;
        host = accept4(listener->host, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (host < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
    }
    return wasi_adopt(call->wasi, host, listener, ALL_RIGHTS, flags, result);
}

int wasi_sock_recv(wasi_call *call)
{
    const descriptor *socket = take_socket(call, RIGHT_FD_READ);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    uint32_t flags = take_flags(call, RECEIVE_ALL);
    guest_u32 *received = take_pointer(call, guest_u32);
    guest_u16 *received_flags = take_pointer(call, guest_u16);
    if (call->failure)
        return call->failure;

    bool wants_all = flags == RECEIVE_WAIT_ALL && socket->type == FILETYPE_SOCKET_STREAM;
    int how = MSG_DONTWAIT | (flags & RECEIVE_PEEK ? MSG_PEEK : 0);
    struct msghdr message = {0};
    size_t done = 0;
    for (uint32_t first = 0; first < buffers.count;) {
        message = (struct msghdr){.msg_iov = buffers.items + first,
                                  .msg_iovlen = (uint16_t)(buffers.count - first)};
        ssize_t count = recvmsg(socket->host, &message, how);
        if (count < 0) {
            int failure = errno == EAGAIN ? wasi_wait_for(call, socket, POLLIN) : errno;
            if (!failure)
                continue;
            if (done == 0)
                return failure;
            break;
        }
        done += (size_t)count;
        buffer_list_advance(&buffers, &first, (size_t)count);
        if (count == 0 || !wants_all)
            break;
    }
    received->value = (uint32_t)done;
    received_flags->value = message.msg_flags & MSG_TRUNC ? RECEIVED_TRUNCATED : 0;
    return 0;
}

int wasi_sock_send(wasi_call *call)
{
    descriptor *socket = take_socket(call, RIGHT_FD_WRITE);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    take_flags(call, 0);
    guest_u32 *sent = take_pointer(call, guest_u32);
    return call->failure ? call->failure : wasi_write(call, socket, &buffers, sent);
}

int wasi_sock_shutdown(wasi_call *call)
{
    static const int directions[] = {-1, SHUT_RD, SHUT_WR, SHUT_RDWR};

    const descriptor *socket = take_socket(call, RIGHT_SOCK_SHUTDOWN);
    int direction = directions[take_choice(call, COUNT_OF(directions))];
    return call->failure ? call->failure : errno_if_negative(shutdown(socket->host, direction));
}
