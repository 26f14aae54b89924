#include "a2a/export/simgrid_export.h"

#include <ctype.h>

#include "a2a/timing.h"
#include "base/mem.h"
#include "fabric/names.h"

/* MPI_Get_processor_name() must be able to return a name, with the number that makes it unique. */
enum { NAME_SIZE_MAX = 80 };

/* A platform of this many is a file of about 1 GB. */
enum { HOSTS_MAX = 2048 };

/* smpirun's own model slows messages as TCP on Ethernet does. These settings take that out. */
static const char head[] = "<?xml version=\"1.0\"?>\n"
                           "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                           "<platform version=\"4.1\">\n"
                           "<config>\n"
                           "<prop id=\"smpi/bw-factor\" value=\"0:1\"/>\n"
                           "<prop id=\"smpi/lat-factor\" value=\"0:1\"/>\n"
                           "<prop id=\"network/weight-S\" value=\"0\"/>\n"
                           "<prop id=\"network/crosstraffic\" value=\"0\"/>\n"
                           "</config>\n"
                           "<zone id=\"the fabric\" routing=\"Full\">\n";

/* What stays within a computer takes this link, which its flows do not share. */
static const char local_link[] = "<link id=\"local\" bandwidth=\"100GBps\" latency=\"200ns\" "
                                 "sharing_policy=\"FATPIPE\"/>\n";

static void add_safe_name(struct buf *out, struct span name)
{
    for (size_t i = 0; i < name.size && i < NAME_SIZE_MAX; i++) {
        char byte = name.data[i];
        bool safe = isascii(byte) && (isalnum(byte) || byte == '-' || byte == '.');
        buf_add_byte(out, safe ? byte : '_');
    }
}

struct intern simgrid_export_names(const struct fabric *fabric)
{
    AUTO(strmap_free) struct strmap adapters = {0};
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        ++*strmap_add(&adapters, names_host_name(&fabric->hosts[rank]), 0);
    struct intern names = {0};
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++) {
        struct span computer = names_host_name(&fabric->hosts[rank]);
        bool alone = *strmap_get(&adapters, computer) == 1;
        AUTO(buf_free) struct buf name = {0};
        add_safe_name(&name, alone ? computer : span_of(fabric->hosts[rank].name));
        while (!name.size || intern_add(&names, buf_span(&name)) != rank)
            buf_printf(&name, "_%u", rank);
    }
    return names;
}

static void write_link(struct output *output, char kind, uint32_t index, uint64_t rate_bps)
{
    buf_printf(output_buffer(output),
               "<link id=\"%c%u\" bandwidth=\"%jubps\" latency=\"%dns\" "
               "sharing_policy=\"SPLITDUPLEX\"/>\n",
               kind, index, (uintmax_t)rate_bps, TIMING_CABLE_LATENCY_NS);
}

static void write_hop(struct buf *out, char kind, uint32_t index, bool backwards)
{
    buf_printf(out, "<link_ctn id=\"%c%u\" direction=\"%s\"/>", kind, index,
               backwards ? "DOWN" : "UP");
}

static void write_route(struct buf *out, const struct paths *paths, uint32_t from, uint32_t to)
{
    write_hop(out, 'h', from, false);
    uint32_t length = paths_trace(paths, from, to);
    for (uint32_t i = 0; i < length; i++)
        write_hop(out, 'c', paths->arcs[i] / 2, paths->arcs[i] % 2);
    write_hop(out, 'h', to, true);
}

static void write_routes(struct output *output, const struct paths *paths,
                         const struct intern *names, const uint32_t *crossing)
{
    uint32_t ranks = paths->fabric->rank_count;
    for (uint32_t from = 0; from < ranks; from++)
        for (uint32_t to = 0; to < ranks; to++) {
            struct buf *out = output_buffer(output);
            buf_printf(out, "<route src=\"%s\" dst=\"%s\" symmetrical=\"NO\">",
                       intern_text(names, from).data, intern_text(names, to).data);
            if (from == to || (crossing && !crossing[from * ranks + to]))
                buf_add_text(out, "<link_ctn id=\"local\"/>");
            else
                write_route(out, paths, from, to);
            buf_add_text(out, "</route>\n");
        }
}

bool simgrid_export(struct output *output, const struct paths *paths, bool skip_local,
                    struct error *error)
{
    const struct fabric *fabric = paths->fabric;
    if (fabric->rank_count > HOSTS_MAX)
        return error_input(error,
                           "a platform has a route for each pair, so it is limited to 2,048 hosts, "
                           "and the plan has %u; pick some with --hosts",
                           fabric->rank_count);
    AUTO_FREE uint32_t *crossing = traffic_flows(&(struct traffic){NULL, skip_local}, fabric);
    if (!paths_check(paths, crossing, error))
        return false;
    AUTO(intern_free) struct intern names = simgrid_export_names(fabric);
    uint64_t usual = timing_usual_rate(fabric);
    buf_add_text(output_buffer(output), head);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        buf_printf(output_buffer(output), "<host id=\"%s\" speed=\"1Gf\"/>\n",
                   intern_text(&names, rank).data);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        write_link(output, 'h', rank, timing_host_rate(&fabric->hosts[rank], usual));
    for (uint32_t i = 0; i < fabric->link_count; i++)
        if (fabric->links[i].up)
            write_link(output, 'c', i, timing_link_rate(&fabric->links[i], usual));
    buf_add_text(output_buffer(output), local_link);
    write_routes(output, paths, &names, crossing);
    buf_add_text(output_buffer(output), "</zone>\n</platform>\n");
    return true;
}
