#include "ocs/read/address_map.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/table.h"

enum {
    NAME_SIZE = INET6_ADDRSTRLEN + sizeof "/128",
    ENTRIES_MAX = 4000000,
    FILE_SIZE_MAX = 256 << 20
};

void address_map_free(struct address_map *map)
{
    intern_free(&map->blocks);
    free(map->ports);
}

static struct span key_of(const struct subnet *subnet)
{
    return (struct span){(const char *)subnet, offsetof(struct subnet, address) + subnet->size};
}

/* Returns the block of `bits` that holds `subnet`. */
static struct subnet widen(struct subnet subnet, uint32_t bits)
{
    subnet.bits = (uint8_t)MIN(bits, subnet.bits);
    for (uint32_t i = subnet.bits / 8U, kept = subnet.bits % 8U; i < subnet.size; i++, kept = 0)
        subnet.address[i] &= (uint8_t)(0xff00 >> kept);
    return subnet;
}

bool address_map_parse(struct span text, struct subnet *subnet)
{
    char address[INET6_ADDRSTRLEN] = "";
    size_t slash = span_find(text, '/');
    if (!slash || slash >= sizeof address || span_find(text, '\0') < slash)
        return false;
    memcpy(address, text.data, slash);
    bool is_ipv6 = strchr(address, ':');
    uint32_t bits = is_ipv6 ? 128 : 32;
    *subnet = (struct subnet){(uint8_t)(bits / 8), (uint8_t)bits, {0}};
    struct span rest = span_skip(text, slash);
    if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, address, subnet->address) != 1 ||
        (scan_text(&rest, "/") && !scan_number(&rest, bits, &bits)) || rest.size)
        return false;
    *subnet = widen(*subnet, bits);
    return true;
}

static struct span name_of(struct subnet subnet, char name[NAME_SIZE])
{
    inet_ntop(subnet.size == 4 ? AF_INET : AF_INET6, subnet.address, name, NAME_SIZE);
    size_t size = strlen(name);
    if (subnet.bits < 8 * subnet.size)
        snprintf(name + size, NAME_SIZE - size, "/%d", subnet.bits);
    return span_of(name);
}

/* Gives a new block its port. Returns the port of the block, which for a known one is unchanged. */
static uint32_t add_block(struct address_map *map, struct subnet block, uint32_t port)
{
    uint32_t count = map->blocks.count;
    uint32_t number = intern_add(&map->blocks, key_of(&block));
    if (number == count) {
        map->ports = mem_grow(map->ports, count, sizeof *map->ports);
        map->ports[number] = port;
    }
    return map->ports[number];
}

/* Whether a line that is no entry may be a mistyped one. A longer title may hold a date or time. */
static bool resembles_entry(const struct csv *words)
{
    for (size_t i = 0; i < words->count; i++) {
        struct span word = words->cells[i];
        size_t dots = 0, colons = 0;
        for (size_t at = 0; at < word.size; at++) {
            dots += word.data[at] == '.';
            colons += word.data[at] == ':';
        }
        if (dots > 2 || colons > 2 || span_search(word, "::") < word.size ||
            (words->count <= 2 && dots && isdigit((unsigned char)word.data[0])))
            return true;
    }
    return false;
}

struct map_reader {
    struct table table;
    uint32_t entries;
    bool is_quote_closed;
};

/* Matches an entry, or at the last separator a line that must be one. It cuts off any comment. */
static bool is_entry(const struct table *table, void *context)
{
    struct map_reader *reader = context;
    struct csv *row = &reader->table.row;
    struct span line = table->source->text;
    struct subnet block;
    line.size = MIN(span_search(line, " #"), span_search(line, "\t#"));
    reader->is_quote_closed = csv_split(row, line);
    if (csv_cell(row, 0).size && csv_cell(row, 1).size &&
        (address_map_parse(row->cells[0], &block) || address_map_parse(row->cells[1], &block)))
        return true;
    return row->separator == CSV_BLANKS && (reader->entries || resembles_entry(row));
}

