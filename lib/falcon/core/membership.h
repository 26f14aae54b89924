/* Which executors have a set of tags, as the switch's control plane lists them. A submitter
 * asks only when a task has failed, to learn whether it could run elsewhere. */
#pragma once

#include "falcon/proto/wire.h"

/* Start from {0}. */
struct membership {
    struct membership_entry *entries;
    size_t count;
    bool has_question;
    uint32_t epoch;
    int64_t trusted_from;
};

void membership_free(struct membership *membership);

/* Their ids. In a large cluster these are a sample. */
struct membership_list {
    size_t count;
    uint64_t ids[WIRE_COUNTED_MAX];
};

/* NULL if there is no recent list. Then the switch is asked, and the caller should look again. */
const struct membership_list *membership_look_up(struct membership *membership, int64_t now,
                                                 uint64_t tags);

/* Takes any packet from the switch. */
void membership_receive(struct membership *membership, int64_t now,
                        const struct wire_packet *packet);

/* Gives the next packet for the switch. */
bool membership_poll(struct membership *membership, int64_t now, struct wire_packet *packet);
