#include "switch/control.h"

#include <fcntl.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/client/state_dir.h"
#include "io/file.h"
#include "io/json_document.h"
#include "switch/engine/spec.h"

#define SOCKET_NAME "control"
#define LOCK_NAME "lock"

enum { REQUEST_MAX = 2 * SPEC_SIZE_MAX, READ_SIZE = 64 * 1024, TIMEOUT_S = 10 };

struct client {
    struct control *control;
    int fd;
    struct loop_watch watch;
    struct loop_timer hang_up;
    struct buf request;
    int passed_fd; /* the descriptor that came with the request, or -1 */
    struct buf reply;
    LIST_ENTRY(client) link;
};

struct control {
    struct loop *loop;
    int directory;
    int lock;
    int listener;
    struct loop_watch watch;
    control_handler *handle;
    void *context;
    LIST_HEAD(client_list, client) clients;
    struct client *answering;
};

struct rights {
    alignas(struct cmsghdr) char bytes[CMSG_LEN(sizeof(int))];
};

static int open_directory(const char *state_dir)
{
    AUTO_FREE char *path = state_dir_switch_path(state_dir, NULL);
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* The socket is named through its open directory, because its path may have only 107 bytes. */
static struct sockaddr_un socket_address(int directory)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME, directory);
    return address;
}

static void hang_up(void *context)
{
    struct client *client = context;
    loop_unwatch(client->control->loop, &client->watch);
    loop_stop_timer(&client->hang_up);
    LIST_REMOVE(client, link);
    close(client->fd);
    file_close(&client->passed_fd);
    buf_free(&client->request);
    buf_free(&client->reply);
    free(client);
}

static void send_reply(void *context)
{
    struct client *client = context;
    ssize_t sent = send(client->fd, client->reply.data, client->reply.size, MSG_NOSIGNAL);
    if (sent > 0)
        buf_drop(&client->reply, (size_t)sent);
    if (client->reply.size && (sent > 0 || errno == EAGAIN))
        loop_watch(client->control->loop, &client->watch, client->fd, EPOLLOUT, send_reply, client);
    else
        hang_up(client);
}

/* A reply is a line: the exit status, a space, and a JSON object or else the error's text. */
static void answer(struct client *client)
{
    struct control *control = client->control;
    AUTO_FREE char **words = words_vector(buf_span(&client->request));
    struct error error;
    control->answering = client;
    json_auto_t *reply = control->handle(control->context, words, &error);
    control->answering = NULL;
    buf_printf(&client->reply, "%d %s", reply ? STATUS_DONE : error.status,
               reply ? "" : error.text);
    if (reply)
        json_document_write(&client->reply, reply);
    send_reply(client);
}

int control_take_descriptor(struct control *control)
{
    int fd = control->answering->passed_fd;
    control->answering->passed_fd = -1;
    return fd;
}

static ssize_t receive(struct client *client)
{
    struct rights rights;
    struct msghdr message = {
        .msg_iov = &(struct iovec){buf_reserve(&client->request, READ_SIZE), READ_SIZE},
        .msg_iovlen = 1,
        .msg_control = rights.bytes,
        .msg_controllen = sizeof rights.bytes};
    ssize_t got = recvmsg(client->fd, &message, MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header && header->cmsg_type == SCM_RIGHTS && header->cmsg_len == sizeof rights.bytes) {
        file_close(&client->passed_fd);
        memcpy(&client->passed_fd, CMSG_DATA(header), sizeof client->passed_fd);
    }
    return got;
}

static void on_request(void *context)
{
    struct client *client = context;
    struct buf *request = &client->request;
    ssize_t got = receive(client);
    if (got < 0 && errno == EAGAIN)
        return;
    if (got > 0 && request->size < REQUEST_MAX)
        request->size += (size_t)got;
    else if (got == 0 && request->size && words_valid(buf_span(request)))
        answer(client);
    else
        hang_up(client);
}

