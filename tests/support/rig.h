/* The compiled P4 program, with no network: packets go in, and its replies are kept. */
#pragma once

#include "falcon/proto/wire.h"
#include "support/test.h"
#include "switch/control_plane.h"

#define RIG_TOKEN UINT64_C(0x0123456789abcdef)
#define RIG_ADDRESS ((struct address){0x0a000001, 7411})

/* A profile of p4/profiles, compiled for DPDK, and what it should say of itself. */
struct rig_profile {
    const char *name;
    const char *text;
    struct wire_abilities abilities;
};

enum { RIG_SOFTWARE, RIG_TOFINO1, RIG_TOFINO2, RIG_PROFILES };
extern const struct rig_profile rig_profiles[RIG_PROFILES];

/* The profile that a rig starts with. It is the software profile until a test changes it. */
extern const struct rig_profile *rig_profile;

/* Whether that profile has all the features that these WIRE_LACKS_* bits name. */
bool rig_has(unsigned features);

struct rig_reply {
    struct address to;
    struct wire_packet packet;
};

struct rig {
    struct engine *engine;
    struct rig_reply *replies; /* to the last packet */
    size_t reply_count;
};

/* Host number `n` has an address and a port that no other has. */
struct address rig_host(uint8_t n);

/* On the reference engine, or on another. */
void rig_start(struct rig *rig);
void rig_start_on(struct rig *rig, const struct engine_kind *kind);
void rig_stop(struct rig *rig);

/* The frame in which a host would send a packet. */
struct span rig_frame(struct address from, const struct wire_packet *packet,
                      char room[FRAME_SIZE_MAX]);

/* Fails the test unless `frame` is a well-formed reply. */
struct rig_reply rig_read_reply(struct span frame);

void rig_send_frame(struct rig *rig, struct span frame);
void rig_send(struct rig *rig, struct address from, const struct wire_packet *packet);

void rig_set(const struct rig *rig, const char *name, uint64_t value);

struct rig_test {
    struct CMUnitTest test;
    unsigned features; /* that it needs, as for rig_has() */
};

/* Runs the tests on each profile that has what they need, and returns main()'s result. */
int rig_run_tests(const struct rig_test *tests, size_t count);

#define RUN_TESTS_ON_PROFILES(...)                                                                 \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct rig_test tests[] = {__VA_ARGS__};                                             \
        return rig_run_tests(tests, ARRAY_LENGTH(tests));                                          \
    }
