/* A cabling plan in the DOT language, such as the topology.dot of Cumulus Linux's PTM:
 *
 *     graph G {
 *         "leaf1":"swp49" -- "spine1":"swp1"
 *         "n1":"eth1" -- "leaf1":"swp1"
 *     }
 *
 * A plan need not say which nodes are switches, so that is inferred from the ports. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "fabric/read/dot.h"
#include "fabric/read/read.h"
#include "io/escape.h"

enum role { ROLE_UNKNOWN, ROLE_HOST, ROLE_SWITCH, ROLE_OUTSIDE };

struct device {
    enum role role;
    uint32_t cables;
    uint32_t host_ports; /* cables from a port such as eth1 to one such as swp1 */
    uint32_t added;      /* the hosts that it has become so far */
    uint32_t switch_index;
};

struct cabling {
    struct source *source;
    struct fabric *fabric;
    struct dot_graph graph;
    struct device *devices; /* by node */
    bool is_strict;
    struct strmap numbers; /* how many ports of a switch have a number */
    struct strmap names;
};

static bool scan_keyword(struct span *rest, const char *keyword)
{
    scan_blanks(rest);
    size_t size = strlen(keyword);
    if (rest->size < size || strncasecmp(rest->data, keyword, size) != 0 ||
        (rest->size > size && (isalnum((uint8_t)rest->data[size]) || rest->data[size] == '_')))
        return false;
    *rest = span_skip(*rest, size);
    return true;
}

static struct span after_comment(struct span line)
{
    struct span comment;
    if (span_starts_with(line, "/*"))
        scan_until(&line, "*/", &comment);
    return line;
}

/* The brace may be on the next line, but then a title such as "Graph 3" must not pass. */
static bool recognises(struct span line)
{
    struct span rest = after_comment(line);
    struct span name;
    scan_keyword(&rest, "strict");
    if (!scan_keyword(&rest, "graph") && !scan_keyword(&rest, "digraph"))
        return false;
    bool has_brace = span_find(rest, '{') < rest.size;
    rest.size = has_brace ? span_find(rest, '{') : span_search(rest, "//");
    if (!scan_quoted(&rest, &name))
        scan_word(&rest, &name);
    return !scan_trim(rest).size && (has_brace || !isupper((uint8_t)line.data[0]));
}

/* Gathers the text, with each line at its number less `source->line`. The word "strict" is left
 * out, since cgraph would merge the cables of a bundle. */
static void gather(struct cabling *cabling, struct transcript *transcript, struct buf *text)
{
    struct source *source = cabling->source;
    uint64_t first = source->line;
    uint64_t last = first;
    for (struct span line; transcript_next_line(transcript, &line);) {
        if (!text->size) {
            line = after_comment(line);
            cabling->is_strict = scan_keyword(&line, "strict");
        }
        for (; last < source->line; last++)
            buf_add_byte(text, '\n');
        buf_add(text, line);
    }
    buf_add_byte(text, '\n');
    source->line = first;
}

/* Tells a line of DOT from the rest of a terminal session. */
static bool is_dot(struct span line)
{
    bool is_edge = span_search(line, " -- ") < line.size || span_search(line, "\"--") < line.size ||
                   span_search(line, " -> ") < line.size;
    return line.size && !span_starts_with(line, "//") &&
           (is_edge || span_is(line, "}") || recognises(line));
}

static bool parse(struct cabling *cabling, struct span text)
{
    struct source *source = cabling->source;
    if (!dot_parse(&cabling->graph, text, source->error)) {
        source->line += MAX(cabling->graph.fault_line, 1) - 1;
        return source_error_at(source);
    }
    for (size_t i = 0; i + 1 < cabling->graph.used; i++)
        source->line += text.data[i] == '\n';
    struct span rest = span_skip(text, cabling->graph.used);
    bool has_more = false;
    for (struct span line; !has_more && span_split(&rest, '\n', &line); source->line++)
        has_more = is_dot(line);
    if (has_more || cabling->graph.has_more)
        return source_fail(source, "more follows the end of the graph; a file may hold only one");
    source->line = 0;
    return true;
}

