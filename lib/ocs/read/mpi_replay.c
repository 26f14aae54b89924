#include "ocs/read/mpi_replay.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "ocs/plural.h"
#include "ocs/read/mpi_collectives.h"
#include "ocs/read/mpi_matcher.h"

/* Each message carries its tag, rank and communicator, in as many bytes as SimGrid counts. */
enum { ENVELOPE_SIZE = 16 };

/* How many actions ahead an answer to a message is looked for. */
enum { ANSWER_DISTANCE_MAX = 16 };

/* The limit on the steps of all searches for a match. It is some ten seconds. */
#define EFFORT_MAX UINT64_C(2000000000)

/* The rate for the estimated times, which only decide what a wildcard takes. */
#define ESTIMATE_RATE 10e9

/* Flows that must all have ended, and an estimate of when. */
struct moment {
    uint32_t *flows;
    uint32_t count;
    double time;
};

struct mpi_request {
    uint32_t unmatched; /* of its sends and receives */
    struct moment end;
    const struct mpi_action *action;
    TAILQ_ENTRY(mpi_request) link;
};

TAILQ_HEAD(requests, mpi_request);

struct process {
    uint32_t rank;
    uint32_t port;
    struct mpi_action *next;
    struct mpi_action *end;
    bool is_queued;

    struct moment now; /* the rank is here once it has also computed for `delay` */
    double delay;

    struct mpi_request blocking; /* of a blocking call, or a round of one */
    struct requests named;       /* those that a wait or a test will name */
    struct requests unnamed;     /* the others, oldest first */
    double taken;                /* the requests that the current waitall has completed */
    struct mpi_steps steps;
    uint32_t steps_done;
};

struct replay {
    struct mpi_trace *trace;
    struct builder *builder;
    struct read_mpi options;
    struct process *processes;
    struct mpi_matcher *matcher;
    struct fifo runnable;
    uint64_t effort;
    bool failed;
};

#define FAIL(replay, ...)                                                                          \
    ((replay)->failed = (replay)->failed || !mpi_trace_fail((replay)->trace, __VA_ARGS__))

static uint32_t add_flow(struct replay *replay, struct flow flow, const uint32_t *after,
                         uint32_t count)
{
    replay->failed = replay->failed || !builder_add_flow(replay->builder, flow);
    for (uint32_t i = 0; !replay->failed && i < count; i++)
        flows_add_after(replay->builder->flows, after[i]);
    return replay->builder->flows->count - 1;
}

/* Returns one flow whose end is the rank's present. It adds a flow of no bytes if it must. */
static uint32_t join(struct replay *replay, struct process *process)
{
    struct moment *now = &process->now;
    struct flow flow = {process->port, process->port, .compute = llround(process->delay)};
    if (flow.compute || now->count > 1) {
        now->flows[0] = add_flow(replay, flow, now->flows, now->count);
        now->count = 1;
        process->delay -= (double)flow.compute;
    }
    return now->flows[0];
}

static void compute(struct replay *replay, struct process *process, double seconds)
{
    process->now.time += seconds * SECOND;
    if (process->now.time < (double)OPTICS_TIME_MAX)
        process->delay += seconds * SECOND;
    else
        FAIL(replay, process->rank, process->next->line,
             "the rank would run for over 30 years; check --host-speed");
}

static void wake(struct replay *replay, struct process *process)
{
    if (!process->is_queued)
        fifo_push(&replay->runnable, struct process *, process);
    process->is_queued = true;
}

static uint32_t add_message(struct replay *replay, const struct mpi_post *send,
                            const uint32_t *after, uint32_t count)
{
    struct flow flow = {replay->processes[send->rank].port, replay->processes[send->peer].port,
                        .bytes = send->bytes + ENVELOPE_SIZE};
    return add_flow(replay, flow, after, count);
}

static void deliver(struct replay *replay, const struct mpi_post *post, uint32_t flow, double time)
{
    struct mpi_request *request = post->request;
    *mem_append(request->end.flows, request->end.count) = flow;
    request->end.time = fmax(request->end.time, time);
    if (!--request->unmatched)
        wake(replay, &replay->processes[post->rank]);
}

