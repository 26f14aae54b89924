/* Finds the port of an IP address: by longest prefix match in the address map of --map, or else by
 * the address's own prefix. Start from {.options = ...}. */
#pragma once

#include "ocs/read/ports.h"
#include "ocs/read/read.h"

enum { SUBNET_BITS_MAX = 128 };

/* A CIDR block, or a single address. It has no padding, so its bytes can be a key. */
struct subnet {
    uint8_t size; /* of an address, in bytes: 4 or 16 */
    uint8_t bits;
    uint8_t address[SUBNET_BITS_MAX / 8];
};

struct address_map {
    const struct read_options *options;
    struct intern blocks; /* those of the file, and then those that the traffic has added */
    uint32_t *ports;      /* the port of each block */
    uint32_t mapped;      /* how many blocks are from the file */
    bool has_bits[SUBNET_BITS_MAX + 1]; /* the prefix lengths that occur in the file */
};

void address_map_free(struct address_map *map);

/* Parses an address, or a block such as 10.1.0.0/16. */
bool address_map_parse(struct span text, struct subnet *subnet);

/* Reads the file of --map, and adds its ports to `ports`. */
bool address_map_read(struct address_map *map, struct ports *ports, struct error *error);

/* Returns false if there is a file that lacks `address`, and no --prefix to fall back on. */
bool address_map_covers(const struct address_map *map, struct subnet address);

/* Sets `*port` to the port of an address that is covered, and adds the port if it is new. */
bool address_map_find(struct address_map *map, struct ports *ports, struct source *source,
                      struct subnet address, uint32_t *port);
