#include "ocs/read/mpi_collectives.h"

#include <inttypes.h>

#include "base/mem.h"

/* Above this size, allreduce divides its vector. It is the limit that MPICH has. */
enum { SHORT_VECTOR_MAX = 2048 };

#define ADVICE "; if it is on a sub-communicator, which SimGrid does not write, " MPI_TRACE_ADVICE

struct call {
    const struct mpi_action *action;
    uint32_t rank;
};

/* The calls on one communicator, as the first member to make each has made it. */
struct history {
    struct call *calls;
    uint32_t count;
    uint32_t *made; /* by place */
};

static uint32_t member_at(const struct mpi_communicator *communicator, uint32_t place)
{
    return communicator->members ? communicator->members[place] : place;
}

static char *describe(const struct mpi_action *action)
{
    struct buf text = {0};
    enum mpi_kind kind = action->kind;
    buf_printf(&text, "%s%s", action->is_immediate ? "i" : "", mpi_trace_name(action));
    if (!action->listed && kind != ACTION_BARRIER)
        buf_printf(&text, " of %" PRIu64 " bytes", action->bytes);
    if (kind == ACTION_BCAST || kind == ACTION_REDUCE ||
        (kind >= ACTION_GATHER && kind <= ACTION_SCATTERV))
        buf_printf(&text, " with root %d", action->peer);
    return buf_text(&text);
}

static bool check_call(const struct mpi_trace *trace, struct history *history, struct call call)
{
    const struct mpi_action *own = call.action;
    uint32_t size = trace->communicators[own->communicator].size;
    if (own->listed && own->listed != size)
        return mpi_trace_fail(trace, call.rank, own->line, "%s lists %u ranks of %u" ADVICE,
                              mpi_trace_name(own), own->listed, size);
    if ((uint32_t)own->peer >= size)
        return mpi_trace_fail(trace, call.rank, own->line, "the root %d is not among %u ranks",
                              own->peer, size);
    history->made = history->made ?: mem_array(uint32_t, size);
    uint32_t number = history->made[own->place]++;
    if (number == history->count)
        *mem_append(history->calls, history->count) = call;
    const struct mpi_action *first = history->calls[number].action;
    if (own->kind == first->kind && own->is_immediate == first->is_immediate &&
        own->peer == first->peer && own->listed == first->listed &&
        (own->listed || own->bytes == first->bytes))
        return true;
    AUTO_FREE char *own_text = describe(own);
    AUTO_FREE char *first_text = describe(first);
    return mpi_trace_fail(trace, call.rank, own->line,
                          "%s does not match rank %u's %s, at its line %u" ADVICE, own_text,
                          history->calls[number].rank, first_text, first->line);
}

static bool check_all_took_part(const struct mpi_trace *trace, const struct history *history,
                                const struct mpi_communicator *communicator)
{
    for (uint32_t place = 0; history->count && place < communicator->size; place++) {
        if (history->made[place] == history->count)
            continue;
        struct call call = history->calls[history->made[place]];
        return mpi_trace_fail(trace, call.rank, call.action->line,
                              "rank %u never joins this %s" ADVICE, member_at(communicator, place),
                              mpi_trace_name(call.action));
    }
    return true;
}

bool mpi_collectives_check(const struct mpi_trace *trace)
{
    AUTO_FREE struct history *histories = mem_array(struct history, trace->member_lists.count);
    bool is_valid = true;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        for (uint32_t i = 0; is_valid && i < trace->ranks[rank].count; i++) {
            const struct mpi_action *action = &trace->ranks[rank].actions[i];
            if (action->kind >= ACTION_BARRIER)
                is_valid = check_call(trace, &histories[action->communicator],
                                      (struct call){action, rank});
        }
    }
    for (uint32_t i = 0; i < trace->member_lists.count; i++) {
        is_valid = is_valid && check_all_took_part(trace, &histories[i], &trace->communicators[i]);
        free(histories[i].calls);
        free(histories[i].made);
    }
    return is_valid;
}

/* One rank's view of a collective. Its peers are places, which count modulo `size`. */
struct expansion {
    const struct mpi_action *action;
    const struct mpi_communicator *communicator;
    const uint64_t *sizes; /* or NULL */
    uint32_t size;
    uint32_t self;
    uint32_t root;
    struct mpi_steps *steps;
};

static uint64_t block_of(const struct expansion *view, uint32_t place)
{
    return view->sizes ? view->sizes[place % view->size] : view->action->bytes;
}

static void add_step(const struct expansion *view, bool is_send, uint32_t peer, uint64_t bytes)
{
    uint16_t rank = (uint16_t)member_at(view->communicator, peer % view->size);
    *mem_append(view->steps->each, view->steps->count) =
        (struct mpi_step){bytes, rank, .is_send = is_send};
}

static void end_round(const struct expansion *view)
{
    if (view->steps->count && !view->action->is_immediate)
        view->steps->each[view->steps->count - 1].ends_round = true;
}

static void add_round(const struct expansion *view, bool is_send, uint32_t peer, uint64_t bytes)
{
    add_step(view, is_send, peer, bytes);
    end_round(view);
}

static void add_swap(const struct expansion *view, uint32_t peer, uint64_t bytes)
{
    add_step(view, false, peer, bytes);
    add_round(view, true, peer, bytes);
}

static void disseminate(const struct expansion *view)
{
    for (uint32_t distance = 1; distance < view->size; distance *= 2) {
        add_step(view, false, view->self + view->size - distance, 0);
        add_round(view, true, view->self + distance, 0);
    }
}

