/* An engine runs a compiled P4 program. It knows instructions and registers, and nothing of Falcon.
 */
#pragma once

#include "switch/engine/frame.h"
#include "switch/engine/spec.h"

enum {
    /* A program extracts and emits without a look at the buffer. This is twice the most that one
     * pass of 64 headers can move either end of a frame. */
    ENGINE_MARGIN = 2 * 64 * 256,

    ENGINE_PASSES_MAX = 4 << 20, /* four times the most that a packet of Falcon's takes */
};

/* Each kind of engine starts its own state with this. */
struct engine {
    const struct engine_kind *kind;
};

struct engine_kind {
    const char *name;

    /* A failure names the line at fault. The engine keeps nothing of `spec`. */
    struct engine *(*create)(const struct spec *spec, struct error *error);
    void (*destroy)(struct engine *engine);

    /* Runs one frame to its end, through any recirculation, and gives `out` what leaves. False if
     * the program will not let go of it; the engine is then of no further use. */
    bool (*process)(struct engine *engine, struct span frame, struct frame_sink out);

    /* False if there is no such register or index. */
    bool (*read)(struct engine *engine, const char *name, uint32_t index, uint64_t *value);
    bool (*write)(struct engine *engine, const char *name, uint32_t index, uint64_t value);
};

/* DPDK's software switch pipeline, rte_swx. */
extern const struct engine_kind engine_swx;

/* The built-in program, translated to C by the build. It refuses any other. */
extern const struct engine_kind engine_native;