static bool is_trusted(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void on_connection(void *context)
{
    struct control *control = context;
    // cppcheck-suppress nullPointer ; accept4() may be given no address
    int fd = accept4(control->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0 || !is_trusted(fd)) {
        file_close(&fd);
        return;
    }
    struct client *client = mem_new(struct client);
    *client = (struct client){.control = control, .fd = fd, .passed_fd = -1};
    LIST_INSERT_HEAD(&control->clients, client, link);
    loop_watch(control->loop, &client->watch, fd, EPOLLIN, on_request, client);
    loop_set_timer(control->loop, &client->hang_up, clock_now() + TIMEOUT_S * SECOND, hang_up,
                   client);
}

/* The lock belongs to the open file, not the process, so it can be tested without being taken. */
static const struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

static bool take_lock(struct control *control, const char *state_dir, struct error *error)
{
    control->directory = open_directory(state_dir);
    control->lock = openat(control->directory, LOCK_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    struct flock lock = whole_file;
    if (control->lock >= 0 && fcntl(control->lock, F_OFD_SETLK, &lock) == 0)
        return true;
    if (errno != EAGAIN)
        return error_errno(error, "cannot take the switch's lock in %s%s", state_dir,
                           errno == ENOSYS || errno == ENOLCK
                               ? " (set FALCON_DIR to a file system that has locks)"
                               : "");
    return error_system(error,
                        "a switch already runs from %s on this host; see 'falcon-swctl status', "
                        "or stop it with 'falcon-swctl stop'",
                        state_dir);
}

bool control_is_held(const char *state_dir)
{
    AUTO_FREE char *path = state_dir_switch_path(state_dir, LOCK_NAME);
    AUTO(file_close) int fd = open(path, O_RDWR | O_CLOEXEC);
    struct flock lock = whole_file;
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool start_listening(struct control *control, struct error *error)
{
    struct sockaddr_un address = socket_address(control->directory);
    unlinkat(control->directory, SOCKET_NAME, 0);
    control->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (control->listener < 0 ||
        bind(control->listener, (const struct sockaddr *)&address, sizeof address) < 0 ||
        listen(control->listener, SOMAXCONN) < 0)
        return error_errno(error, "cannot make the control socket");
    loop_watch(control->loop, &control->watch, control->listener, EPOLLIN, on_connection, control);
    return true;
}

struct control *control_open(struct loop *loop, const char *state_dir, control_handler *handle,
                             void *context, struct error *error)
{
    struct control *control = mem_new(struct control);
    *control = (struct control){.loop = loop,
                                .directory = -1,
                                .lock = -1,
                                .listener = -1,
                                .handle = handle,
                                .context = context};
    AUTO_FREE char *path = state_dir_switch_path(state_dir, NULL);
    if (file_make_directory(path, 0700, error) && take_lock(control, state_dir, error) &&
        start_listening(control, error))
        return control;
    control_close(control);
    return NULL;
}

void control_close(struct control *control)
{
    if (!control)
        return;
    for (struct client *client = LIST_FIRST(&control->clients), *next = NULL; client;
         client = next) {
        next = LIST_NEXT(client, link);
        hang_up(client);
    }
    loop_unwatch(control->loop, &control->watch);
    if (control->listener >= 0)
        unlinkat(control->directory, SOCKET_NAME, 0);
    file_close(&control->listener);
    file_close(&control->lock);
    file_close(&control->directory);
    free(control);
}

static bool send_request(int fd, struct span request, int passed_fd)
{
    struct rights rights;
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)request.data, request.size},
                             .msg_iovlen = 1,
                             .msg_control = rights.bytes,
                             .msg_controllen = passed_fd < 0 ? 0 : sizeof rights.bytes};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header) {
        *header = (struct cmsghdr){
            .cmsg_len = sizeof rights.bytes, .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &passed_fd, sizeof passed_fd);
    }
    return sendmsg(fd, &message, MSG_NOSIGNAL) == (ssize_t)request.size;
}

static bool exchange(const char *state_dir, struct span request, int passed_fd, struct buf *reply)
{
    AUTO(file_close) int directory = open_directory(state_dir);
    struct sockaddr_un address = socket_address(directory);
    const struct timeval timeout = {.tv_sec = TIMEOUT_S};
    AUTO(file_close) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
           connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
           send_request(fd, request, passed_fd) && shutdown(fd, SHUT_WR) == 0 &&
           file_read_all(fd, reply, clock_now() + TIMEOUT_S * SECOND) && reply->size > 2;
}

static void explain_absence(const char *state_dir, struct error *error)
{
    if (control_is_held(state_dir))
        error_system(error, "the switch that runs from %s does not answer", state_dir);
    else if (state_dir_has_switch(state_dir))
        error_system(error,
                     "the switch that was started from %s has died; run 'falcon-swctl start', "
                     "or 'falcon-swctl stop' to forget it",
                     state_dir);
    else
        error_system(error, "no switch runs from %s on this host; run 'falcon-swctl start'",
                     state_dir);
}

json_t *control_call(const char *state_dir, struct span words, struct error *error)
{
    return control_call_with(state_dir, words, -1, error);
}

json_t *control_call_with(const char *state_dir, struct span words, int fd, struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    if (!exchange(state_dir, words, fd, &text))
        explain_absence(state_dir, error);
    else if (text.data[0] != '0' + STATUS_DONE)
        error_format(error, (enum status)(text.data[0] - '0'), 0, "%s", buf_text(&text) + 2);
    else
        return json_document_parse(span_skip(buf_span(&text), 2), &(int){0}, error);
    return NULL;
}
