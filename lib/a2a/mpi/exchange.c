#include "a2a/mpi/exchange.h"

#include "base/mem.h"

struct requests {
    MPI_Request *items;
    uint32_t count;
};

struct exchange {
    const struct team *team;
    const struct team_host *own;
    bool leads;
    struct exchange_call call;
    uint32_t *sent; /* the flows so far, by host */
    uint32_t *received;
    struct requests direct, sends, receives, tokens;
    int status;
};

/* Makes a call of MPI, unless an earlier one has failed. */
#define TRY(exchange, call) ((exchange)->status = (exchange)->status ?: (call))
_Static_assert(MPI_SUCCESS == 0, "TRY() takes any other status for a failure");

static MPI_Request *next_request(struct requests *requests)
{
    return mem_append(requests->items, requests->count);
}

static void wait_for(struct exchange *exchange, struct requests *requests)
{
    for (uint32_t i = 0; i < requests->count; i++)
        TRY(exchange, PMPI_Wait(&requests->items[i], MPI_STATUS_IGNORE));
    requests->count = 0;
}

static void send_piece(struct exchange *exchange, int rank, uint32_t index, uint32_t pieces,
                       struct requests *requests)
{
    const struct blocks *out = &exchange->call.out;
    struct blocks_piece piece = blocks_cut(out, rank, index, pieces, exchange->call.granule);
    TRY(exchange, PMPI_Isend(piece.start, piece.count, out->type, rank, TAG_DATA,
                             exchange->team->comm, next_request(requests)));
}

static void receive_piece(struct exchange *exchange, int rank, uint32_t index, uint32_t pieces,
                          struct requests *requests)
{
    const struct blocks *in = &exchange->call.in;
    struct blocks_piece piece = blocks_cut(in, rank, index, pieces, exchange->call.granule);
    TRY(exchange, PMPI_Irecv(piece.start, piece.count, in->type, rank, TAG_DATA,
                             exchange->team->comm, next_request(requests)));
}

/* The sender does not wait, since the token's receiver may be phases away from asking for it. */
static void send_token(struct exchange *exchange, int rank, enum team_tag tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    TRY(exchange, PMPI_Isend(NULL, 0, MPI_BYTE, rank, (int)tag, exchange->team->comm, &request));
    TRY(exchange, PMPI_Request_free(&request));
}

static void expect_token(struct exchange *exchange, int rank, enum team_tag tag,
                         struct requests *requests)
{
    TRY(exchange, PMPI_Irecv(NULL, 0, MPI_BYTE, rank, (int)tag, exchange->team->comm,
                             next_request(requests)));
}

static void start_direct_pairs(struct exchange *exchange)
{
    const struct team *team = exchange->team;
    for (int rank = 0; rank < team->size; rank++) {
        const struct team_host *host = team_host_of(team, rank);
        if (rank == team->rank && exchange->call.in_place)
            continue;
        if (!host->flows_from && blocks_bytes(&exchange->call.in, rank))
            receive_piece(exchange, rank, 0, 1, &exchange->direct);
        if (!host->flows_to && blocks_bytes(&exchange->call.out, rank))
            send_piece(exchange, rank, 0, 1, &exchange->direct);
    }
}

static void receive_flow(struct exchange *exchange, uint32_t host)
{
    const struct team_host *peer = &exchange->team->hosts[host];
    uint32_t index = exchange->received[host]++;
    for (uint32_t i = 0; i < peer->size; i++)
        receive_piece(exchange, peer->members[i], index, peer->flows_from, &exchange->receives);
}

/* Once the leader has its tokens, it lets the other processes of its host start. */
static void send_flow(struct exchange *exchange, uint32_t host)
{
    const struct team_host *own = exchange->own, *peer = &exchange->team->hosts[host];
    if (!exchange->leads)
        expect_token(exchange, own->members[0], TAG_START, &exchange->tokens);
    wait_for(exchange, &exchange->tokens);
    for (uint32_t i = 1; exchange->leads && i < own->size; i++)
        send_token(exchange, own->members[i], TAG_START);
    uint32_t index = exchange->sent[host]++;
    for (uint32_t i = 0; i < peer->size; i++)
        send_piece(exchange, peer->members[i], index, peer->flows_to, &exchange->sends);
}