/* Returns the end of a message about a call, for which the trace may be at fault. */
static const char *advise(const struct replay *replay, const struct mpi_post *post)
{
    if (post->tag == TAG_SENDRECV)
        return "; SimGrid leaves out an MPI_Sendrecv with MPI_PROC_NULL, so " MPI_TRACE_ADVICE;
    if (post->tag <= TAG_COLLECTIVE && !replay->trace->has_marks)
        return "; SimGrid leaves out the communicator of a collective, so " MPI_TRACE_ADVICE;
    return "";
}

/* An eager message has left already. Any other starts when both ranks are ready. */
static void on_match(void *context, const struct mpi_post *send, const struct mpi_post *receive)
{
    struct replay *replay = context;
    if (send->tag <= TAG_COLLECTIVE ? send->bytes != receive->bytes : send->bytes > receive->bytes)
        FAIL(replay, receive->rank, receive->line,
             "it receives %" PRIu64 " bytes, but rank %u sends %" PRIu64 ", at its line %u%s",
             receive->bytes, send->rank, send->bytes, send->line, advise(replay, send));
    uint32_t after[] = {send->flow, receive->flow};
    uint32_t flow =
        send->is_eager ? send->flow : add_message(replay, send, after, 1 + (after[0] != after[1]));
    double time = (send->is_eager ? send->time : fmax(send->time, receive->time)) +
                  optics_time_for((double)send->bytes, ESTIMATE_RATE);
    deliver(replay, receive, flow, time);
    if (send->request)
        deliver(replay, send, flow, time);
}

static void check_effort(struct replay *replay, uint32_t rank, uint32_t line)
{
    if (replay->effort + mpi_matcher_effort(replay->matcher) > EFFORT_MAX)
        FAIL(replay, rank, line, "matching the messages takes more than the limit of 2e9 steps");
}

static void start(struct replay *replay, struct process *process, struct mpi_request *request,
                  struct mpi_step step, int32_t tag)
{
    const struct mpi_action *action = request->action;
    const struct read_mpi *options = &replay->options;
    bool may_return = step.is_send && action->mode != SEND_SYNCHRONOUS;
    bool is_buffered =
        may_return && (action->mode == SEND_BUFFERED || step.bytes < options->buffer_limit);
    struct mpi_post post = {.rank = process->rank,
                            .peer = (int16_t)step.peer,
                            .tag = tag,
                            .line = action->line,
                            .bytes = step.bytes,
                            .time = process->now.time,
                            .is_send = step.is_send,
                            .is_eager = may_return && step.bytes < options->eager_limit,
                            .flow = join(replay, process)};
    if (post.is_eager) {
        post.flow = add_message(replay, &post, &post.flow, 1);
    } else if (!is_buffered) {
        post.request = request;
        request->unmatched++;
    }
    mpi_matcher_post(replay->matcher, post);
    check_effort(replay, process->rank, action->line);
}

static void start_round(struct replay *replay, struct process *process, struct mpi_request *request)
{
    int32_t tag = TAG_COLLECTIVE - (int32_t)request->action->communicator;
    for (bool is_last = false; !is_last && process->steps_done < process->steps.count;) {
        struct mpi_step step = process->steps.each[process->steps_done++];
        start(replay, process, request, step, tag);
        is_last = step.ends_round;
    }
}

static void communicate(struct replay *replay, struct process *process)
{
    const struct mpi_action *action = process->next;
    struct mpi_request *request =
        action->is_immediate ? mem_new(struct mpi_request) : &process->blocking;
    request->action = action;
    if (action->is_immediate && action->wait) {
        replay->trace->ranks[process->rank].actions[action->wait].request = request;
        TAILQ_INSERT_TAIL(&process->named, request, link);
    } else if (action->is_immediate) {
        TAILQ_INSERT_TAIL(&process->unnamed, request, link);
    }
    if (action->peer == PEER_NULL)
        return;
    if (action->kind < ACTION_BARRIER) {
        struct mpi_step step = {action->bytes, (uint16_t)action->peer,
                                .is_send = action->kind == ACTION_SEND};
        start(replay, process, request, step, action->tag);
        return;
    }
    mpi_collectives_expand(replay->trace, action, &process->steps);
    process->steps_done = 0;
    start_round(replay, process, request);
}

