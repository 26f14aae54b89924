#include "net/dpdk/preflight.h"

#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "net/devargs.h"
#include "net/interface.h"

static bool check_card(const char *device, struct error *error)
{
    struct span name = devargs_name(device);
    const char *moved = getenv("SYSFS_PCI_DEVICES"); /* DPDK's own variable */
    const char *directory = moved ? moved : "/sys/bus/pci/devices";
    AUTO_FREE char *path = mem_printf(
        "%s/%s%.*s", directory, name.size == strlen("00:00.0") ? "0000:" : "", SPAN_BRIEF(name));
    for (char *at = path + strlen(directory); *at; at++)
        *at = (char)(*at >= 'A' ? *at | 0x20 : *at);
    return access(path, F_OK) == 0 ||
           error_system(error, "this host has no such PCI device; see 'lspci -D'");
}

/* Only the first queue is served, and what arrived on any other would be lost without a word. */
static bool check_queues(const char *device, const char *name, struct error *error)
{
    bool is_xdp = devargs_has_driver(device, "net_af_xdp");
    AUTO_FREE char *count = devargs_value(device, is_xdp ? "queue_count" : "qpairs", "1");
    if (strcmp(count, "1") != 0)
        return error_input(error, "a port has one queue");
    return !is_xdp || interface_queues(name) == 1 ||
           error_system(
               error,
               "%s receives on %u queues, and a port has one; run 'ethtool -L %s combined 1'", name,
               interface_queues(name), name);
}

static bool check_interface(const char *device, struct error *error)
{
    AUTO_FREE char *name = devargs_value(device, "iface", "");
    if (!if_nametoindex(name))
        return error_system(error, "there is no interface %s; see 'ip link'", name);
    if (!check_queues(device, name, error))
        return false;
    int fd = socket(devargs_has_driver(device, "net_af_xdp") ? AF_XDP : AF_PACKET,
                    SOCK_RAW | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return error_errno(error,
                           "it takes a raw socket, and so root, or CAP_NET_RAW and CAP_NET_ADMIN");
    close(fd);
    return true;
}

static bool argument_has(const char *device, const char *key, const char *text)
{
    AUTO_FREE char *value = devargs_value(device, key, "");
    return strstr(value, text) != NULL;
}

bool preflight_is_memif_client(const char *device)
{
    return devargs_has_driver(device, "net_memif") && !argument_has(device, "role", "server") &&
           !argument_has(device, "role", "master");
}

/* Connecting with the wrong socket type fails either way, so a live server never notices this test.
 * Only a dead server's socket gives ECONNREFUSED. */
static void remove_if_stale(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    struct stat status;
    AUTO(file_close) int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && lstat(address.sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
        connect(fd, (const struct sockaddr *)&address, sizeof address) < 0 && errno == ECONNREFUSED)
        unlink(address.sun_path);
}

/* The path is used again after the process has changed its directory. */
static bool check_memif(const char *device, struct error *error)
{
    if (!argument_has(device, "socket-abstract", "no"))
        return true;
    AUTO_FREE char *path = devargs_value(device, "socket", "/run/memif.sock");
    if (path[0] != '/')
        return error_input(error, "its socket must be an absolute path");
    if (!preflight_is_memif_client(device))
        remove_if_stale(path);
    return true;
}

bool preflight_check(const char *device, struct error *error)
{
    if (devargs_is_pci(device))
        return check_card(device, error);
    if (devargs_has_driver(device, "net_af_"))
        return check_interface(device, error);
    return !devargs_has_driver(device, "net_memif") || check_memif(device, error);
}

bool preflight_error_at(const char *device, struct error *error)
{
    return error_context(error, "cannot open %.*s", SPAN_BRIEF(devargs_name(device)));
}