/* On the leader, it returns when the whole host has received this phase's blocks. */
static void await_arrival(struct exchange *exchange)
{
    const struct team_host *own = exchange->own;
    for (uint32_t i = 1; exchange->leads && i < own->size; i++)
        expect_token(exchange, own->members[i], TAG_DONE, &exchange->receives);
    wait_for(exchange, &exchange->receives);
    if (exchange->leads)
        return;
    wait_for(exchange, &exchange->sends);
    send_token(exchange, own->members[0], TAG_DONE);
}

/* A phase waits only for earlier phases and for the other end of its own flows, so there is no
 * deadlock. */
static void run_phase(struct exchange *exchange, const schedule_action *action,
                      const schedule_action *end)
{
    const struct team_host *hosts = exchange->team->hosts;
    for (; action < end && schedule_verb(*action) != SCHEDULE_SIGNAL; action++) {
        uint32_t peer = schedule_peer(*action);
        if (schedule_verb(*action) == SCHEDULE_RECEIVE)
            receive_flow(exchange, peer);
        else if (schedule_verb(*action) == SCHEDULE_SEND)
            send_flow(exchange, peer);
        else if (exchange->leads)
            expect_token(exchange, hosts[peer].members[0], TAG_TOKEN, &exchange->tokens);
    }
    await_arrival(exchange);
    for (; action < end && exchange->leads; action++)
        send_token(exchange, hosts[schedule_peer(*action)].members[0], TAG_TOKEN);
    wait_for(exchange, &exchange->sends);
}

static void run_schedule(struct exchange *exchange)
{
    const struct schedule *schedule = &exchange->team->schedule;
    const schedule_action *actions = schedule->actions;
    start_direct_pairs(exchange);
    for (uint32_t first = 0, end = 0; first < schedule->count; first = end) {
        while (end < schedule->count &&
               schedule_phase(actions[end]) == schedule_phase(actions[first]))
            end++;
        run_phase(exchange, &actions[first], &actions[end]);
    }
    wait_for(exchange, &exchange->direct);
}

/* A block may arrive before the one in its place has left, so the blocks are sent from a copy. MPI
 * makes that, as it alone knows the datatype and whether the memory is a GPU's. Returns the copy's
 * memory, or NULL if any process has none. */
static void *copy_blocks(struct exchange *exchange)
{
    const struct team *team = exchange->team;
    struct blocks *out = &exchange->call.out, *in = &exchange->call.in;
    void *memory = blocks_allocate_twin(in, team->size, out);
    int has_memory = memory != NULL, all_have = 0;
    TRY(exchange, PMPI_Allreduce(&has_memory, &all_have, 1, MPI_INT, MPI_MIN, team->comm));
    if (!all_have) {
        free(memory);
        return NULL;
    }
    for (int rank = 0; rank < team->size; rank++) {
        struct blocks_piece from = blocks_cut(in, rank, 0, 1, 1),
                            to = blocks_cut(out, rank, 0, 1, 1);
        if (rank != team->rank)
            TRY(exchange, PMPI_Sendrecv(from.start, from.count, in->type, team->rank, TAG_COPY,
                                        to.start, to.count, in->type, team->rank, TAG_COPY,
                                        team->comm, MPI_STATUS_IGNORE));
    }
    return memory;
}

bool exchange_run(const struct team *team, const struct exchange_call *call, int *status)
{
    AUTO_FREE uint32_t *sent = mem_array(uint32_t, team->verdict.host_count);
    AUTO_FREE uint32_t *received = mem_array(uint32_t, team->verdict.host_count);
    const struct team_host *own = team_host_of(team, team->rank);
    struct exchange exchange = {team, own,      own->members[0] == team->rank, *call,
                                sent, received, .status = MPI_SUCCESS};
    AUTO_FREE void *copy = call->in_place ? copy_blocks(&exchange) : NULL;
    if (call->in_place && !copy)
        return false;
    run_schedule(&exchange);
    free(exchange.direct.items);
    free(exchange.sends.items);
    free(exchange.receives.items);
    free(exchange.tokens.items);
    *status = exchange.status;
    return true;
}
