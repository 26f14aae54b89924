/* Splits Slurm's topology.conf, or the output of scontrol show topology, into statements, and those
 * into pairs of the form KEY=VALUE. */
#pragma once

#include "fabric/read/transcript.h"

/* Compares without regard to letter case. */
bool slurm_key_is(struct span key, const char *name);

/* Whether a statement can start at this line. */
bool slurm_syntax_recognises(struct span line);

/* Joins the lines that end with a backslash, and drops comments. Messages then name the first. */
bool slurm_syntax_next_statement(struct transcript *transcript, struct buf *statement);

bool slurm_syntax_scan_pair(struct span *rest, struct span *key, struct span *value,
                            struct error *error);
