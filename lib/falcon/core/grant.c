#include "falcon/core/grant.h"

void grant_send(struct session *session, const struct task *task)
{
    struct message grant = {.type = task->is_function ? MESSAGE_CALL : MESSAGE_GRANT,
                            .serial = task->seq,
                            .attempt = task->attempts,
                            .duration_ns = (uint64_t)task->timeout_ns,
                            .argv = buf_span(&task->argv),
                            .cwd = buf_span(&task->cwd),
                            .env = buf_span(&task->env)};
    if (task->is_function) {
        grant.flags = task->losses ? MESSAGE_ISOLATED : 0; /* it may have killed its executor */
        grant.name = task_function_name(task);
        grant.data = task_function_argument(task);
    }
    struct buf guarded = {0};
    if (task->guard) {
        task_add_guard(task, &guarded);
        grant.argv = buf_span(&guarded);
    }
    session_send(session, &grant);
    buf_free(&guarded);
}