static bool has_stem(const char *port, const char *const *stems)
{
    for (; *stems; stems++)
        if (strncmp(port, *stems, strlen(*stems)) == 0)
            return true;
    return false;
}

static bool is_switch_port(const char *port)
{
    static const char *const stems[] = {"swp", "Et", "ethernet", "ge-", "xe-", "et-", NULL};
    return has_stem(port, stems);
}

static bool is_host_port(const char *port)
{
    static const char *const stems[] = {"eth", "en", "em", "ib", "bond", "p", "rdma", "mlx", NULL};
    return has_stem(port, stems) && !is_switch_port(port);
}

static bool is_management_port(const char *port)
{
    static const char *const stems[] = {"eth0", "mgmt", "Management", "fxp0", "em0", NULL};
    return has_stem(port, stems);
}

/* The values are those of the topology converter of Cumulus Linux. */
static enum role role_stated(const char *function)
{
    static const char *const hosts[] = {"host", "server", NULL};
    static const char *const outside[] = {"oob", "fake", "internet", NULL};
    if (!*function)
        return ROLE_UNKNOWN;
    return has_stem(function, hosts)     ? ROLE_HOST
           : has_stem(function, outside) ? ROLE_OUTSIDE
                                         : ROLE_SWITCH;
}

static struct span key_of(struct buf *key, uint32_t node, const char *port)
{
    key->size = 0;
    buf_printf(key, "%u %s", node, port);
    return buf_span(key);
}

static bool is_same_cable(const struct dot_edge *a, const struct dot_edge *b)
{
    for (unsigned turn = 0; turn < 2; turn++)
        if (a->ends[0] == b->ends[turn] && a->ends[1] == b->ends[!turn] &&
            strcmp(a->ports[0], b->ports[turn]) == 0 && strcmp(a->ports[1], b->ports[!turn]) == 0)
            return true;
    return false;
}

/* In DOT, these say only at which side of a node an edge is drawn. */
static bool is_compass_point(const char *port)
{
    static const char *const points[] = {"n", "ne", "e", "se", "s",     "sw",
                                         "w", "nw", "c", "_",  "center"};
    for (size_t i = 0; i < ARRAY_LENGTH(points); i++)
        if (strcmp(port, points[i]) == 0)
            return true;
    return false;
}

/* Returns whether an earlier edge is the same cable. Fails the source if one has its port. */
static bool is_repeated(struct cabling *cabling, struct strmap *ports, uint32_t index)
{
    const struct dot_edge *edge = &cabling->graph.edges[index];
    AUTO(buf_free) struct buf key = {0};
    if (!*edge->ports[0] && !*edge->ports[1]) {
        buf_printf(&key, "%u-%u", MIN(edge->ends[0], edge->ends[1]),
                   MAX(edge->ends[0], edge->ends[1]));
        return cabling->is_strict && *strmap_add(ports, buf_span(&key), index) != index;
    }
    for (unsigned end = 0; end < 2; end++) {
        uint32_t first = *strmap_add(ports, key_of(&key, edge->ends[end], edge->ports[end]), index);
        if (!*edge->ports[end] || first == index)
            continue;
        if (!is_same_cable(edge, &cabling->graph.edges[first]))
            source_fail(cabling->source, "port '%.100s' of '%.100s' has two cables",
                        edge->ports[end], cabling->graph.nodes[edge->ends[end]].name);
        return true;
    }
    return false;
}

static void drop_edges(struct dot_graph *graph, const bool *dropped)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < graph->edge_count; i++)
        if (!dropped[i])
            graph->edges[kept++] = graph->edges[i];
    graph->edge_count = kept;
}

/* A cable may be listed from both of its ends. */
static void drop_repeats(struct cabling *cabling)
{
    struct dot_graph *graph = &cabling->graph;
    AUTO(strmap_free) struct strmap ports = {0};
    AUTO_FREE bool *dropped = mem_array(bool, graph->edge_count);
    for (uint32_t i = 0; i < graph->edge_count; i++) {
        for (unsigned end = 0; end < 2; end++)
            if (is_compass_point(graph->edges[i].ports[end]))
                graph->edges[i].ports[end] = "";
        dropped[i] = is_repeated(cabling, &ports, i);
    }
    drop_edges(graph, dropped);
}

