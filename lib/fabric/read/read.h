/* Reads a fabric from a file. The first line that some format recognises decides the format, and
 * the lines above it, such as a title or a shell's prompt, are skipped. See a2a-fabrics(5). */
#pragma once

#include "fabric/fabric.h"
#include "fabric/read/transcript.h"

/* Reads `path`, where "-" is stdin. Every host that is up takes part. Returns NULL on failure. */
struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error);

/* The same, and appends the paths of the files that `path` includes, as words of base/words.h. */
struct fabric *fabric_read_with_includes(const char *path, struct buf *included, error_warner *warn,
                                         struct error *error);

struct fabric_format {
    /* Whether the format can start at this line, which has no blanks at its ends. */
    bool (*recognises)(struct span line);

    /* Adds the rest of the transcript to the fabric. At a fault it fails the source. */
    void (*read)(struct transcript *transcript, struct fabric *fabric);
};

extern const struct fabric_format ibnetdiscover_format; /* also with -g, and ibsim's net files */
extern const struct fabric_format ibnetdiscover_ports_format; /* ibnetdiscover -p */
extern const struct fabric_format iblinkinfo_format;          /* with or without -l */
extern const struct fabric_format topology_conf_format;       /* also scontrol show topology */
extern const struct fabric_format cabling_plan_format;        /* in the DOT language */
