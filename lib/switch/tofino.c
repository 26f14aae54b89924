#include "switch/tofino.h"

#include <arpa/inet.h>
#include <netinet/ether.h>
#include <string.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "base/number.h"
#include "net/packet.h"

/* The tables have 4,096 entries, and `forward` needs one for the scheduler's own MAC. */
enum { HOSTS_MAX = 4095, FLOOD_GROUP = 1 };

static const struct tofino_profile profiles[] = {{"tofino1", 65536, 68, 1023},
                                                 {"tofino2", 16384, 6, 255}};

bool tofino_set_profile(void *target, const char *value, struct error *error)
{
    for (size_t i = 0; i < ARRAY_LENGTH(profiles); i++) {
        if (strcmp(value, profiles[i].name) == 0) {
            *(const struct tofino_profile **)target = &profiles[i];
            return true;
        }
    }
    return error_input(error, "expected tofino1 or tofino2");
}

/* ether_aton_r() ignores what follows the sixth byte. */
bool tofino_parse_mac(const char *text, uint64_t *mac, struct error *error)
{
    struct ether_addr parsed;
    if (strlen(text) != strlen("00:00:00:00:00:00") ||
        text[strspn(text, "0123456789abcdefABCDEF:")] || !ether_aton_r(text, &parsed))
        return error_input(error, "expected a MAC such as 02:00:00:00:00:01");
    *mac = bytes_get((const char *)parsed.ether_addr_octet, ETH_ALEN);
    return (*mac && !packet_is_group(*mac)) ||
           error_input(error, "%s is not the MAC of one interface", text);
}

bool tofino_parse_port(const struct tofino_profile *profile, const char *text, uint16_t *port,
                       struct error *error)
{
    uint64_t number = 0;
    if (!number_parse(text, 0, TOFINO_PORT_MAX, &number, error))
        return false;
    *port = (uint16_t)number;
    return *port != profile->recirculation_port ||
           error_input(error, "port %s is the scheduler's recirculation port", text);
}

static bool parse_prefix(char *text, struct tofino_host *host, struct error *error)
{
    struct in_addr ip;
    uint64_t length = 32;
    if (inet_pton(AF_INET, strsep(&text, "/"), &ip) != 1)
        return error_input(error, "expected an IPv4 address first");
    if (text && !number_parse(text, 0, 32, &length, error))
        return error_context(error, "the prefix's length");
    host->ip = ntohl(ip.s_addr);
    host->prefix_length = (uint8_t)length;
    return !(uint32_t)((uint64_t)host->ip << length) ||
           error_input(error, "the address has bits beyond its prefix; give one host without a /");
}

static bool check_host(const struct tofino_setup *setup, const struct tofino_host *host,
                       struct error *error)
{
    if (setup->host_count == HOSTS_MAX)
        return error_input(error, "the program's tables hold %d hosts", HOSTS_MAX);
    if (host->mac == setup->mac || (host->ip == setup->address.ip && host->prefix_length == 32))
        return error_input(error, "a host cannot have the scheduler's address or MAC");
    for (size_t i = 0; i < setup->host_count; i++) {
        const struct tofino_host *other = &setup->hosts[i];
        if (other->ip == host->ip && other->prefix_length == host->prefix_length)
            return error_input(error, "the address is given twice");
        if (other->mac == host->mac && other->port != host->port)
            return error_input(error, "the MAC is also on port %u", other->port);
    }
    return true;
}

bool tofino_add_host(struct tofino_setup *setup, const char *text, struct error *error)
{
    AUTO_FREE char *copy = mem_strdup(text);
    char *port = copy;
    char *prefix = strsep(&port, ",");
    const char *mac = strsep(&port, ",");
    struct tofino_host host = {0};
    if (!port)
        return error_input(error, "expected ADDRESS,MAC,PORT");
    if (!parse_prefix(prefix, &host, error) || !tofino_parse_mac(mac, &host.mac, error) ||
        !tofino_parse_port(setup->profile, port, &host.port, error) ||
        !check_host(setup, &host, error))
        return false;
    *mem_append(setup->hosts, setup->host_count) = host;
    return true;
}

/* The compiler describes registers and value sets as tables too. This takes `key` and `data` over.
 * Without a key, it sets the table's default action. */
static void write_entry(json_t *writes, const char *table, json_t *key, const char *action,
                        json_t *data)
{
    json_array_append_new(writes, json_pack("{ss+ so* ss* so}", "table", "pipe.", table, "key", key,
                                            "action", action, "data", data));
}

