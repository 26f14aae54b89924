/* Which port an IP address is on: by the longest block of a map, or else by its prefix. Start from
 * {0}. */
#pragma once

#include "ocs/read/ports.h"

enum { SUBNET_BITS_MAX = 128 };

/* A block of addresses, or just one. It has no padding, so its bytes can be a key. */
struct subnet {
    uint8_t size; /* of an address, in bytes: 4 or 16 */
    uint8_t bits;
    uint8_t address[SUBNET_BITS_MAX / 8];
};

struct address_map {
    struct intern blocks; /* those of the map, and then those that have been met */
    uint32_t *ports;      /* by block */
    uint32_t mapped;      /* how many are the map's */
    bool map_has_bits[SUBNET_BITS_MAX + 1];
};

void address_map_free(struct address_map *address_map);

/* Reads an address, or a block as in 10.1.0.0/16. */
bool subnet_parse(struct span text, struct subnet *subnet);

bool address_map_read_map(struct address_map *address_map, struct ports *ports,
                          const struct read_options *options, struct error *error);

/* False if there is a map that lacks `address`, and no prefix to fall back on. */
bool address_map_cover(const struct address_map *address_map, const struct read_options *options,
                       struct subnet address);

/* For an address that is covered. Adds its port if that is new. */
bool address_map_find(struct address_map *address_map, struct ports *ports, struct cursor *source,
                      struct subnet address, uint32_t *port);