static void find_switches(struct cabling *cabling)
{
    const struct dot_graph *graph = &cabling->graph;
    for (uint32_t i = 0; i < graph->node_count; i++)
        cabling->devices[i].role = role_stated(graph->nodes[i].function);
    for (uint32_t i = 0; i < 2 * graph->edge_count; i++) {
        struct device *device = &cabling->devices[graph->edges[i / 2].ends[i % 2]];
        if (!device->role && is_switch_port(graph->edges[i / 2].ports[i % 2]))
            device->role = ROLE_SWITCH;
    }
}

/* A switch that is cabled to another's management port belongs to the management network. */
static void drop_management(struct cabling *cabling)
{
    struct dot_graph *graph = &cabling->graph;
    AUTO_FREE bool *dropped = mem_array(bool, graph->edge_count);
    AUTO_FREE bool *manages = mem_array(bool, graph->node_count);
    for (uint32_t i = 0; i < 2 * graph->edge_count; i++) {
        const struct dot_edge *edge = &graph->edges[i / 2];
        manages[edge->ends[!(i % 2)]] |= cabling->devices[edge->ends[i % 2]].role == ROLE_SWITCH &&
                                         is_management_port(edge->ports[i % 2]);
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (!manages[i] || *graph->nodes[i].function)
            continue;
        source_warn(cabling->source,
                    "'%.100s' is cabled to the management port of a switch, and is left out",
                    graph->nodes[i].name);
        cabling->devices[i].role = ROLE_OUTSIDE;
    }
    for (uint32_t i = 0; i < 2 * graph->edge_count; i++)
        dropped[i / 2] |= cabling->devices[graph->edges[i / 2].ends[i % 2]].role == ROLE_OUTSIDE;
    drop_edges(graph, dropped);
}

static void find_hosts(struct cabling *cabling)
{
    const struct dot_graph *graph = &cabling->graph;
    for (uint32_t i = 0; i < 2 * graph->edge_count; i++) {
        const struct dot_edge *edge = &graph->edges[i / 2];
        struct device *device = &cabling->devices[edge->ends[i % 2]];
        device->cables++;
        device->host_ports +=
            is_host_port(edge->ports[i % 2]) && is_switch_port(edge->ports[!(i % 2)]);
    }
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct device *device = &cabling->devices[i];
        if (!device->cables)
            device->role = ROLE_OUTSIDE;
        else if (!device->role)
            device->role = device->cables == 1 || device->host_ports == device->cables
                               ? ROLE_HOST
                               : ROLE_SWITCH;
    }
}

/* Returns the number of a port such as swp49, or 0 for one such as swp1s0 or Ethernet1/2. */
static uint16_t number_in(const char *port)
{
    struct span rest = span_of(port + strcspn(port, "0123456789"));
    uint32_t number = 0;
    return scan_number(&rest, UINT16_MAX, &number) && !rest.size ? (uint16_t)number : 0;
}

static uint32_t *uses_of_number(struct cabling *cabling, const struct dot_edge *edge, unsigned end)
{
    const uint32_t place[] = {edge->ends[end], number_in(edge->ports[end])};
    return strmap_add(&cabling->numbers, (struct span){(const char *)place, sizeof place}, 0);
}

static uint16_t port_of(struct cabling *cabling, const struct dot_edge *edge, unsigned end)
{
    return *uses_of_number(cabling, edge, end) == 1 ? number_in(edge->ports[end]) : 0;
}

static char *new_name(struct cabling *cabling, struct span text)
{
    struct source *source = cabling->source;
    char *name = escape_to_name(text);
    if (!source->failed && !(fabric_check_name(text, source->error) &&
                             fabric_check_counts(cabling->fabric, source->error)))
        source_error_at(source);
    if (!*name || ++*strmap_add(&cabling->names, span_of(name), 0) > 1)
        source_fail(source, "the name '%s' is empty, or stands for two nodes", name);
    return name;
}

