/* One who has overheard the token and lacks the key.
 *
 *   impostor submit  SWITCH TOKEN-FILE    lures an executor into calling it
 *   impostor execute SWITCH TOKEN-FILE    takes a task from the switch, and calls its submitter
 *
 * Prints how the one stream ends. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/program.h"
#include "falcon/client/link.h"
#include "falcon/proto/key.h"
#include "net/stream.h"

static struct loop *loop;
static struct link *to_switch;
static struct stream *stream;
static int listener = -1;
static const char *verdict;

static void on_ready(void *context)
{
    verdict = "accepted";
}

static void on_message(void *context, struct span message)
{
}

static void on_closed(void *context, enum stream_end end, const char *reason)
{
    static char text[sizeof(struct error) + 16];
    snprintf(text, sizeof text, "refused: %s", reason);
    verdict = text;
    stream_destroy(stream);
}

static void open_stream(int fd, enum channel_role role, uint64_t job)
{
    static const struct stream_handlers handlers = {on_ready, on_message, on_closed};
    const struct channel_terms guess = key_terms(&(struct key){{0}}, job);
    stream = stream_create(loop, fd, role, &guess, &handlers, NULL);
}

static void on_call(void *context)
{
    struct address caller;
    open_stream(stream_accept(listener, &caller), CHANNEL_LISTENER, 1);
}

static void on_packet(void *context, const struct wire_packet *packet)
{
    const struct wire_task *task = &packet->tasks[0];
    if (packet->op == WIRE_ASSIGN)
        open_stream(stream_call(link_claim_address(to_switch, task)), CHANNEL_CALLER, task->job);
}

static bool pose(bool as_submitter, const char *address, const char *token_file,
                 struct error *error)
{
    static struct loop_watch watch;
    struct state_dir_switch target = {.origin = "the test"};
    uint64_t token = 0;
    loop = loop_create(error);
    if (loop && address_parse(address, &target.address, error) &&
        key_read_token(token_file, &token, error))
        to_switch = link_open(loop, target, token, on_packet, NULL, error);
    if (!to_switch)
        return false;
    struct wire_packet packet = {.op = as_submitter ? WIRE_SUBMIT : WIRE_REQUEST, .count = 1};
    if (as_submitter) {
        listener = stream_listen(link_listen_address(to_switch), error);
        loop_watch(loop, &watch, listener, EPOLLIN, on_call, NULL);
        packet.tasks[0] =
            (struct wire_task){.job = 1, .serial = 1, .claim_port = address_of(listener).port};
    }
    link_send(to_switch, &packet);
    link_flush(to_switch);
    for (int64_t deadline = clock_now() + 20 * SECOND; !verdict && clock_now() < deadline;)
        if (!loop_step(loop, deadline, error))
            return false;
    return verdict || error_system(error, "nothing came of it");
}

int main(int argc, char **argv)
{
    program_start("impostor");
    struct error error = {STATUS_BAD_INPUT, "usage: impostor submit|execute SWITCH TOKEN-FILE"};
    if (argc != 4 || !pose(strcmp(argv[1], "submit") == 0, argv[2], argv[3], &error))
        return program_report(&error);
    puts(verdict);
    return 0;
}
