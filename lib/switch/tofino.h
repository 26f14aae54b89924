/* What the control plane of a Tofino must write to run the scheduler, as a JSON document. The names
 * in it are the compiler's, as in p4/tofino1.json. See falcon-tofino(7). */
#pragma once

#include "switch/control_plane.h"

enum { TOFINO_PORT_MAX = 511 };

struct tofino_profile {
    const char *name;
    uint32_t queue_size;
    uint16_t recirculation_port;
    uint16_t sessions_max; /* mirror sessions, which count from 1 */
};

/* Sets a const struct tofino_profile * from its name. */
bool tofino_set_profile(void *target, const char *value, struct error *error);

/* A host, or a network behind a router. */
struct tofino_host {
    uint32_t ip;
    uint8_t prefix_length;
    uint64_t mac;
    uint16_t port;
};

struct tofino_setup {
    const struct tofino_profile *profile;
    struct control_plane_settings settings;
    uint64_t token;
    uint32_t epoch;
    struct address address; /* the scheduler's */
    uint64_t mac;           /* likewise */
    uint16_t cpu_port;
    struct tofino_host *hosts;
    size_t host_count;
};

/* Parses the MAC of one interface. */
bool tofino_parse_mac(const char *text, uint64_t *mac, struct error *error);

/* Parses a port of the chip, which must not be the profile's recirculation port. */
bool tofino_parse_port(const struct tofino_profile *profile, const char *text, uint16_t *port,
                       struct error *error);

/* Adds a host from ADDRESS[/LENGTH],MAC,PORT, unless that contradicts the rest of `setup`. */
bool tofino_add_host(struct tofino_setup *setup, const char *text, struct error *error);

/* Returns a new document, or NULL if the chip has too few mirror sessions. */
json_t *tofino_describe(const struct tofino_setup *setup, struct error *error);
