/* One reader for each format of fabric. Use fabric/read.h, which picks among them. */
#pragma once

#include "fabric/fabric.h"

/* A text that is being read, line by line. */
struct reading {
    struct span rest;
    uint32_t line; /* the last one taken; on failure, the one at fault, or 0 */
    struct fabric *fabric;
    struct error *error;
    struct buf warnings; /* as base/words.h has them */
};

/* Takes the next line that is neither blank nor a comment, trimmed. */
bool reading_next(struct reading *reading, struct span *line);

/* Refuses NUL bytes, at which a name would end unseen. */
bool reading_require_text(struct span text, struct error *error);

/* Blames `line` for what `failed`, a call that yields false, has put in the error. */
#define reading_blame(reading, number, failed) ((reading)->line = (number), (failed))

typedef bool reader(struct reading *reading);

reader read_records;  /* ibnetdiscover, with or without -g, and ibsim's net files */
reader read_ports;    /* ibnetdiscover -p */
reader read_linkinfo; /* iblinkinfo, with or without -l */
reader read_slurm;    /* topology.conf */
reader read_json;     /* a2a-topology/1 */

/* Whether a line is what the InfiniBand tools print beside their output. */
bool reading_is_noise(struct span line);
