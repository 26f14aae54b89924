/* The state directory, and how programs find their switch. */
#pragma once

#include "falcon/core/standby.h"
#include "falcon/proto/key.h"
#include "net/address.h"

/* $FALCON_DIR or its default, as an absolute path. The caller frees it. */
char *state_dir_path(struct error *error);

/* This host's name. */
const char *state_dir_host(void);

/* The directory for this host's switch, or the file `name` in it. The caller frees the path. */
char *state_dir_switch_path(const char *state_dir, const char *name);

/* Notes that a switch was started on this host, or that it was stopped. */
bool state_dir_record_switch(const char *state_dir, struct address address, struct error *error);
void state_dir_forget_switch(const char *state_dir);
bool state_dir_has_switch(const char *state_dir);

struct state_dir_switch {
    struct address address;
    const char *origin; /* what named it, for messages; NULL if nothing names a switch */
    struct address standbys[STANDBY_SWITCHES_MAX - 1];
    size_t standby_count;

    const char *dpdk_port; /* the device that leads there, or NULL for the kernel's sockets */
    uint32_t dpdk_source;  /* this host's IP address on it; 0 leaves the choice to the kernel */
};

/* Takes the first of `option`, which may be NULL, $FALCON_SWITCH, config.json and the record. The
 * way there is from $FALCON_DPDK_PORT and $FALCON_DPDK_SOURCE. */
bool state_dir_find_switch(const char *state_dir, const char *option,
                           struct state_dir_switch *found, struct error *error);

/* The same with the key, for a client that cannot do without a switch. `state_dir` is NULL for the
 * usual one. `advice` says how else to name a switch, as in "with --switch". */
bool state_dir_require_switch(const char *state_dir, const char *option, const char *advice,
                              struct state_dir_switch *found, struct key *key, struct error *error);

/* Whether state_dir_find_switch() finds the switch that was started on this host. */
bool state_dir_finds_own_switch(const char *state_dir, const char *option);