static bool read_entry(struct address_map *map, struct ports *ports, struct map_reader *reader)
{
    struct source *source = reader->table.source;
    const struct csv *row = &reader->table.row;
    struct span first = csv_cell(row, 0), name = csv_cell(row, 1);
    struct subnet block;
    uint32_t port = 0;
    if (reader->table.doubtful_count) {
        source->line = reader->table.doubtful_line;
        return source_fail(source, "this may be a damaged entry; a title needs a # before it");
    }
    if (++reader->entries > ENTRIES_MAX)
        return source_fail(source, "there are more entries than the limit of %d", ENTRIES_MAX);
    if (csv_width(row) > 2)
        return source_fail(source,
                           "the line has %zu cells; keep only an address or block and a port",
                           csv_width(row));
    if (!first.size || !name.size || !reader->is_quote_closed)
        return source_fail(source,
                           "expected an address or block and a port, as in 10.0.1.0/24 rack1");
    if (!address_map_parse(first, &block)) {
        if (!address_map_parse(name, &block))
            return source_fail(source, "'%.*s' is not an address, or a block such as 10.0.1.0/24",
                               SPAN_BRIEF(first));
        name = first;
    }
    if (!ports_add(ports, source, name, &port))
        return false;
    map->has_bits[block.bits] = true;
    uint32_t earlier = add_block(map, block, port);
    return earlier == port || source_fail(source, "%s is already on port '%s'",
                                          name_of(block, (char[NAME_SIZE]){0}).data,
                                          intern_text(&ports->names, earlier).data);
}

bool address_map_read(struct address_map *map, struct ports *ports, struct error *error)
{
    struct source source = {.size_limit = FILE_SIZE_MAX};
    struct map_reader reader = {.table = {.source = &source}};
    source_open(&source, map->options->map, error);
    /* Each entry is found like a first row, since a map that is typed may mix its separators. */
    while (table_find_start(&reader.table, is_entry, &reader))
        read_entry(map, ports, &reader);
    if (!reader.entries && source.line)
        source_fail(&source, "no line has an address or block and a port, as in 10.0.1.0/24 rack1");
    map->mapped = map->blocks.count;
    ports->mapped = ports->names.count;
    table_free(&reader.table);
    source_close(&source);
    return !source.failed;
}

/* Returns the port of the longest block of the file that holds `address`, or INTERN_ABSENT. */
static uint32_t look_up_in_map(const struct address_map *map, struct subnet address)
{
    for (int bits = address.bits; bits >= 0; bits--) {
        if (!map->has_bits[bits])
            continue;
        struct subnet block = widen(address, (uint32_t)bits);
        uint32_t number = intern_find(&map->blocks, key_of(&block));
        if (number < map->mapped)
            return map->ports[number];
    }
    return INTERN_ABSENT;
}

bool address_map_covers(const struct address_map *map, struct subnet address)
{
    return !map->options->map || map->options->prefix.is_given ||
           look_up_in_map(map, address) != INTERN_ABSENT;
}

bool address_map_find(struct address_map *map, struct ports *ports, struct source *source,
                      struct subnet address, uint32_t *port)
{
    const struct read_prefix *prefix = &map->options->prefix;
    *port = map->options->map ? look_up_in_map(map, address) : INTERN_ABSENT;
    if (*port != INTERN_ABSENT)
        return true;
    if (prefix->is_given)
        address = widen(address, address.size == 4 ? prefix->ipv4 : prefix->ipv6);
    uint32_t block = intern_find(&map->blocks, key_of(&address));
    if (block != INTERN_ABSENT)
        *port = map->ports[block];
    else if (ports_add(ports, source, name_of(address, (char[NAME_SIZE]){0}), port))
        add_block(map, address, *port);
    return !source->failed;
}
