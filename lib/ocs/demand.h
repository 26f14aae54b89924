/* A demand, or traffic matrix: the bytes that each port has to send to each other port. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct demand {
    uint32_t ports;
    uint64_t *bytes; /* a row for each sender; the diagonal is 0 */
    char **labels;   /* of the ports, in UTF-8; or NULL if they have only numbers */
};

/* Returns a matrix of zeros, without labels. */
struct demand *demand_create(uint32_t ports);
void demand_destroy(struct demand *demand);

static inline uint64_t *demand_at(const struct demand *demand, uint32_t sender, uint32_t receiver)
{
    return &demand->bytes[(size_t)sender * demand->ports + receiver];
}

/* Puts the ports in the order of `labels`. Does nothing unless they have exactly those labels. */
void demand_reorder(struct demand *demand, char *const *labels, uint32_t count);
