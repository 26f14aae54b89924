#include "a2a/mpi/identity.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "a2a/export/simgrid_export.h"
#include "base/mem.h"
#include "base/scan.h"
#include "fabric/names.h"
#include "io/file.h"

/* Returns the first line of a port's attribute, which is empty if it cannot be read. */
static struct span read_attribute(const char *port, const char *name, char line[static 64])
{
    FILE *file = fopen(file_path("%s/%s", port, name).text, "re");
    if (!file || !fgets(line, 64, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    return scan_trim(span_of(line));
}

/* Fails for a port that is not active, and for an Ethernet port, which has no LID. */
static bool read_port(const char *path, struct identity_port *port)
{
    char line[64];
    uint64_t lid = 0;
    if (!span_starts_with(read_attribute(path, "state", line), "4:"))
        return false;
    struct span text = read_attribute(path, "lid", line);
    if (!scan_hex(&text, &lid) || !lid)
        return false;
    /* The GUID is the last four groups of the first GID. */
    *port = (struct identity_port){.lid = (uint32_t)lid};
    text = read_attribute(path, "gids/0", line);
    for (uint64_t group = 0; scan_hex(&text, &group); scan_text(&text, ":"))
        port->guid = port->guid << 16 | group;
    return port->guid != 0;
}

/* Adds the ports of one item of a list of devices, which is DEVICE or DEVICE:PORT. */
static void add_ports(struct identity *identity, struct span item)
{
    struct span device = {0};
    span_split(&item, ':', &device);
    struct span port = item.size ? item : span_of("*");
    struct file_path pattern =
        file_path("%s/%.*s/ports/%.*s", getenv("A2A_SYSFS") ?: "/sys/class/infiniband",
                  SPAN_BRIEF(device), SPAN_BRIEF(port));
    AUTO(globfree) glob_t found = {0};
    glob(pattern.text, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && identity->port_count < IDENTITY_PORTS_MAX; i++)
        identity->port_count +=
            read_port(found.gl_pathv[i], &identity->ports[identity->port_count]);
}

/* Returns the list of the devices to which the user has confined MPI, or else "*". */
static struct span allowed_devices(void)
{
    const char *list = getenv("UCX_NET_DEVICES") ?: getenv("OMPI_MCA_btl_openib_if_include");
    return span_of(list && *list && *list != '^' && strcmp(list, "all") != 0 ? list : "*");
}

void identity_describe(struct identity *identity, const char *processor)
{
    memset(identity, 0, sizeof *identity);
    const char *name = getenv("A2A_HOST");
    snprintf(identity->name, sizeof identity->name, "%s", name && *name ? name : processor);
    struct span list = allowed_devices();
    if (!strpbrk(list.data, ",*"))
        snprintf(identity->device, sizeof identity->device, "%.*s", (int)span_find(list, ':'),
                 list.data);
    for (struct span item; span_split(&list, ',', &item);)
        add_ports(identity, item);
}

/* The hosts of the plan that a process may be on. */
struct candidates {
    uint32_t count;
    uint32_t last;
    uint32_t lid; /* that of the last, as the process sees it, or 0 */
};

static struct candidates find_by_guid(const struct identity *identity, const struct fabric *fabric)
{
    struct candidates found = {0};
    for (uint32_t i = 0; i < identity->port_count; i++)
        for (uint32_t host = 0; host < fabric->rank_count; host++)
            if (fabric->hosts[host].guid == identity->ports[i].guid)
                found = (struct candidates){found.count + 1, host, identity->ports[i].lid};
    return found;
}

/* Letter case does not count, and one of the two names may lack the domain. */
static bool is_same_computer(struct span a, struct span b)
{
    if (a.size > b.size)
        return is_same_computer(b, a);
    return (a.size == b.size || b.data[a.size] == '.') && strncasecmp(a.data, b.data, a.size) == 0;
}

/* Whether an adapter's name, such as "node1 mlx5_0", has the device as its second word. */
static bool has_device(const struct fabric_host *host, const char *device)
{
    struct span rest = span_skip(span_of(host->name), names_host_name(host).size), word;
    return scan_word(&rest, &word) &&
           span_is((struct span){word.data, span_find(word, '@')}, device);
}

static struct candidates find_by_name(const struct identity *identity, const struct fabric *fabric)
{
    struct candidates computer = {0}, device = {0};
    struct span name = span_of(identity->name);
    for (uint32_t i = 0; i < fabric->rank_count; i++) {
        const struct fabric_host *host = &fabric->hosts[i];
        bool is_here = is_same_computer(names_host_name(host), name);
        if (!is_here && strcmp(host->name, identity->name) == 0)
            return (struct candidates){.count = 1, .last = i};
        if (is_here)
            computer = (struct candidates){.count = computer.count + 1, .last = i};
        if (is_here && has_device(host, identity->device))
            device = (struct candidates){.count = device.count + 1, .last = i};
    }
    return device.count ? device : computer;
}

/* A GUID counts for more than a name, since adapters often keep the description of their maker. */
static bool find_host(const struct identity *identity, const struct fabric *fabric,
                      const struct intern *simulated, uint32_t *index, struct error *error)
{
    struct candidates found = find_by_guid(identity, fabric);
    uint32_t in_simgrid = intern_find(simulated, span_of(identity->name));
    if (!found.count)
        found = in_simgrid != INTERN_ABSENT ? (struct candidates){.count = 1, .last = in_simgrid}
                                            : find_by_name(identity, fabric);
    if (!found.count)
        return error_no(error, "that host is not in the plan");
    if (found.count > 1)
        return error_no(error,
                        "the plan has %u adapters there; give each rank one, by UCX_NET_DEVICES",
                        found.count);
    const struct fabric_host *host = &fabric->hosts[ *index = found.last];
    if (identity->port_count && host->guid && !found.lid)
        return error_no(error, "it uses no port with the GUID 0x%jx, so the plan is stale",
                        (uintmax_t)host->guid);
    if (found.lid && host->lid && found.lid != host->lid)
        return error_no(error, "its LID is %u, and %u in the plan, so the plan is stale", found.lid,
                        host->lid);
    return true;
}

bool identity_match(const struct identity *identities, uint32_t count, const struct fabric *fabric,
                    struct identity_place *places, struct error *error)
{
    AUTO(intern_free) struct intern simulated = simgrid_export_names(fabric);
    AUTO(strmap_free) struct strmap known = {0};
    AUTO_FREE uint32_t *computers = names_computers(fabric);
    for (uint32_t i = 0; i < count; i++) {
        const struct identity *identity = &identities[i];
        uint32_t *host = strmap_add(&known, (struct span){(const char *)identity, sizeof *identity},
                                    FABRIC_NONE);
        if (*host == FABRIC_NONE && !find_host(identity, fabric, &simulated, host, error))
            return error_context(error, "rank %u runs on '%s'", i, identity->name);
        places[i] = (struct identity_place){*host, computers[*host]};
    }
    return true;
}
