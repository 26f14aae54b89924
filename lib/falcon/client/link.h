/* A client's way to the switch, or to the first of several that answers. */
#pragma once

#include "falcon/client/state_dir.h"
#include "falcon/proto/wire.h"
#include "net/loop.h"

/* A switch that has not answered at all by then is taken to be absent. */
#define LINK_ANSWER_TIMEOUT (3 * SECOND)

struct link;

typedef void link_receiver(void *context, const struct wire_packet *packet);

/* `receive` gets each packet that bears the token. */
struct link *link_open(struct loop *loop, struct state_dir_switch target, uint64_t token,
                       link_receiver *receive, void *context, struct error *error);
void link_close(struct link *link);

/* Packets leave at link_flush(). */
void link_send(struct link *link, const struct wire_packet *packet);
void link_flush(struct link *link);

/* To every switch, at once. */
void link_announce(struct link *link, const struct wire_announcement *announcement);

/* How many small packets can arrive at once without loss. */
size_t link_buffer(const struct link *link);

/* Whether the switch has ever answered. */
bool link_has_answered(const struct link *link);

/* The silence after which to speak of it. It allows for going over to a standby. */
int64_t link_timeout(const struct link *link);

/* Says that the switch does not answer, and what to check. Returns false. */
bool link_timeout_error(const struct link *link, struct error *error);

/* The address on which this host must listen to be called by the switch's executors. */
struct address link_listen_address(const struct link *link);

/* The address at which this host can call the submitter of `task`. */
struct address link_claim_address(const struct link *link, const struct wire_task *task);
