/* A traffic matrix: the bytes that each port has for each other. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct demand {
    uint32_t ports;
    uint64_t *bytes; /* a row for each sender; the diagonal is 0 */
    char **labels;   /* of the ports, in UTF-8; or NULL if they have only numbers */
};

/* Empty, and without labels. */
struct demand *demand_create(uint32_t ports);
void demand_destroy(struct demand *demand);

static inline uint64_t *demand_at(const struct demand *demand, uint32_t sender, uint32_t receiver)
{
    return &demand->bytes[(size_t)sender * demand->ports + receiver];
}

/* If the ports have just these labels, in any order, puts them in this one. */
void demand_reorder(struct demand *demand, char *const *labels, uint32_t count);
