#include "a2a/mpi/exchange.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"

/* With MPI_IN_PLACE a block may arrive before the one in its place has left, so blocks are sent
 * from a copy. A program that exchanges in place is likely short of memory. So a large exchange is
 * made in rounds, each of which copies and sends one slice of every block. */
enum { ROUND_BYTES = 32 << 20, ROUNDS_MAX = 8 };

struct requests {
    MPI_Request *items;
    uint32_t count;
};

struct exchange {
    const struct team *team;
    const struct team_host *own;
    bool leads;
    struct exchange_call call;
    uint32_t round;
    uint32_t rounds;
    struct blocks_piece *outgoing; /* this round's slices, by rank */
    uint32_t *sent;                /* the flows so far, by host */
    uint32_t *received;
    struct requests sends, receives, tokens;
    struct requests background; /* those that may last until the round ends */
    int status;
};

/* Makes a call of MPI, unless an earlier one has failed. */
#define TRY(exchange, call) ((exchange)->status = (exchange)->status ?: (call))
_Static_assert(MPI_SUCCESS == 0, "TRY() takes any other status for a failure");

static MPI_Request *next_request(struct requests *requests)
{
    return mem_append(requests->items, requests->count); /* NOLINT(bugprone-sizeof-expression) */
}

static void wait_for(struct exchange *exchange, struct requests *requests)
{
    for (uint32_t i = 0; i < requests->count; i++)
        TRY(exchange, PMPI_Wait(&requests->items[i], MPI_STATUS_IGNORE));
    requests->count = 0;
}

static struct blocks_piece incoming(const struct exchange *exchange, int rank, uint32_t round)
{
    const struct blocks *in = &exchange->call.in;
    return blocks_cut(in, blocks_whole(in, rank), round, exchange->rounds, exchange->call.granule);
}

/* The send is synchronous. Otherwise MPI might buffer it, and the host's next flow would start
 * while this one still has the host's cable. */
static void send_piece(struct exchange *exchange, int rank, uint32_t index, uint32_t pieces,
                       struct requests *requests)
{
    const struct blocks *out = &exchange->call.out;
    struct blocks_piece piece =
        blocks_cut(out, exchange->outgoing[rank], index, pieces, exchange->call.granule);
    TRY(exchange, PMPI_Issend(piece.start, piece.count, out->type, rank, TAG_DATA,
                              exchange->team->comm, next_request(requests)));
}

static void receive_piece(struct exchange *exchange, int rank, uint32_t index, uint32_t pieces,
                          struct requests *requests)
{
    const struct blocks *in = &exchange->call.in;
    struct blocks_piece piece = blocks_cut(in, incoming(exchange, rank, exchange->round), index,
                                           pieces, exchange->call.granule);
    TRY(exchange, PMPI_Irecv(piece.start, piece.count, in->type, rank, TAG_DATA,
                             exchange->team->comm, next_request(requests)));
}

/* The token's receiver may be phases away from asking for it, so the sender goes on. But it must
 * not return to the program before the token has left, as MPI may then make no progress. */
