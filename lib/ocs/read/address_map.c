#include "ocs/read/address_map.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/text.h"

enum { NAME_SIZE = INET6_ADDRSTRLEN + sizeof "/128", BLOCKS_MAX = 4000000 };

void address_map_free(struct address_map *address_map)
{
    intern_free(&address_map->blocks);
    free(address_map->ports);
}

static struct span key_of(const struct subnet *subnet)
{
    return (struct span){(const char *)subnet, offsetof(struct subnet, address) + subnet->size};
}

/* The block of `bits` that holds `subnet`. */
static struct subnet widen(struct subnet subnet, uint32_t bits)
{
    subnet.bits = (uint8_t)MIN(bits, subnet.bits);
    for (uint32_t i = subnet.bits / 8U, kept = subnet.bits % 8U; i < subnet.size; i++, kept = 0)
        subnet.address[i] &= (uint8_t)(0xff00 >> kept);
    return subnet;
}

bool subnet_parse(struct span text, struct subnet *subnet)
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

/* Returns the port that the block has, which is an earlier one if it is not new. */
static uint32_t add_block(struct address_map *address_map, struct subnet block, uint32_t port)
{
    uint32_t count = address_map->blocks.count;
    uint32_t number = intern_add(&address_map->blocks, key_of(&block));
    if (number == count) {
        address_map->ports = mem_grow(address_map->ports, count, sizeof *address_map->ports);
        address_map->ports[number] = port;
    }
    return address_map->ports[number];
}

static size_t count_of(struct span text, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

/* A title may hold a date or a time, and must not be a mistyped entry. */
static bool is_title(const struct csv *row)
{
    bool is_pair = csv_width(row) <= 2;
    for (size_t i = 0; i < row->count; i++) {
        struct span cell = row->cells[i];
        if (count_of(cell, '.') > 2 || count_of(cell, ':') > 2 ||
            span_search(cell, "::") < cell.size ||
            (is_pair && cell.size && isdigit((unsigned char)cell.data[0]) && count_of(cell, '.')))
            return false;
    }
    return true;
}

static bool read_entry(struct address_map *address_map, struct ports *ports, struct cursor *map)
{
    struct span first = csv_cell(&map->row, 0);
    struct span name = csv_cell(&map->row, 1);
    struct subnet block;
    uint32_t port = 0;
    if (csv_width(&map->row) > 2)
        return cursor_fail(map, "the line has %zu cells; keep only an address or block and a port",
                           csv_width(&map->row));
    if (!first.size || !name.size)
        return cursor_fail(map, "expected an address or block and a port, as in 10.0.1.0/24 rack1");
    if (!subnet_parse(first, &block)) {
        if (!subnet_parse(name, &block))
            return cursor_fail(map, "'%.*s' is not an address, or a block such as 10.0.1.0/24",
                               SPAN_BRIEF(first));
        name = first;
    }
    if (!ports_add(ports, map, name, &port))
        return false;
    if (address_map->blocks.count == BLOCKS_MAX)
        return cursor_fail(map, "there are more blocks than the limit of %d", BLOCKS_MAX);
    address_map->map_has_bits[block.bits] = true;
    uint32_t earlier = add_block(address_map, block, port);
    return earlier == port ||
           cursor_fail(map, "%s is already on port '%s'", name_of(block, (char[NAME_SIZE]){0}).data,
                       intern_text(&ports->names, earlier).data);
}

bool address_map_read_map(struct address_map *address_map, struct ports *ports,
                          const struct read_options *options, struct error *error)
{
    struct input *input = input_open_text(options->map, error);
    if (!input)
        return false;
    struct cursor map = {.name = mem_strdup(input_name(input)), .options = options, .error = error};
    cursor_start(&map, input);
    lines_set_limit(map.lines, LINES_LENGTH_MAX);
    size_t titles = 0;
    while (cursor_next_line(&map)) {
        map.text.size = MIN(span_search(map.text, " #"), span_search(map.text, "\t#"));
        map.row.separator = cursor_guess_separator(map.text);
        if (map.row.separator == '\t' && span_search(map.text, "\t\t") < map.text.size)
            map.row.separator = SOURCE_BLANKS;
        if (!cursor_split(&map.row, map.text))
            cursor_fail(&map, "a quote is not closed on its line");
        else if (!csv_width(&map.row))
            continue;
        else if (address_map->blocks.count || !is_title(&map.row) || ++titles > TEXT_TITLES_MAX)
            read_entry(address_map, ports, &map);
        else if (csv_width(&map.row) != 2) /* which is a header */
            cursor_warn(&map, "took this line for a title, and skipped it");
    }
    if (titles && !address_map->blocks.count && (titles > 1 || map.row.count < 2))
        cursor_fail(&map, "no line has an address or block and a port, as in 10.0.1.0/24 rack1");
    address_map->mapped = address_map->blocks.count;
    ports->listed = ports->names.count;
    cursor_free(&map);
    return !map.failed;
}

static uint32_t look_up(const struct address_map *address_map, struct subnet block)
{
    uint32_t number = intern_find(&address_map->blocks, key_of(&block));
    return number == INTERN_ABSENT ? number : address_map->ports[number];
}

static uint32_t look_up_in_map(const struct address_map *address_map, struct subnet address)
{
    for (int bits = address.bits; bits >= 0; bits--) {
        if (!address_map->map_has_bits[bits])
            continue;
        struct subnet block = widen(address, (uint32_t)bits);
        uint32_t number = intern_find(&address_map->blocks, key_of(&block));
        if (number < address_map->mapped)
            return address_map->ports[number];
    }
    return INTERN_ABSENT;
}

bool address_map_cover(const struct address_map *address_map, const struct read_options *options,
                       struct subnet address)
{
    return !options->map || options->prefix.is_given ||
           look_up_in_map(address_map, address) != INTERN_ABSENT;
}

bool address_map_find(struct address_map *address_map, struct ports *ports, struct cursor *source,
                      struct subnet address, uint32_t *port)
{
    const struct read_prefix *prefix = &source->options->prefix;
    *port = source->options->map ? look_up_in_map(address_map, address) : INTERN_ABSENT;
    if (*port != INTERN_ABSENT)
        return true;
    if (prefix->is_given)
        address = widen(address, address.size == 4 ? prefix->ipv4 : prefix->ipv6);
    *port = look_up(address_map, address);
    if (*port != INTERN_ABSENT)
        return true;
    if (!ports_add(ports, source, name_of(address, (char[NAME_SIZE]){0}), port))
        return false;
    add_block(address_map, address, *port);
    return true;
}
