/* A submitter's or an executor's datagram link to the switch, over UDP sockets or a DPDK device.
 * With several switches, it fails over to the first that answers. */
#pragma once

#include "falcon/client/state_dir.h"
#include "falcon/proto/wire.h"
#include "net/loop.h"

/* A switch that has not answered at all by then is taken to be absent. */
#define LINK_ANSWER_TIMEOUT (3 * SECOND)

struct link;

typedef void link_receiver(void *context, const struct wire_packet *packet);

/* `receive` gets each packet that has the token. Returns NULL on failure. */
struct link *link_open(struct loop *loop, struct state_dir_switch target, uint64_t token,
                       link_receiver *receive, void *context, struct error *error);
void link_close(struct link *link);

/* Queues a packet, which link_flush() sends. */
void link_send(struct link *link, const struct wire_packet *packet);
void link_flush(struct link *link);

/* Sends an announcement to every switch, at once. */
void link_announce(struct link *link, const struct wire_announcement *announcement);

/* Returns how many small packets can arrive at once without loss. */
size_t link_buffer(const struct link *link);

/* Returns the address of the switch that is in use. */
struct address link_address(const struct link *link);

/* Returns whether any switch has ever answered. */
bool link_has_answered(const struct link *link);

/* Returns how long a silence must last to be reported. It allows for failing over to a standby. */
int64_t link_timeout(const struct link *link);

/* Fills `error` to say that the switch does not answer, and what to check. Returns false. */
bool link_timeout_error(const struct link *link, struct error *error);

/* Returns where a submitter must listen for the switch's executors. */
struct stream_range link_listen_address(const struct link *link);

/* Returns the address at which an executor can connect to the submitter of `task`. */
struct address link_claim_address(const struct link *link, const struct wire_task *task);
