/* A cache of the switch's list of the executors that could run a kind of task, which a CENSUS
 * datagram asks for. A submitter needs it only after a task has failed, to learn whether it could
 * run elsewhere. */
#pragma once

#include "falcon/proto/wire.h"

/* A switch that has started again knows an executor only once that has announced itself. */
#define MEMBERSHIP_LEARNING (WIRE_ANNOUNCE_PERIOD + SECOND)

/* Makes a CENSUS for tasks with these tags and needs. `needs` may be NULL. */
void membership_ask(struct wire_packet *packet, uint64_t tags, const struct amounts *needs);

/* Returns whether a packet answers that. `digest` is that of the needs. */
bool membership_answers(const struct wire_packet *packet, uint64_t tags, uint64_t digest);

/* Start from {0}. */
struct membership {
    struct membership_entry *entries;
    size_t count;
    bool has_question;
    uint32_t epoch;
    int64_t trusted_from;
};

void membership_free(struct membership *membership);

/* The executors' ids. In a large cluster these are a sample. */
struct membership_list {
    size_t count;
    uint64_t ids[WIRE_COUNTED_MAX];
};

/* Returns NULL if there is no recent list. The switch is then asked, and the caller tries later. */
const struct membership_list *membership_look_up(struct membership *membership, int64_t now,
                                                 uint64_t tags, const struct amounts *needs);

/* Takes any packet from the switch. */
void membership_receive(struct membership *membership, int64_t now,
                        const struct wire_packet *packet);

/* Gives the next packet for the switch. */
bool membership_poll(struct membership *membership, int64_t now, struct wire_packet *packet);
