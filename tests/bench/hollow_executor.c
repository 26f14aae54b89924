/* An executor for one job that answers each task with a line of output, and starts no process. It
 * lets a real submitter get through ten million tasks in minutes, for a look at its memory. */

#include <stdlib.h>
#include <unistd.h>

#include "base/program.h"
#include "falcon/client/link.h"
#include "falcon/core/executor.h"
#include "falcon/proto/key.h"
#include "falcon/proto/message.h"

enum { SLOTS = 256 };

static struct executor *executor;
static struct stream *stream;
static bool job_over;

static void on_packet(void *context, const struct wire_packet *packet)
{
    executor_receive(executor, clock_now(), packet);
}

static void on_ready(void *first_serial)
{
    message_send(stream,
                 &(struct message){.type = MESSAGE_CLAIM, .serial = *(uint64_t *)first_serial});
}

static bool on_message(void *context, struct span bytes, struct error *error)
{
    struct message got;
    if (!message_decode(bytes, &got, error))
        return false;
    if (got.type == MESSAGE_GRANT) {
        message_send(stream, &(struct message){.type = MESSAGE_OUTPUT,
                                               .serial = got.serial,
                                               .fd = STDOUT_FILENO,
                                               .data = span_of("done\n")});
        message_send(stream, &(struct message){.type = MESSAGE_RESULT, .serial = got.serial});
    }
    if (got.type == MESSAGE_GRANT || got.type == MESSAGE_REFUSE)
        executor_release(executor, &(struct wire_task){.serial = got.serial}, WIRE_RAN);
    return true;
}

static void on_closed(void *context, bool gone, const char *reason)
{
    job_over = true;
    stream_destroy(stream);
}

static bool serve(struct loop *loop, struct link *link, const struct key *key, struct error *error)
{
    static const struct stream_handlers handlers = {on_ready, on_message, NULL, on_closed};
    struct wire_task first;
    while (!job_over) {
        if (!stream && executor_take(executor, &first)) {
            struct channel_terms terms = key_terms(key, first.job);
            stream = stream_create(loop, stream_call(link_claim_address(link, &first)),
                                   CHANNEL_CALLER, &terms, &handlers, &first.serial);
        }
        for (struct wire_task task;
             stream && stream_is_ready(stream) && executor_take(executor, &task);)
            message_send(stream, &(struct message){.type = MESSAGE_CLAIM, .serial = task.serial});
        for (struct wire_packet packet; executor_poll(executor, clock_now(), &packet);)
            link_send(link, &packet);
        link_flush(link);
        if (stream)
            stream_flush(stream);
        if (!loop_step(loop, executor_deadline(executor), error))
            return false;
    }
    return true;
}

int main(void)
{
    program_start("hollow_executor");
    struct error error;
    struct home_switch target;
    struct key key;
    struct link *link = NULL;
    struct loop *loop = loop_create(&error);
    char *home = loop ? home_directory(&error) : NULL;
    if (home && home_find_switch(home, NULL, &target, &error) &&
        key_load(home, KEY_MUST_EXIST, &key, &error))
        link = link_open(loop, target, key_token(&key), on_packet, NULL, &error);
    free(home);
    executor = executor_create(SLOTS, 0, 0);
    if (!link || !serve(loop, link, &key, &error))
        return program_report(&error);
    return STATUS_DONE;
}
