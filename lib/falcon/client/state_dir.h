/* The state directory, and the search for the switch that a client should use. See
 * falcon-state(5). */
#pragma once

#include "falcon/client/connections.h"
#include "falcon/core/failover.h"
#include "falcon/proto/key.h"
#include "net/address.h"

/* Returns $FALCON_DIR or its default as an absolute path, which the caller frees, or NULL. */
char *state_dir_path(struct error *error);

/* Returns this host's name. */
const char *state_dir_host(void);

/* Returns the directory of this host's switch, or the file `name` in it. The caller frees it. */
char *state_dir_switch_path(const char *state_dir, const char *name);

/* These write, remove and look for the record that a switch was started on this host. */
bool state_dir_record_switch(const char *state_dir, struct address address, struct error *error);
void state_dir_forget_switch(const char *state_dir);
bool state_dir_has_switch(const char *state_dir);

struct state_dir_switch {
    struct address address;
    const char *origin; /* what named it, for messages; NULL if nothing names a switch */
    struct address standbys[FAILOVER_SWITCHES_MAX - 1];
    size_t standby_count;

    const char *dpdk_port; /* the device that leads there, or NULL for the kernel's sockets */
    uint32_t dpdk_source;  /* this host's IP address on it; 0 leaves the choice to the kernel */

    bool is_for_executor; /* set by the caller: an executor has no callback ports */
    struct connections_ports callback_ports;
};

/* Finds the switch in the first of `option`, which may be NULL, $FALCON_SWITCH, config.json and the
 * record. The DPDK device comes from $FALCON_DPDK_PORT and $FALCON_DPDK_SOURCE, and the callback
 * ports from $FALCON_CALLBACK_PORTS or else config.json. */
bool state_dir_find_switch(const char *state_dir, const char *option,
                           struct state_dir_switch *found, struct error *error);

/* Does the same, but fails if there is no switch, and also loads the key. `state_dir` is NULL for
 * the default. `advice` says how else to name a switch, as in "with --switch". */
bool state_dir_require_switch(const char *state_dir, const char *option, const char *advice,
                              struct state_dir_switch *found, struct key *key, struct error *error);

/* Returns whether state_dir_find_switch() finds the switch that was started on this host. */
bool state_dir_finds_own_switch(const char *state_dir, const char *option);
