#include "falcon/client/connections.h"

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "io/file.h"

/* The limit on unauthenticated peers. The oldest is dropped, so idle ones cannot lock others
 * out. */
enum { HANDSHAKES_MAX = 512 };

enum { KEEPALIVES_PER_LEASE = 8, KEEPALIVE_MAX_S = 10 };

struct tcp_connection {
    struct connection base; /* first, so that a pointer to it can be cast */
    struct connections *connections;
    struct stream *stream; /* NULL if the dial has failed at once */
    int failure;
    struct loop_timer failure_timer;
    struct connection_list *list;
    TAILQ_ENTRY(tcp_connection) link;
};

struct connection_list {
    TAILQ_HEAD(connection_queue, tcp_connection) members;
    size_t count;
};

struct connections {
    struct loop *loop;
    const struct connections_handlers *handlers;
    void *context;
    struct connection_list handshaking;
    struct connection_list established;
    struct connection_list lazy; /* established, and with a message that waits */
    bool paused;

    int listener;
    struct loop_watch watch;
    struct channel_terms terms;
    int keepalive_s;
};

static void move(struct tcp_connection *connection, struct connection_list *list)
{
    if (connection->list) {
        TAILQ_REMOVE(&connection->list->members, connection, link);
        connection->list->count--;
    }
    connection->list = list;
    if (list) {
        TAILQ_INSERT_TAIL(&list->members, connection, link);
        list->count++;
    }
}

static void send_message(struct connection *base, struct span message, bool is_lazy)
{
    struct tcp_connection *connection = (struct tcp_connection *)base;
    (is_lazy ? stream_send_lazily : stream_send)(connection->stream, message);
    if (is_lazy)
        move(connection, &connection->connections->lazy);
}

static void close_connection(struct connection *base)
{
    struct tcp_connection *connection = (struct tcp_connection *)base;
    move(connection, NULL);
    loop_stop_timer(&connection->failure_timer);
    stream_destroy(connection->stream);
    free(connection);
}

const struct transport connections_transport = {send_message, close_connection};

static void on_ready(void *context)
{
    struct tcp_connection *connection = context;
    struct connections *connections = connection->connections;
    move(connection, &connections->established);
    stream_pause(connection->stream, connections->paused);
    if (connections->handlers->ready)
        connections->handlers->ready(connections->context, &connection->base);
}

static void on_message(void *context, struct span message)
{
    struct tcp_connection *connection = context;
    const struct connections *connections = connection->connections;
    connections->handlers->message(connections->context, &connection->base, message);
}

static void on_closed(void *context, enum stream_end end, const char *reason)
{
    static const enum connection_end ends[] = {[STREAM_CLOSED] = CONNECTION_CLOSED,
                                               [STREAM_RESET] = CONNECTION_FAILED,
                                               [STREAM_REFUSED] = CONNECTION_REFUSED,
                                               [STREAM_FAILED] = CONNECTION_FAILED};
    struct tcp_connection *connection = context;
    const struct connections *connections = connection->connections;
    connections->handlers->ended(connections->context, &connection->base, ends[end], reason);
    close_connection(&connection->base);
}

static struct tcp_connection *add(struct connections *connections, int fd, enum channel_role role,
                                  const struct channel_terms *terms)
{
    static const struct stream_handlers handlers = {on_ready, on_message, on_closed};
    struct tcp_connection *connection = mem_new(struct tcp_connection);
    connection->connections = connections;
    if (fd >= 0)
        connection->stream =
            stream_create(connections->loop, fd, role, terms, &handlers, connection);
    move(connection, &connections->handshaking);
    return connection;
}

struct connections *connections_create(struct loop *loop,
                                       const struct connections_handlers *handlers, void *context)
{
    struct connections *connections = mem_new(struct connections);
    *connections = (struct connections){
        .loop = loop, .handlers = handlers, .context = context, .listener = -1};
    TAILQ_INIT(&connections->handshaking.members);
    TAILQ_INIT(&connections->established.members);
    TAILQ_INIT(&connections->lazy.members);
    return connections;
}

static void close_all(const struct connection_list *list)
{
    FOR_EACH (TAILQ, each, &list->members, link)
        close_connection(&each->base);
}