/* Makes the rest of the rank's actions wait for a request that has been matched. */
static void await(struct replay *replay, struct process *process, struct mpi_request *request)
{
    if (request->end.count && process->delay >= 0.5)
        join(replay, process);
    for (uint32_t i = 0; i < request->end.count; i++)
        *mem_append(process->now.flows, process->now.count) = request->end.flows[i];
    process->now.time = fmax(process->now.time, request->end.time);
    free(request->end.flows);
    request->end = (struct moment){0};
}

static void complete(struct replay *replay, struct process *process, struct requests *list,
                     struct mpi_request *request)
{
    await(replay, process, request);
    TAILQ_REMOVE(list, request, link);
    free(request);
}

/* Completes the oldest unnamed requests, up to `count` for this action. Returns whether it is done.
 */
static bool complete_oldest(struct replay *replay, struct process *process, double count)
{
    struct mpi_request *request = TAILQ_FIRST(&process->unnamed);
    while (request && process->taken < count) {
        struct mpi_request *next = TAILQ_NEXT(request, link);
        if (request->unmatched)
            return false;
        complete(replay, process, &process->unnamed, request);
        process->taken++;
        request = next;
    }
    return true;
}

/* Leaves the request of the rank's next action, a test, to a wait for several. */
static void fail_test(struct process *process)
{
    struct mpi_request *request = process->next->request;
    TAILQ_REMOVE(&process->named, request, link);
    TAILQ_INSERT_TAIL(&process->unnamed, request, link);
}

static bool has_unnamed(struct replay *replay, const struct process *process, uint32_t count)
{
    for (const struct mpi_request *at = TAILQ_FIRST(&process->unnamed); at && count;
         at = TAILQ_NEXT(at, link)) {
        replay->effort++;
        count--;
    }
    return !count;
}

/* Returns false if the rank is blocked at its next action. */
static bool perform(struct replay *replay, struct process *process)
{
    const struct mpi_action *action = process->next;
    switch (action->kind) {
    case ACTION_COMPUTE:
        compute(replay, process, action->amount / replay->options.host_speed);
        return true;
    case ACTION_SLEEP:
        compute(replay, process, action->amount);
        return true;
    case ACTION_WAIT:
    case ACTION_TEST:
        if (!has_unnamed(replay, process, action->awaited)) {
            fail_test(process);
            return true;
        }
        if (action->request->unmatched)
            return false;
        complete(replay, process, &process->named, action->request);
        return true;
    case ACTION_WAIT_ALL:
        return complete_oldest(replay, process, action->amount);
    case ACTION_TEST_MANY:
        return complete_oldest(replay, process, INFINITY);
    case ACTION_WAIT_ANY:
        return TAILQ_EMPTY(&process->unnamed) || action->amount < 1;
    case ACTION_NOTHING:
    case ACTION_INIT:
    case ACTION_FINALIZE:
        return true;
    default:
        communicate(replay, process);
        return true;
    }
}

static void advance(struct process *process)
{
    process->next++;
    process->taken = 0;
}

static void run(struct replay *replay, struct process *process)
{
    while (!replay->failed && !process->blocking.unmatched) {
        await(replay, process, &process->blocking);
        if (process->steps_done < process->steps.count)
            start_round(replay, process, &process->blocking);
        else if (process->next < process->end && perform(replay, process))
            advance(process);
        else
            break;
    }
}

/* Returns the rank that this one names next, before it waits for any again. A server answers
 * the client that it has heard. */
static int32_t find_answered(const struct process *process)
{
    const struct mpi_action *at = process->next + !process->blocking.unmatched;
    for (int i = 0; at < process->end && i < ANSWER_DISTANCE_MAX; at++, i++) {
        if ((at->kind == ACTION_SEND || at->kind == ACTION_RECEIVE) && at->peer >= 0)
            return at->peer;
        if ((at->kind == ACTION_RECEIVE && !at->is_immediate) || at->kind == ACTION_WAIT_ANY ||
            at->kind >= ACTION_BARRIER)
            break;
    }
    return PEER_ANY;
}

static bool is_finished(const struct process *process)
{
    return process->next == process->end && !process->blocking.unmatched;
}

static bool is_blocked_at(const struct process *process, enum mpi_kind kind)
{
    return !process->blocking.unmatched && process->next < process->end &&
           process->next->kind == kind;
}

