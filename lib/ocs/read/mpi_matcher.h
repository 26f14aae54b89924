/* Matches sends with receives, in MPI's order. A trace does not say whom a receive from any source
 * heard, so such a receive stays open until the caller asks for a choice. */
#pragma once

#include <sys/queue.h>

#include "ocs/read/mpi_trace.h"

/* A send or a receive that has started. */
struct mpi_post {
    uint32_t rank;
    int32_t peer;
    int32_t tag;
    uint32_t line;
    uint64_t bytes;
    double time; /* an estimate, which orders the messages that one receive could take */
    bool is_send;

    /* For the caller. */
    bool is_eager;
    uint32_t flow;
    struct mpi_request *request;

    uint64_t serial;
    TAILQ_ENTRY(mpi_post) link;
};

/* It is told of each match, and must not call the matcher. */
typedef void mpi_matcher_observer(void *context, const struct mpi_post *send,
                                  const struct mpi_post *receive);

struct mpi_matcher *mpi_matcher_create(const struct mpi_trace *trace,
                                       mpi_matcher_observer *observer, void *context);
void mpi_matcher_destroy(struct mpi_matcher *matcher);

void mpi_matcher_post(struct mpi_matcher *matcher, struct mpi_post post);

/* Matches one of a rank's receives from any source with the earliest message that no other receive
 * needs. Unless `sender` is PEER_ANY, the message must be from it. Returns whether there was one.
 */
bool mpi_matcher_choose(struct mpi_matcher *matcher, uint32_t rank, int32_t sender);

/* Returns the earliest unmatched post of `request`, or of any if that is NULL; or else NULL. */
const struct mpi_post *mpi_matcher_find(const struct mpi_matcher *matcher,
                                        const struct mpi_request *request);

/* Returns how many posts and senders the searches have passed over. */
uint64_t mpi_matcher_effort(const struct mpi_matcher *matcher);
