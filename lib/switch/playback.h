/* Runs captured datagrams through a fresh pipeline. Does no I/O and reads no clock.
 *
 * The switch's address, token and epoch are those of its first replies. Without any, they are from
 * the first request, or the first that bears the key's token. */
#pragma once

#include "net/packet.h"
#include "switch/control_plane.h"

struct playback_options {
    const struct engine_kind *engine;
    const char *program_name;
    struct span program;
    const struct scheduler_settings *settings; /* or NULL for those that the capture notes */
    uint64_t key_token;                        /* or 0 */

    /* Takes a reply, of at most UDP_PAYLOAD_MAX, with the date of what caused it. */
    void (*take)(void *context, int64_t date, const struct packet_udp *reply);
    void *context;
};

struct playback;

struct playback *playback_create(const struct playback_options *options);
void playback_destroy(struct playback *playback);

/* Takes each datagram of the capture. The first are held until the switch is known. */
bool playback_add(struct playback *playback, int64_t date, const struct packet_udp *datagram,
                  struct error *error);
bool playback_finish(struct playback *playback, struct error *error);

/* How many datagrams were addressed to the switch. */
uint64_t playback_count(const struct playback *playback);
