#include "ocs/read/mpi_null_sources.h"

#include "base/mem.h"

struct tally {
    int64_t spare;  /* messages, less the receives that certainly take one */
    int64_t unsure; /* the other receives */
};

/* A tally for each receiver, and one for each of its tags. */
struct tallies {
    struct tally *of_rank;
    struct intern keys;
    struct tally *of_key;
};

static struct tally *tally_of(struct tallies *tallies, uint32_t receiver, int32_t tag)
{
    uint32_t key[] = {receiver, (uint32_t)tag}, known = tallies->keys.count;
    uint32_t number = intern_add(&tallies->keys, (struct span){(const char *)key, sizeof key});
    if (number == known)
        *mem_append(tallies->of_key, known) = (struct tally){0};
    return &tallies->of_key[number];
}

static void count(struct tallies *tallies, uint32_t rank, const struct mpi_action *action)
{
    bool is_send = action->kind == ACTION_SEND;
    if ((!is_send && action->kind != ACTION_RECEIVE) || action->peer == PEER_NULL)
        return;
    uint32_t receiver = is_send ? (uint32_t)action->peer : rank;
    struct tally *both[] = {&tallies->of_rank[receiver], tally_of(tallies, receiver, action->tag)};
    for (size_t i = 0; i < ARRAY_LENGTH(both); i++) {
        if (action->peer == PEER_UNSURE)
            both[i]->unsure++;
        else
            both[i]->spare += is_send ? 1 : -1;
    }
}

static bool is_clear(const struct tally *tally)
{
    return tally->spare <= 0 || tally->spare >= tally->unsure;
}

static bool resolve(const struct mpi_trace *trace, struct tallies *tallies, uint32_t rank,
                    struct mpi_action *action)
{
    const struct tally *tally = &tallies->of_rank[rank];
    if (!is_clear(tally) && action->tag != TAG_ANY)
        tally = tally_of(tallies, rank, action->tag);
    action->peer = tally->spare > 0 ? PEER_ANY : PEER_NULL;
    return is_clear(tally) ||
           mpi_trace_fail(trace, rank, action->line,
                          "too few messages come for the receives from any rank; if some are from "
                          "MPI_PROC_NULL, which SimGrid writes alike, " MPI_TRACE_ADVICE);
}

bool mpi_null_sources_resolve(struct mpi_trace *trace)
{
    if (!trace->has_any_source)
        return true;
    struct tallies tallies = {.of_rank = mem_array(struct tally, trace->rank_count)};
    for (uint32_t rank = 0; rank < trace->rank_count; rank++)
        for (uint32_t i = 0; i < trace->ranks[rank].count; i++)
            count(&tallies, rank, &trace->ranks[rank].actions[i]);
    bool is_resolved = true;
    trace->has_any_source = false;
    for (uint32_t rank = 0; rank < trace->rank_count; rank++) {
        for (uint32_t i = 0; is_resolved && i < trace->ranks[rank].count; i++) {
            struct mpi_action *action = &trace->ranks[rank].actions[i];
            if (action->peer == PEER_UNSURE)
                is_resolved = resolve(trace, &tallies, rank, action);
            trace->has_any_source |= action->peer == PEER_ANY;
        }
    }
    intern_free(&tallies.keys);
    free(tallies.of_key);
    free(tallies.of_rank);
    return is_resolved;
}
