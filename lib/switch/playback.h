/* Implements `falcon-swctl replay`: runs the datagrams of a capture through a fresh engine. Does no
 * I/O and reads no clock.
 *
 * The engine needs the captured switch's address, its access token (falcon/proto/key.h) and its
 * epoch, a number that changes whenever a switch starts empty. They are taken from the switch's
 * first replies. If the capture has no reply, they come from the first request that bears the key's
 * token, or else from the first request. */
#pragma once

#include "net/packet.h"
#include "switch/control_plane.h"

struct playback_options {
    const struct engine_kind *engine;
    const char *program_name;
    struct span program;
    const struct control_plane_settings *settings; /* or NULL for those in the capture */
    uint64_t key_token;                            /* or 0 */

    /* Receives each reply, of at most UDP_PAYLOAD_MAX, with the date of the packet that caused
     * it. */
    void (*take)(void *context, int64_t date, const struct packet_udp *reply);
    void *context;
};

/* Start with only `options` set. */
struct playback {
    struct playback_options options;
    uint64_t count; /* of the datagrams that were addressed to the switch */

    /* The captured switch, and the best evidence for it so far. */
    enum { PLAYBACK_BY_NOTHING, PLAYBACK_BY_REQUEST, PLAYBACK_BY_KEY, PLAYBACK_BY_REPLY } known;
    struct address address;
    uint64_t token;
    unsigned version; /* of the protocol that it spoke */
    uint64_t epoch;   /* 0 until it is known */

    struct buf held;
    struct engine *engine;
    int64_t date;
};

void playback_free(struct playback *playback);

/* Call this for each datagram of the capture, and playback_finish() at its end. Datagrams are held
 * back until the switch's epoch is known. */
bool playback_add(struct playback *playback, int64_t date, const struct packet_udp *datagram,
                  struct error *error);
bool playback_finish(struct playback *playback, struct error *error);