void connections_destroy(struct connections *connections)
{
    if (!connections)
        return;
    loop_unwatch(connections->loop, &connections->watch);
    file_close(&connections->listener);
    close_all(&connections->handshaking);
    close_all(&connections->established);
    close_all(&connections->lazy);
    free(connections);
}

static void on_accept(void *context)
{
    struct connections *connections = context;
    struct address remote;
    int fd = stream_accept(connections->listener, &remote);
    bool no_room = fd < 0 && (errno == EMFILE || errno == ENFILE);
    if (no_room && connections->handshaking.count == 0)
        connections->handlers->no_room(connections->context);
    else if (no_room || connections->handshaking.count == HANDSHAKES_MAX)
        close_connection(&TAILQ_FIRST(&connections->handshaking.members)->base);
    if (fd >= 0)
        stream_keep_alive(add(connections, fd, CHANNEL_LISTENER, &connections->terms)->stream,
                          connections->keepalive_s);
}

bool connections_set_ports(void *target, const char *value, struct error *error)
{
    struct connections_ports *ports = target;
    AUTO_FREE char *first = mem_strndup(value, strcspn(value, "-"));
    const char *dash = strchr(value, '-');
    return (options_set_u16_positive(&ports->first, first, error) &&
            options_set_u16_positive(&ports->last, dash ? dash + 1 : first, error) &&
            ports->first <= ports->last) ||
           error_input(error, "'%s' is not a range of ports, such as 61000-61099", value);
}

static int listen_in(struct stream_range local, struct error *error)
{
    int fd = stream_listen(local, error);
    if (fd >= 0 || !local.first_port)
        return fd;
    if (errno == EADDRINUSE)
        error_system(error,
                     "all are in use, and each job takes one; wait for a job to end, or give "
                     "--callback-ports a wider range");
    error_context(error, "callback ports %u-%u", local.first_port, local.last_port);
    return -1;
}

bool connections_listen(struct connections *connections, struct stream_range local,
                        struct connections_ports ports, struct channel_terms terms,
                        int64_t lease_ns, struct error *error)
{
    connections->terms = terms;
    connections->keepalive_s =
        (int)MIN(MAX(lease_ns / KEEPALIVES_PER_LEASE / SECOND, 1), KEEPALIVE_MAX_S);
    if (ports.first)
        local = (struct stream_range){local.ip, ports.first, ports.last};
    connections->listener = listen_in(local, error);
    if (connections->listener >= 0)
        loop_watch(connections->loop, &connections->watch, connections->listener, EPOLLIN,
                   on_accept, connections);
    return connections->listener >= 0;
}

struct address connections_address(const struct connections *connections)
{
    return address_of(connections->listener);
}

void connections_pause(struct connections *connections, bool paused)
{
    if (paused == connections->paused)
        return;
    connections->paused = paused;
    const struct tcp_connection *connection = NULL;
    TAILQ_FOREACH (connection, &connections->established.members, link)
        stream_pause(connection->stream, paused);
}

static void report_failure(void *context)
{
    int cause = ((struct tcp_connection *)context)->failure;
    on_closed(context, cause == ECONNREFUSED ? STREAM_REFUSED : STREAM_FAILED, strerror(cause));
}

struct connection *connections_dial(struct connections *connections, struct address remote,
                                    const struct channel_terms *terms)
{
    int fd = stream_call(remote);
    int failure = errno;
    struct tcp_connection *connection = add(connections, fd, CHANNEL_CALLER, terms);
    connection->failure = failure;
    if (fd < 0)
        loop_set_timer(connections->loop, &connection->failure_timer, 0, report_failure,
                       connection);
    return &connection->base;
}

void connections_flush(struct connections *connections)
{
    for (struct tcp_connection *each; (each = TAILQ_FIRST(&connections->lazy.members));) {
        stream_flush(each->stream);
        move(each, &connections->established);
    }
}

int64_t connection_confirm(struct connection *connection, int64_t now)
{
    return stream_confirm(((struct tcp_connection *)connection)->stream, now);
}

bool connection_is_delivered(const struct connection *connection)
{
    return stream_is_delivered(((const struct tcp_connection *)connection)->stream);
}
