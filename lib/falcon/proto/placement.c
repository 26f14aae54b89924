#include "falcon/proto/placement.h"

#include <sodium.h>
#include <string.h>

#include "base/words.h"
#include "io/escape.h"

/* With this many, an executor that has five tags falsely matches one other tag in 250. */
enum { BITS_PER_TAG = 5 };

uint64_t placement_hash(struct span name)
{
    static const uint8_t no_key[crypto_shorthash_KEYBYTES];
    uint64_t hash = 0;
    crypto_shorthash((uint8_t *)&hash, (const uint8_t *)name.data, name.size, no_key);
    return le64toh(hash);
}

uint16_t placement_id(struct span name)
{
    return (uint16_t)(1 + placement_hash(name) % UINT16_MAX);
}

/* Unused entries repeat the first node, so that the switch can compare all three. */
void placement_prefer(struct placement *placement, struct span node)
{
    uint16_t *nodes = placement->nodes;
    uint16_t id = placement_id(node);
    if (!nodes[0])
        nodes[0] = nodes[1] = nodes[2] = id;
    else if (nodes[1] == nodes[0])
        nodes[1] = id;
    else if (nodes[2] == nodes[0] && nodes[1] != id)
        nodes[2] = id;
}

uint64_t placement_tags(struct span names)
{
    uint64_t tags = 0;
    for (struct span name; words_next(&names, &name);) {
        uint64_t hash = placement_hash(name);
        for (int i = 0; i < BITS_PER_TAG; i++, hash /= 63)
            tags |= UINT64_C(2) << hash % 63;
    }
    return tags;
}

bool placement_add_tag(void *names, const char *name, struct error *error)
{
    if (strpbrk(name, ", \t\r\n"))
        return error_input(error, "a tag has no comma or space; give each tag on its own");
    if (!*name || strlen(name) > PLACEMENT_NAME_MAX || !escape_is_utf8(span_of(name)))
        return error_input(error, "a tag is 1 to %d bytes of UTF-8", PLACEMENT_NAME_MAX);
    words_add(names, span_of(name));
    return true;
}

bool placement_is_met(struct span required, struct span provided)
{
    bool met = true;
    for (struct span tag; met && words_next(&required, &tag);) {
        met = false;
        for (struct span rest = provided, own; !met && words_next(&rest, &own);)
            met = span_equal(own, tag);
    }
    return met;
}