/* Returns the matched unnamed request that ends first, with `peer` unless that is PEER_ANY. */
static struct mpi_request *find_earliest(struct replay *replay, const struct process *process,
                                         int32_t peer)
{
    struct mpi_request *best = NULL;
    for (struct mpi_request *at = TAILQ_FIRST(&process->unnamed); at; at = TAILQ_NEXT(at, link)) {
        replay->effort++;
        bool is_wanted = peer == PEER_ANY || at->action->peer == peer;
        if (!at->unmatched && is_wanted && (!best || at->end.time < best->end.time))
            best = at;
    }
    return best;
}

/* The ways to go on where the trace does not say what happened, from the surest. Each is tried only
 * when no rank can run, so that every message which could have been the one has been sent. */
enum guess { GUESS_ANSWERED, GUESS_EARLIEST, GUESS_TEST_FAILED, GUESS_OTHER_REQUESTS, GUESS_COUNT };

static bool guess_request(struct replay *replay, struct process *process, int32_t peer)
{
    struct mpi_request *request = find_earliest(replay, process, peer);
    if (!request)
        return false;
    complete(replay, process, &process->unnamed, request);
    process->taken++;
    if (process->next->kind == ACTION_WAIT_ANY)
        advance(process);
    return true;
}

static bool guess_test_failed(struct replay *replay, struct process *process)
{
    if (is_blocked_at(process, ACTION_TEST)) {
        fail_test(process);
    } else if (!is_blocked_at(process, ACTION_TEST_MANY)) {
        return false;
    } else if (guess_request(replay, process, PEER_ANY)) {
        return true;
    }
    advance(process);
    return true;
}

static bool try_guess(struct replay *replay, struct process *process, enum guess guess)
{
    if (guess == GUESS_TEST_FAILED)
        return guess_test_failed(replay, process);
    if (guess == GUESS_OTHER_REQUESTS)
        return is_blocked_at(process, ACTION_WAIT_ALL) && guess_request(replay, process, PEER_ANY);
    bool may_answer = guess == GUESS_ANSWERED && process->next < process->end;
    int32_t peer = may_answer ? find_answered(process) : PEER_ANY;
    return mpi_matcher_choose(replay->matcher, process->rank, peer) ||
           (is_blocked_at(process, ACTION_WAIT_ANY) && guess_request(replay, process, peer));
}

/* Returns whether any rank may now run. The surest guess is made for all ranks at once. */
static bool unblock(struct replay *replay)
{
    for (enum guess guess = 0; guess < GUESS_COUNT && !replay->runnable.count; guess++) {
        for (uint32_t rank = 0; rank < replay->trace->rank_count; rank++) {
            struct process *process = &replay->processes[rank];
            if (!try_guess(replay, process, guess))
                continue;
            wake(replay, process);
            check_effort(replay, rank, process->next[-1].line);
            if (guess != GUESS_ANSWERED)
                break;
        }
    }
    return replay->runnable.count > 0;
}

/* Returns the send or receive on which a rank that has not finished is blocked. */
static const struct mpi_post *find_blocker(const struct replay *replay,
                                           const struct process *process)
{
    const struct mpi_request *request = &process->blocking;
    if (!request->unmatched)
        request = process->next->kind == ACTION_WAIT ? process->next->request
                                                     : TAILQ_FIRST(&process->unnamed);
    return mpi_matcher_find(replay->matcher, request);
}

static void describe(struct buf *text, const struct mpi_post *post)
{
    buf_printf(text, "%s%s", post->tag <= TAG_COLLECTIVE ? "collective's " : "",
               post->is_send ? "send to" : "receive from");
    if (post->peer == PEER_ANY)
        buf_add_text(text, " any rank");
    else
        buf_printf(text, " rank %d", post->peer);
    if (post->tag >= 0)
        buf_printf(text, " with tag %d", post->tag);
}

static void fail_unmatched(struct replay *replay, const struct mpi_post *post)
{
    AUTO(buf_free) struct buf text = {0};
    describe(&text, post);
    FAIL(replay, post->rank, post->line, "no %s matches this %s%s",
         post->is_send ? "receive" : "send", buf_text(&text), advise(replay, post));
}

