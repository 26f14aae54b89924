/* A fabric with its tables, as bytes. A job returns them, OpenSM keeps them without looking inside,
 * and later jobs read them. Equal fabrics with equal tables give equal bytes. */
#pragma once

#include "a2a/tables/tables.h"

struct routed {
    struct fabric *fabric;
    struct tables *tables;
};

/* Appends the tables and their fabric to an empty buffer. More bytes may follow them. */
void routed_write(struct buf *out, const struct tables *tables);

/* Returns the bytes that follow what routed_write() wrote. It allocates nothing. */
struct span routed_rest(struct span bytes);

/* Fills `routed`, which starts as {0}. Free it in any case. */
bool routed_read(struct routed *routed, struct span bytes, struct error *error);
void routed_free(struct routed *routed);
