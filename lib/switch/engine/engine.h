/* An engine runs a compiled P4 program on one frame at a time, as a switch's pipeline does. It
 * knows instructions and registers, and nothing of Falcon. */
#pragma once

#include "switch/engine/frame.h"
#include "switch/engine/spec.h"

enum {
    /* The room on each side of a frame. A program extracts and emits headers without checking the
     * buffer, and this is twice the most that one pass of 64 headers can move either end. */
    ENGINE_MARGIN = 2 * 64 * 256,

    ENGINE_PASSES_MAX = 4 << 20, /* four times the most that a packet of Falcon's takes */
};

/* The first member of each kind of engine's own state. */
struct engine {
    const struct engine_kind *kind;
};

struct engine_kind {
    const char *name;

    /* Returns NULL and an error that names the line at fault. The engine keeps nothing of `spec`.
     */
    struct engine *(*create)(const struct spec *spec, struct error *error);

    /* The functions of these names below say what each does. */
    void (*destroy)(struct engine *engine);
    bool (*process)(struct engine *engine, struct span frame, struct frame_sink out);
    bool (*read)(struct engine *engine, const char *name, uint32_t index, uint64_t *value);
    bool (*write)(struct engine *engine, const char *name, uint32_t index, uint64_t value);
};

/* DPDK's software switch pipeline, rte_swx, which runs any program. This has only `name` and
 * `create`, which loads the DPDK module; the engines that it makes are of the module's kind. */
extern const struct engine_kind engine_swx;

/* The built-in program, translated to C by the build. It refuses any other program. */
extern const struct engine_kind engine_native;

/* Does nothing for NULL. */
static inline void engine_destroy(struct engine *engine)
{
    if (engine)
        engine->kind->destroy(engine);
}

/* Runs one frame to its end, through any recirculation, and gives `out` the frames that leave.
 * Returns false if the program recirculates without end; the engine is then of no further use. */
static inline bool engine_process(struct engine *engine, struct span frame, struct frame_sink out)
{
    return engine->kind->process(engine, frame, out);
}

/* These read and write a cell of a register. They return false if there is no such cell. */
static inline bool engine_read(struct engine *engine, const char *name, uint32_t index,
                               uint64_t *value)
{
    return engine->kind->read(engine, name, index, value);
}

static inline bool engine_write(struct engine *engine, const char *name, uint32_t index,
                                uint64_t value)
{
    return engine->kind->write(engine, name, index, value);
}