static void write_cell(json_t *writes, const char *name, json_t *data)
{
    write_entry(writes, name, json_pack("{si}", "$REGISTER_INDEX", 0), NULL, data);
}

static void write_register(json_t *writes, const char *name, uint32_t value)
{
    write_cell(writes, name, json_pack("{s+I}", name, ".f1", (json_int_t)value));
}

static void write_registers(const struct tofino_setup *setup, json_t *writes)
{
    const struct control_plane_settings *settings = &setup->settings;
    write_register(writes, "queue_limit", MIN(settings->queue_limit, setup->profile->queue_size));
    write_register(writes, "node_limit", settings->locality ? settings->node_limit : 0);
    write_register(writes, "rack_limit", settings->locality ? settings->rack_limit : 0);
    write_register(writes, "epoch", setup->epoch);
    write_cell(writes, "token",
               json_pack("{sI sI}", "token.low", (json_int_t)(uint32_t)setup->token, "token.high",
                         (json_int_t)(setup->token >> 32)));
}

static void write_value_set(json_t *writes, const char *name, uint32_t value)
{
    write_entry(writes, name, json_pack("{sI}", "f1", (json_int_t)value), NULL, json_object());
}

static void write_forwarding(json_t *writes, uint64_t mac, uint16_t port)
{
    write_entry(writes, "FalconIngress.forward", json_pack("{sI}", "mac", (json_int_t)mac),
                "FalconIngress.send", json_pack("{si}", "port", port));
}

/* Several networks may lie behind one router. */
static bool has_new_mac(const struct tofino_setup *setup, const struct tofino_host *host)
{
    const struct tofino_host *first = setup->hosts;
    while (first->mac != host->mac)
        first++;
    return first == host;
}

static void write_tables(const struct tofino_setup *setup, const int *sessions, json_t *writes)
{
    write_entry(writes, "FalconEgress.source", NULL, "FalconEgress.send_from",
                json_pack("{sI sI si}", "mac", (json_int_t)setup->mac, "addr",
                          (json_int_t)setup->address.ip, "port", setup->address.port));
    write_entry(writes, "FalconIngress.forward", NULL, "FalconIngress.flood",
                json_pack("{si}", "group", FLOOD_GROUP));
    write_forwarding(writes, setup->mac, setup->cpu_port);
    for (size_t i = 0; i < setup->host_count; i++) {
        const struct tofino_host *host = &setup->hosts[i];
        write_entry(
            writes, "FalconEgress.hosts",
            json_pack("{s{sI si}}", "addr", "value", (json_int_t)host->ip, "prefix_length",
                      host->prefix_length),
            "FalconEgress.reach",
            json_pack("{si sI}", "session", sessions[host->port], "mac", (json_int_t)host->mac));
        if (has_new_mac(setup, host))
            write_forwarding(writes, host->mac, host->port);
    }
}

json_t *tofino_describe(const struct tofino_setup *setup, struct error *error)
{
    int sessions[TOFINO_PORT_MAX + 1] = {0}; /* by port */
    json_auto_t *mirrors = json_array();
    json_auto_t *ports = json_pack("[i]", setup->cpu_port);
    for (size_t i = 0; i < setup->host_count; i++) {
        uint16_t port = setup->hosts[i].port;
        if (sessions[port])
            continue;
        sessions[port] = (int)json_array_size(mirrors) + 1;
        json_array_append_new(mirrors, json_pack("{si ss si}", "session", sessions[port],
                                                 "direction", "egress", "port", port));
        if (port != setup->cpu_port)
            json_array_append_new(ports, json_integer(port));
    }
    if (json_array_size(mirrors) > setup->profile->sessions_max) {
        error_input(error, "each port of a host takes a mirror session, and %s has %u",
                    setup->profile->name, setup->profile->sessions_max);
        return NULL;
    }
    json_t *writes = json_array();
    write_tables(setup, sessions, writes);
    write_registers(setup, writes);
    /* The value sets let packets in. Before the token is written, the chip would accept token 0. */
    write_value_set(writes, "FalconIngressParser.scheduler_addr", setup->address.ip);
    write_value_set(writes, "FalconIngressParser.scheduler_port", setup->address.port);
    return json_pack("{ss ss si si s{si sO} sO so}", "format", "falcon-tofino/1", "profile",
                     setup->profile->name, "recirculation_port", setup->profile->recirculation_port,
                     "cpu_port", setup->cpu_port, "flood", "group", FLOOD_GROUP, "ports", ports,
                     "mirror_sessions", mirrors, "writes", writes);
}