static void send_token(struct exchange *exchange, int rank, enum team_tag tag)
{
    TRY(exchange, PMPI_Isend(NULL, 0, MPI_BYTE, rank, (int)tag, exchange->team->comm,
                             next_request(&exchange->background)));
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
    const struct blocks *in = &exchange->call.in, *out = &exchange->call.out;
    for (int rank = 0; rank < team->size; rank++) {
        const struct team_host *host = team_host_of(team, rank);
        if (rank == team->rank && exchange->call.in_place)
            continue;
        if (!host->flows_from && in->type_size && incoming(exchange, rank, exchange->round).count)
            receive_piece(exchange, rank, 0, 1, &exchange->background);
        if (!host->flows_to && out->type_size && exchange->outgoing[rank].count)
            send_piece(exchange, rank, 0, 1, &exchange->background);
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
    const struct schedule_list *schedule = &exchange->team->schedule;
    const schedule_action *actions = schedule->actions;
    memset(exchange->sent, 0, exchange->team->verdict.host_count * sizeof *exchange->sent);
    memset(exchange->received, 0, exchange->team->verdict.host_count * sizeof *exchange->received);
    start_direct_pairs(exchange);
    for (uint32_t first = 0, end = 0; first < schedule->count; first = end) {
        while (end < schedule->count &&
               schedule_phase(actions[end]) == schedule_phase(actions[first]))
            end++;
        run_phase(exchange, &actions[first], &actions[end]);
    }
    wait_for(exchange, &exchange->background);
}

/* Returns the bytes of the largest round, or UINT64_MAX if a slice is too large for MPI_Pack(). */
static uint64_t copy_size(const struct exchange *exchange)
{
    uint64_t most = 0;
    for (uint32_t round = 0; round < exchange->rounds; round++) {
        uint64_t sum = 0;
        for (int rank = 0; rank < exchange->team->size; rank++) {
            uint64_t bytes =
                (uint64_t)incoming(exchange, rank, round).count * exchange->call.in.type_size;
            if (bytes > INT_MAX)
                return UINT64_MAX;
            sum += bytes;
        }
        most = MAX(most, sum);
    }
    return most;
}

/* MPI makes the copy, as it alone knows the datatype and whether the memory is a GPU's. */
static void pack_round(struct exchange *exchange, char *copy)
{
    const struct team *team = exchange->team;
    const struct blocks *in = &exchange->call.in;
    for (int rank = 0; rank < team->size; rank++) {
        struct blocks_piece slice = incoming(exchange, rank, exchange->round);
        int bytes = (int)((uint64_t)slice.count * in->type_size), position = 0;
        if (rank != team->rank && bytes)
            TRY(exchange,
                PMPI_Pack(slice.start, slice.count, in->type, copy, bytes, &position, team->comm));
        exchange->outgoing[rank] = (struct blocks_piece){copy, bytes};
        copy += bytes;
    }
}

/* Slices are cut between elements, so a datatype as large as a block leaves them too large. */
static bool run_in_place(struct exchange *exchange)
{
    uint64_t volume = exchange->call.volume;
    exchange->rounds = (uint32_t)MIN(volume / ROUND_BYTES + 1, ROUNDS_MAX);
    exchange->call.out = (struct blocks){.type = MPI_PACKED, .extent = 1, .type_size = 1};
    uint64_t size = copy_size(exchange);
    char *copy =
        size < UINT64_MAX && size * exchange->rounds < 2 * volume ? malloc(size + 1) : NULL;
    int has_copy = copy != NULL, all_have = 0;
    PMPI_Allreduce(&has_copy, &all_have, 1, MPI_INT, MPI_MIN, exchange->team->comm);
    for (; all_have && exchange->round < exchange->rounds; exchange->round++) {
        pack_round(exchange, copy);
        run_schedule(exchange);
    }
    free(copy);
    return all_have;
}

static bool run_between_buffers(struct exchange *exchange)
{
    for (int rank = 0; rank < exchange->team->size; rank++)
        exchange->outgoing[rank] = blocks_whole(&exchange->call.out, rank);
    run_schedule(exchange);
    return true;
}

bool exchange_run(const struct team *team, const struct exchange_call *call, int *status)
{
    const struct team_host *own = team_host_of(team, team->rank);
    struct exchange exchange = {
        .team = team,
        .own = own,
        .leads = own->members[0] == team->rank,
        .call = *call,
        .rounds = 1,
        .outgoing = mem_array(struct blocks_piece, (size_t)team->size),
        .sent = mem_array(uint32_t, team->verdict.host_count),
        .received = mem_array(uint32_t, team->verdict.host_count),
    };
    bool ran = call->in_place ? run_in_place(&exchange) : run_between_buffers(&exchange);
    free(exchange.outgoing);
    free(exchange.sent);
    free(exchange.received);
    free(exchange.background.items);
    free(exchange.sends.items);
    free(exchange.receives.items);
    free(exchange.tokens.items);
    *status = exchange.status;
    return ran;
}
