#include "falcon/exec/pipelining.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "falcon/exec/stall.h"
#include "io/file.h"

/* The tasks that the worker has not reached by then are taken back. */
#define TIME_LIMIT MILLISECOND

enum { HEAD_MAX = 64 }; /* of a frame */
enum { TRIAL_DEPTH = 2 };

/* A task takes two of a pipe's buffers, and at most every third takes one more. */
static size_t depth_of(int pipe)
{
    return (size_t)MAX(fcntl(pipe, F_GETPIPE_SZ) / getpagesize(), 0) * 3 / 7;
}

static bool open_pipes(struct pipelining *pipelining, const struct exchange *exchange)
{
    AUTO_FREE char *path = mem_printf("/proc/self/fd/%d", exchange->input);
    pipelining->unread = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return pipelining->unread >= 0 && pipe2(pipelining->bodies, O_NONBLOCK | O_CLOEXEC) == 0 &&
           pipe2(pipelining->ends, O_DIRECT | O_NONBLOCK | O_CLOEXEC) == 0;
}

/* With O_ASYNC, the kernel then stops the process as it writes to the pipe. */
static bool aim_stop(int pipe, pid_t pid)
{
    return fcntl(pipe, F_SETOWN, pid) == 0 && fcntl(pipe, F_SETSIG, SIGSTOP) == 0;
}

static void stop_at_writes(int pipe, bool stops)
{
    fcntl(pipe, F_SETFL, O_NONBLOCK | (stops ? O_ASYNC : 0));
}

void pipelining_prepare(struct pipelining *pipelining, const struct exchange *exchange, pid_t pid,
                        size_t depth)
{
    *pipelining = (struct pipelining){
        .is_prepared = true, .pid = pid, .bodies = {-1, -1}, .ends = {-1, -1}, .unread = -1};
    if (stall_is_one_thread(pid) && aim_stop(exchange->errors, pid) &&
        aim_stop(exchange->output, pid) && open_pipes(pipelining, exchange)) {
        fcntl(pipelining->ends[1], F_SETPIPE_SZ, 1); /* a user's pipes share a quota of pages */
        fcntl(exchange->input, F_SETPIPE_SZ, (int)(depth * 7 / 3) * getpagesize());
        int staged = fcntl(pipelining->bodies[1], F_GETPIPE_SZ) / (PIPELINING_INPUT_MAX + HEAD_MAX);
        pipelining->full_depth = MIN(MIN(depth, depth_of(exchange->input)), (size_t)MAX(staged, 0));
    }
    if (pipelining->full_depth >= TRIAL_DEPTH)
        pipelining->depth = TRIAL_DEPTH;
    else
        pipelining_free(pipelining);
}

void pipelining_free(struct pipelining *pipelining)
{
    if (!pipelining->is_prepared)
        return;
    pipelining->depth = 0;
    file_close(&pipelining->unread);
    for (size_t i = 0; i < 2; i++) {
        file_close(&pipelining->bodies[i]);
        file_close(&pipelining->ends[i]);
    }
}

static bool stage(const struct pipelining *pipelining, const char *tasks, const size_t *starts,
                  size_t count)
{
    // cppcheck-suppress unassignedVariable ; memcpy() fills it
    char bodies[PIPELINING_DEPTH_MAX * (PIPELINING_INPUT_MAX + HEAD_MAX)];
    char ends[PIPELINING_DEPTH_MAX];
    for (size_t i = 0; i < count; i++) {
        memcpy(bodies + starts[i] - i, tasks + starts[i], starts[i + 1] - starts[i] - 1);
        ends[i] = tasks[starts[i + 1] - 1];
    }
    return file_write_all(pipelining->bodies[1], (struct span){bodies, starts[count] - count}) &&
           file_write_all(pipelining->ends[1], (struct span){ends, count});
}

static bool move_bytes(int from, struct exchange *exchange, size_t size)
{
    ssize_t moved = size ? splice(from, NULL, exchange->input, NULL, size, SPLICE_F_NONBLOCK) : 0;
    exchange->sent += (size_t)MAX(moved, 0);
    return moved == (ssize_t)size;
}

/* write() would append a last byte to the buffer before it. splice() keeps it a packet, and needs
 * no page for each. Returns false if the pipe has not taken them all. */
static bool send_tasks(const struct pipelining *pipelining, struct exchange *exchange,
                       const size_t *starts, size_t count)
{
    bool is_sent = stage(pipelining, exchange->unsent.data, starts, count);
    for (size_t i = 0; is_sent && i < count; i++)
        is_sent = move_bytes(pipelining->bodies[0], exchange, starts[i + 1] - starts[i] - 1) &&
                  move_bytes(pipelining->ends[0], exchange, 1);
    return is_sent;
}