static uint64_t rate_of(const struct cabling *cabling, const struct dot_edge *edge)
{
    double rate = 0;
    struct error ignored;
    if (*edge->rate && (!number_parse_real(edge->rate, &rate, &ignored) || rate > 1e15))
        return source_fail(cabling->source, "'%.100s' is no rate in bits a second, such as 100G",
                           edge->rate);
    return (uint64_t)rate;
}

/* Each cable of a computer is a host. If there are several, their names end with their ports. */
static void add_host(struct cabling *cabling, const struct dot_edge *edge, unsigned end)
{
    struct device *device = &cabling->devices[edge->ends[end]];
    AUTO(buf_free) struct buf name = {0};
    buf_add_text(&name, cabling->graph.nodes[edge->ends[end]].name);
    device->added++;
    if (device->cables > 1 && *edge->ports[end])
        buf_printf(&name, " %s", edge->ports[end]);
    else if (device->cables > 1)
        buf_printf(&name, "@%u", device->added);
    struct fabric_host *host = fabric_add_host(cabling->fabric, new_name(cabling, buf_span(&name)),
                                               cabling->devices[edge->ends[!end]].switch_index);
    host->port = port_of(cabling, edge, !end);
    host->rate_bps = rate_of(cabling, edge);
}

static void add_cable(struct cabling *cabling, const struct dot_edge *edge)
{
    const struct device *a = &cabling->devices[edge->ends[0]];
    const struct device *b = &cabling->devices[edge->ends[1]];
    if (a->role != b->role) {
        add_host(cabling, edge, b->role == ROLE_HOST);
    } else if (a->role == ROLE_SWITCH) {
        struct fabric_link *link =
            fabric_add_link(cabling->fabric, a->switch_index, b->switch_index);
        link->ports[0] = port_of(cabling, edge, 0);
        link->ports[1] = port_of(cabling, edge, 1);
        link->rate_bps = rate_of(cabling, edge);
    }
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct fabric_host *)a)->name, ((const struct fabric_host *)b)->name);
}

static void build(struct cabling *cabling)
{
    const struct dot_graph *graph = &cabling->graph;
    struct fabric *fabric = cabling->fabric;
    for (uint32_t i = 0; i < graph->node_count && !cabling->source->failed; i++) {
        cabling->devices[i].switch_index = fabric->switch_count;
        if (cabling->devices[i].role == ROLE_SWITCH)
            fabric_add_switch(fabric, new_name(cabling, span_of(graph->nodes[i].name)));
    }
    for (uint32_t i = 0; i < 2 * graph->edge_count; i++)
        ++*uses_of_number(cabling, &graph->edges[i / 2], i % 2);
    for (uint32_t i = 0; i < graph->edge_count && !cabling->source->failed; i++)
        add_cable(cabling, &graph->edges[i]);
    if (fabric->host_count)
        qsort(fabric->hosts, fabric->host_count, sizeof *fabric->hosts, by_name);
    else
        source_fail(cabling->source, "the graph has no host that is cabled to a switch; mark the "
                                     "hosts with function=\"host\"");
}

static void read_plan(struct transcript *transcript, struct fabric *fabric)
{
    struct cabling cabling = {.source = transcript->source, .fabric = fabric};
    AUTO(buf_free) struct buf text = {0};
    gather(&cabling, transcript, &text);
    if (!cabling.source->failed && parse(&cabling, buf_span(&text))) {
        cabling.devices = mem_array(struct device, cabling.graph.node_count);
        drop_repeats(&cabling);
        find_switches(&cabling);
        drop_management(&cabling);
        find_hosts(&cabling);
        build(&cabling);
    }
    dot_free(&cabling.graph);
    free(cabling.devices);
    strmap_free(&cabling.numbers);
    strmap_free(&cabling.names);
}

const struct fabric_format cabling_plan_format = {recognises, read_plan};
