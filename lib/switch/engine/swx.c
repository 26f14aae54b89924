/* The programs' side of the swx engine, which is in the DPDK module: see dpdk/swx_pipeline.c. */

#include "net/dpdk_module.h"
#include "switch/engine/engine.h"

static struct engine *create(const struct spec *spec, struct error *error)
{
    const struct engine_kind *kind = dpdk_module_symbol(
        "falcon_swx_engine", "the swx engine, which runs any P4 program, needs", error);
    return kind ? kind->create(spec, error) : NULL;
}

const struct engine_kind engine_swx = {.name = "swx", .create = create};