/* Unlike read(), vmsplice() empties the pipe in one step, so the worker cannot get a later task
 * while an earlier one is being taken back. */
static void take_back_unread(const struct pipelining *pipelining, struct exchange *exchange)
{
    AUTO_FREE char *room = mem_alloc(exchange->sent + 1, 1);
    ssize_t got =
        vmsplice(pipelining->unread, &(struct iovec){room, exchange->sent}, 1, SPLICE_F_NONBLOCK);
    exchange->sent -= (size_t)MAX(got, 0);
}

/* Reads answers until all have come, or until anything else happens. */
static void read_answers(struct exchange *exchange, size_t count, size_t *offset,
                         struct pipelining_outcome *outcome)
{
    int64_t end = clock_now() + TIME_LIMIT;
    for (int64_t now = 0; outcome->answered < count && now < end; now = outcome->answered_at) {
        struct pollfd fds[] = {{exchange->output, POLLIN, 0}, {exchange->errors, POLLIN, 0}};
        poll(fds, ARRAY_LENGTH(fds), (int)(TIME_LIMIT / MILLISECOND));
        if (fds[1].revents) /* the next task must go singly, and so collect what no other has */
            exchange->quiet_answers = -PIPELINING_DEPTH_MAX;
        if (fds[1].revents || !fds[0].revents || !exchange_receive(exchange))
            return;
        outcome->answered += exchange_count_answers(exchange, offset);
        outcome->answered_at = clock_now();
    }
}

/* The worker finds both tasks in its pipe at once, and is stopped as it answers the first. */
static bool send_on_trial(const struct pipelining *pipelining, struct exchange *exchange,
                          const size_t *starts, size_t count)
{
    kill(pipelining->pid, SIGSTOP);
    stop_at_writes(exchange->output, true);
    bool is_sent = send_tasks(pipelining, exchange, starts, count);
    kill(pipelining->pid, SIGCONT);
    return is_sent;
}

/* Returns whether the worker has read a task before it has answered the one before. The trial
 * counts only if it has written while the second task was still there to be read. */
static bool end_trial(struct pipelining *pipelining, const struct exchange *exchange,
                      const struct pipelining_outcome *outcome, bool has_written)
{
    stop_at_writes(exchange->output, false);
    if (has_written) {
        pipelining->has_passed_trial = true;
        pipelining->depth = pipelining->full_depth;
    }
    return outcome->taken > 1;
}

/* While the worker has several tasks, it is stopped as it writes to stderr. Its answers so far then
 * tell which task that belongs to. It gets SIGCONT even if it has written nothing, because older
 * kernels also stop it when it closes a /dev/stderr that it has opened. */
struct pipelining_outcome pipelining_run(struct pipelining *pipelining, struct exchange *exchange,
                                         const struct span *inputs, size_t count,
                                         const struct context *context)
{
    size_t starts[PIPELINING_DEPTH_MAX + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        exchange_add_task(exchange, inputs[i], context);
        starts[i + 1] = exchange->unsent.size;
    }
    bool is_trial = !pipelining->has_passed_trial;
    stop_at_writes(exchange->errors, true);
    bool is_sent = (is_trial ? send_on_trial : send_tasks)(pipelining, exchange, starts, count);
    struct pipelining_outcome outcome = {.taken = count};
    size_t offset = 0;
    read_answers(exchange, is_trial ? 1 : count, &offset, &outcome);
    bool has_written = exchange->received.size > 0;
    bool reads_ahead = false;
    if (outcome.answered < count) {
        take_back_unread(pipelining, exchange);
        exchange_receive(exchange);
        while (outcome.taken > 1 && starts[outcome.taken - 1] >= exchange->sent)
            outcome.taken--;
        reads_ahead =
            outcome.taken > outcome.answered + exchange_count_answers(exchange, &offset) + 1;
    }
    if (is_trial)
        reads_ahead = end_trial(pipelining, exchange, &outcome, has_written);
    stop_at_writes(exchange->errors, false);
    kill(pipelining->pid, SIGCONT);
    if (reads_ahead || !is_sent)
        pipelining_free(pipelining);
    exchange->unsent.size = starts[outcome.taken];
    exchange->task_size = starts[outcome.taken] - starts[outcome.taken - 1];
    exchange->owed = outcome.taken;
    return outcome;
}
