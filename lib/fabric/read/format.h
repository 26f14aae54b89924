/* The formats that a fabric may come in. Programs use fabric/read/read.h, which picks one. */
#pragma once

#include "fabric/fabric.h"
#include "io/source.h"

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