/* Counted from the root, a place's parent is that place without its lowest bit. */
static void walk_binomial_tree(const struct expansion *view, bool is_down)
{
    uint32_t offset = (view->self + view->size - view->root) % view->size, levels = 0;
    uint64_t bytes = view->action->bytes;
    while (1U << levels < view->size && !(offset & 1U << levels))
        levels++;
    uint32_t parent = view->root + (offset & (offset - 1));
    if (offset && is_down)
        add_round(view, false, parent, bytes);
    for (uint32_t i = 0; i < levels; i++) {
        uint32_t child = offset + (1U << (is_down ? levels - 1 - i : i));
        if (child < view->size)
            add_round(view, is_down, view->root + child, bytes);
    }
    if (offset && !is_down)
        add_round(view, true, parent, bytes);
}

/* Recursive doubling; or for a long vector, recursive halving and then doubling (Rabenseifner).
 * Both need a power of two, so the first places pair up, and each odd one acts for its pair. */
static void allreduce(const struct expansion *view)
{
    uint64_t bytes = view->action->bytes;
    uint32_t levels = 31 - (uint32_t)__builtin_clz(view->size), self = view->self;
    uint32_t pairs = view->size - (1U << levels);
    bool is_paired = self < 2 * pairs, is_idle = is_paired && self % 2 == 0;
    bool is_long = bytes > SHORT_VECTOR_MAX;
    if (is_paired)
        add_round(view, is_idle, self ^ 1, bytes);
    for (uint32_t i = 0; !is_idle && i < (is_long ? 2 * levels : levels); i++) {
        uint32_t level = i < levels ? i : 2 * levels - 1 - i;
        uint32_t other = (is_paired ? self / 2 : self - pairs) ^ 1U << level;
        add_swap(view, other < pairs ? 2 * other + 1 : other + pairs,
                 is_long ? ((bytes - 1) >> (level + 1)) + 1 : bytes);
    }
    if (is_paired)
        add_round(view, !is_idle, self ^ 1, bytes);
}

static void exchange_with_root(const struct expansion *view, bool is_from_root)
{
    if (view->self != view->root)
        add_step(view, !is_from_root, view->root, block_of(view, view->self));
    for (uint32_t place = 0; view->self == view->root && place < view->size; place++)
        if (place != view->root)
            add_step(view, is_from_root, place, block_of(view, place));
}

static void scan(const struct expansion *view)
{
    for (uint32_t place = 0; place < view->size; place++)
        if (place != view->self)
            add_step(view, place > view->self, place, view->action->bytes);
}

static void pass_round_ring(const struct expansion *view)
{
    uint32_t self = view->self + view->size;
    for (uint32_t i = 0; i + 1 < view->size; i++) {
        add_step(view, false, self - 1, block_of(view, self - 1 - i));
        add_round(view, true, self + 1, block_of(view, self - i));
    }
}

/* In round i, each place sends to the one that is i ahead. */
static void exchange_pairwise(const struct expansion *view)
{
    enum mpi_kind kind = view->action->kind;
    bool is_own_block = kind == ACTION_ALLGATHERV, may_skip = kind == ACTION_ALLTOALLV;
    for (uint32_t i = 1; i < view->size; i++) {
        uint32_t to = view->self + i, from = (view->self + view->size - i) % view->size;
        uint64_t sent = block_of(view, is_own_block ? view->self : to);
        uint64_t received = may_skip && view->sizes
                                ? view->sizes[view->size + from]
                                : block_of(view, is_own_block ? from : view->self);
        if (received || !may_skip)
            add_step(view, false, from, received);
        if (sent || !may_skip)
            add_step(view, true, to, sent);
        end_round(view);
    }
}

static void expand(const struct expansion *view)
{
    enum mpi_kind kind = view->action->kind;
    bool is_blocking = !view->action->is_immediate;
    if (is_blocking && kind == ACTION_BARRIER)
        disseminate(view);
    else if (is_blocking && (kind == ACTION_BCAST || kind == ACTION_REDUCE))
        walk_binomial_tree(view, kind == ACTION_BCAST);
    else if (is_blocking && kind == ACTION_ALLREDUCE)
        allreduce(view);
    else if (is_blocking && (kind == ACTION_ALLGATHER || kind == ACTION_ALLGATHERV))
        pass_round_ring(view);
    else if (kind == ACTION_BCAST || kind == ACTION_SCATTER || kind == ACTION_SCATTERV)
        exchange_with_root(view, true);
    else if (kind == ACTION_REDUCE || kind == ACTION_GATHER || kind == ACTION_GATHERV)
        exchange_with_root(view, false);
    else if (kind == ACTION_SCAN)
        scan(view);
    else
        exchange_pairwise(view);
}

void mpi_collectives_expand(const struct mpi_trace *trace, const struct mpi_action *action,
                            struct mpi_steps *steps)
{
    const struct mpi_communicator *communicator = &trace->communicators[action->communicator];
    free(steps->each);
    *steps = (struct mpi_steps){0};
    expand(&(struct expansion){.action = action,
                               .communicator = communicator,
                               .sizes = action->listed ? trace->sizes + action->sizes : NULL,
                               .size = communicator->size,
                               .self = action->place,
                               .root = (uint32_t)action->peer,
                               .steps = steps});
    if (steps->count)
        steps->each[steps->count - 1].ends_round = true;
}