/* Follows the ranks that wait for each other, to one whose peer has finished, or round a cycle. */
static void fail_blocked(struct replay *replay, const struct process *process)
{
    AUTO_FREE bool *is_seen = mem_array(bool, replay->trace->rank_count);
    const struct mpi_post *post = NULL, *other = find_blocker(replay, process);
    while (!is_seen[other->rank]) {
        post = other;
        is_seen[post->rank] = true;
        if (post->peer == PEER_ANY || is_finished(&replay->processes[post->peer])) {
            fail_unmatched(replay, post);
            return;
        }
        other = find_blocker(replay, &replay->processes[post->peer]);
    }
    post = post ?: other;
    AUTO(buf_free) struct buf text = {0};
    describe(&text, other);
    buf_printf(&text, " never ends; rank %u waits for it in turn, at line %u, in a ", post->rank,
               post->line);
    describe(&text, post);
    if (post->is_send && other->is_send)
        buf_add_text(&text, "; a higher --buffer-limit may let them pass");
    FAIL(replay, other->rank, other->line, "deadlock: this %s%s", buf_text(&text),
         advise(replay, *advise(replay, other) ? other : post));
}

static void finish(struct replay *replay)
{
    struct process *end = replay->processes + replay->trace->rank_count;
    for (const struct process *at = replay->processes; at < end && !replay->failed; at++)
        if (!is_finished(at))
            fail_blocked(replay, at);
    const struct mpi_post *left = mpi_matcher_find(replay->matcher, NULL);
    if (left)
        fail_unmatched(replay, left);
    uint64_t unawaited = 0;
    for (struct process *at = replay->processes; at < end; at++) {
        join(replay, at);
        for (const struct mpi_request *request = TAILQ_FIRST(&at->unnamed); request;
             request = TAILQ_NEXT(request, link))
            unawaited += request->action->kind != ACTION_SEND;
    }
    if (unawaited && !replay->failed)
        source_warn(&replay->builder->source,
                    "nothing waits for %" PRIu64
                    " receive%s; SimGrid leaves out MPI_Waitsome, so " MPI_TRACE_ADVICE,
                    unawaited, plural(unawaited));
}

/* All ranks start after one flow at time 0, so that their first computing counts. */
static void start_processes(struct replay *replay)
{
    const struct read_mpi *options = &replay->options;
    uint32_t origin = add_flow(replay, (struct flow){0}, NULL, 0);
    for (uint32_t rank = 0; rank < replay->trace->rank_count; rank++) {
        struct process *process = &replay->processes[rank];
        const struct mpi_rank *recorded = &replay->trace->ranks[rank];
        *process =
            (struct process){.rank = rank,
                             .port = rank / options->ranks_per_host % options->hosts,
                             .next = recorded->actions,
                             .end = recorded->count ? recorded->actions + recorded->count : NULL};
        TAILQ_INIT(&process->named);
        TAILQ_INIT(&process->unnamed);
        *mem_append(process->now.flows, process->now.count) = origin;
        wake(replay, process);
    }
}

static void free_requests(const struct requests *list)
{
    for (struct mpi_request *at = TAILQ_FIRST(list), *next = NULL; at; at = next) {
        next = TAILQ_NEXT(at, link);
        free(at->end.flows);
        free(at);
    }
}

bool mpi_replay(struct mpi_trace *trace, struct builder *builder)
{
    struct replay replay = {.trace = trace,
                            .builder = builder,
                            .options = builder->options->mpi,
                            .processes = mem_array(struct process, trace->rank_count)};
    struct read_mpi *options = &replay.options;
    options->host_speed = options->host_speed ?: 1e9;
    options->buffer_limit = options->buffer_limit ?: 65536;
    options->ranks_per_host = options->ranks_per_host ?: 1;
    options->hosts = options->hosts ?: (trace->rank_count - 1) / options->ranks_per_host + 1;
    builder->flows->ports = options->hosts;
    replay.matcher = mpi_matcher_create(trace, on_match, &replay);
    start_processes(&replay);
    while (!replay.failed && (replay.runnable.count || unblock(&replay))) {
        struct process *process = fifo_pop(&replay.runnable, struct process *);
        process->is_queued = false;
        run(&replay, process);
    }
    finish(&replay);
    for (struct process *at = replay.processes; at < replay.processes + trace->rank_count; at++) {
        free_requests(&at->named);
        free_requests(&at->unnamed);
        free(at->blocking.end.flows);
        free(at->now.flows);
        free(at->steps.each);
    }
    mpi_matcher_destroy(replay.matcher);
    fifo_free(&replay.runnable);
    free(replay.processes);
    return !replay.failed;
}
