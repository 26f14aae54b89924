#include "falcon/core/executor_workers.h"

#include <unistd.h>

#include "falcon/core/executor_state.h"

struct context *executor_workers_context(const struct executor_workers *workers, uint64_t number)
{
    struct context *context = workers->contexts[context_register(number)];
    return context && context->number == number ? context : NULL;
}

void executor_workers_take_context(struct executor_workers *workers, const struct message *message)
{
    struct context **place = &workers->contexts[context_register(message->number)];
    context_release(*place);
    *place = context_create(message->number, message->data);
}

void executor_workers_write(const struct executor_workers *workers, struct span data)
{
    session_send(&workers->session->session,
                 &(struct message){.type = MESSAGE_OUTPUT, .fd = STDERR_FILENO, .data = data});
}

bool executor_workers_may_write(const struct executor_workers *workers)
{
    enum { BACKLOG_MAX = 1 << 20 };
    return session_unacknowledged_bytes(&workers->session->session) <= BACKLOG_MAX;
}

void executor_workers_fail(const struct executor_workers *workers, enum message_type type,
                           const char *why)
{
    session_send(&workers->session->session, &(struct message){.type = type, .data = span_of(why)});
}

void executor_workers_report_finished(struct executor_workers *workers)
{
    workers->handle = NULL;
    workers->is_finishing = false;
    session_send(&workers->session->session, &(struct message){.type = MESSAGE_FINISHED});
}

void executor_workers_finish(const struct executor_sessions *sessions,
                             struct executor_workers *workers)
{
    if (workers->is_finishing)
        return;
    workers->is_finishing = true;
    if (workers->handle)
        sessions->setup.host->finish_workers(workers->handle);
    else
        executor_workers_report_finished(workers);
}

void executor_workers_end(const struct executor_sessions *sessions,
                          struct executor_workers *workers)
{
    if (workers->handle)
        sessions->setup.host->kill_workers(workers->handle);
    workers->handle = NULL;
    for (size_t i = 0; i < CONTEXT_REGISTERS; i++) {
        context_release(workers->contexts[i]);
        workers->contexts[i] = NULL;
    }
}
