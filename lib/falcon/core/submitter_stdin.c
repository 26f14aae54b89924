#include "falcon/core/submitter_stdin.h"

#include <sys/param.h>

#include "base/mem.h"
#include "falcon/core/submitter_grants.h"

/* The sessions share the first amount evenly, so that one which stalls holds up no other. */
enum { ALL_WINDOWS = 4 << 20, WINDOW_MIN = 8 << 10, WINDOW_MAX = 1 << 20, PIECES_IN_WINDOW = 8 };

/* A block of up to this size travels within its grant, and a longer one starts there. */
enum { FIRST_PIECE_MAX = 4096 };

/* A block that cannot be read fails the job. */
static bool take_piece(struct attempts *attempts, struct task_stdin *input, size_t limit,
                       struct buf *piece)
{
    size_t count = (size_t)MIN(input->size - input->sent, limit);
    piece->size = 0;
    attempts->failed = attempts->failed || !input->block->read(input->block, input->sent, count,
                                                               piece, &attempts->failure);
    input->sent += count;
    return !attempts->failed;
}

static struct task_record *oldest_unsent(const struct submitter_session *session)
{
    struct task_record *oldest = NULL;
    FOR_EACH (LIST, task, &session->tasks, session_link)
        if (task->input && task->input->sent < task->input->size)
            oldest = task;
    return oldest;
}

void submitter_stdin_advance(const struct submitter_sessions *sessions,
                             struct submitter_session *session)
{
    size_t window = MIN(MAX(ALL_WINDOWS / sessions->by_id.count, WINDOW_MIN), WINDOW_MAX);
    size_t piece_size = MAX(window / PIECES_IN_WINDOW, FIRST_PIECE_MAX);
    struct buf piece = {0};
    while (session_unacknowledged_bytes(&session->session) < window) {
        struct task_record *task = oldest_unsent(session);
        session->owes_blocks =
            task && take_piece(sessions->attempts, task->input, piece_size, &piece);
        if (!session->owes_blocks)
            break;
        session_send(&session->session, &(struct message){.type = MESSAGE_INPUT,
                                                          .serial = task->seq,
                                                          .data = buf_span(&piece)});
    }
    buf_free(&piece);
}

void submitter_stdin_grant(const struct submitter_sessions *sessions,
                           struct submitter_session *session, struct task_record *task,
                           struct message grant)
{
    struct task_stdin *input = task->input;
    AUTO(buf_free) struct buf piece = {0};
    AUTO(buf_free) struct buf path = {0};
    input->sent = 0;
    if (!input->block) {
        grant.name = buf_span(&input->path);
    } else if (sessions->attempts->health.is_private && input->size > FIRST_PIECE_MAX &&
               input->block->share(input->block, &path)) {
        grant.name = buf_span(&path);
        input->sent = input->size;
    } else if (!take_piece(sessions->attempts, input, FIRST_PIECE_MAX, &piece)) {
        return;
    }
    grant.number = input->size;
    grant.data = buf_span(&piece);
    session_send(&session->session, &grant);
    session->owes_blocks |= input->sent < input->size;
    if (session->owes_blocks)
        submitter_stdin_advance(sessions, session);
}
