/* The part of 'a2a-plan compare' that predicts times by the size of a block. */
#pragma once

#include <jansson.h>

#include "a2a/forecast.h"

struct times {
    bool are_known;
    struct forecast forecast;
    bool has_present;      /* other tables were given, and they reach every pair */
    struct timing present; /* of pairwise exchange on those */
    bool suits_mpi;
    struct error obstacle; /* why it does not */
};

/* Predicts for one process on each host. `present` are the fabric's tables, or NULL. It warns of
 * what it cannot predict. */
struct times times_predict(const struct plan *plan, const struct fabric *fabric,
                           const struct tables *present);

void times_write(struct buf *out, const struct times *times);

/* Returns the members that a2a-compare/1 has for this part. */
json_t *times_to_json(const struct times *times);
