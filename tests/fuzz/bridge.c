/* Any frames, on the ports of a bridge. */
#include "fuzz.h"

#include "switch/engine/frame.h"
#include "switch/port/bridge.h"

enum { PORTS = 3 };

/* Exactly the size asked for, so that the sanitizer sees a write beyond it. */
static char *reserve(void *context, uint8_t port, size_t size)
{
    char **room = context;
    REQUIRE(port < PORTS && size <= PACKET_SIZE_MAX);
    free(*room);
    *room = mem_alloc(size, 1);
    return *room;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *room = NULL;
    const struct address own = {0x01010101, 0x0101};
    struct bridge *bridge = mem_new(struct bridge);
    bridge->setup = (struct bridge_setup){own, 0x020202020202, 0, PORTS, reserve, &room};
    int64_t now = 0;
    /* Each is two bytes, for its port and its length. */
    for (struct span rest = {(const char *)data, size}; rest.size > 2; now += 60 * SECOND) {
        size_t head = bytes_get(rest.data, 2);
        rest = span_skip(rest, 2);
        size_t length = head % 2048 < rest.size ? head % 2048 : rest.size;
        char *bytes = memcpy(mem_alloc(length, 1), rest.data, length);
        rest = span_skip(rest, length);
        struct span frame = {bytes, length};
        if (bridge_receive(bridge, (uint8_t)(head / 2048 % PORTS), &frame, now)) {
            struct address to;
            struct span payload;
            REQUIRE(frame.size <= length && frame.size <= FRAME_SIZE_MAX);
            REQUIRE(frame_unwrap(frame, &to, &payload) && to.ip == own.ip && to.port == own.port);
            bridge_send(bridge, frame_source(frame), payload);
        }
        free(bytes);
    }
    free(bridge_list(bridge, now, &(size_t){0}));
    free(bridge);
    free(room);
    return 0;
}
