/* Reads a fabric from a file. The first line that some format recognises decides the format, and
 * the lines above it, such as a title or a shell's prompt, are skipped. See a2a-fabrics(5). */
#pragma once

#include "fabric/fabric.h"
#include "io/source.h"

/* Reads `path`, where "-" is stdin. Every host that is up takes part. Returns NULL on failure. */
struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error);

struct fabric_format {
    /* Whether the format can start at this line, which has no blanks at its ends. */
    bool (*recognises)(struct span line);

    /* Adds the rest of the source to the fabric. At a fault it fails the source. */
    void (*read)(struct source *source, struct fabric *fabric);
};

extern const struct fabric_format ibnetdiscover_format; /* also with -g, and ibsim's net files */
extern const struct fabric_format ibnetdiscover_ports_format; /* ibnetdiscover -p */
extern const struct fabric_format iblinkinfo_format;          /* with or without -l */
extern const struct fabric_format topology_conf_format;       /* Slurm's topology.conf */
