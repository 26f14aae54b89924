#include "falcon/client/state_dir.h"

#include <arpa/inet.h>
#include <limits.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/file.h"
#include "io/json_document.h"
#include "net/devargs.h"

static const char record_format[] = "falcon-switch/1";

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

char *state_dir_path(struct error *error)
{
    const char *chosen = setting("FALCON_DIR");
    if (chosen && chosen[0] == '/')
        return mem_strdup(chosen);
    if (chosen) {
        char here[PATH_MAX];
        if (getcwd(here, sizeof here))
            return mem_printf("%s/%s", here, chosen);
        error_errno(error, "FALCON_DIR is relative, and the current directory is unknown");
        return NULL;
    }
    const char *user_home = setting("HOME");
    struct passwd entry;
    struct passwd *user = NULL;
    char room[16384];
    /* A program that uses libfalcon may have threads. */
    if (!user_home && getpwuid_r(geteuid(), &entry, room, sizeof room, &user) == 0 && user)
        user_home = user->pw_dir;
    if (user_home)
        return mem_printf("%s/.local/state/falcon", user_home);
    error_input(error, "this user has no home directory; set FALCON_DIR");
    return NULL;
}

const char *state_dir_host(void)
{
    static char name[HOST_NAME_MAX + 1];
    if (!name[0] && gethostname(name, sizeof name) < 0)
        return "localhost";
    return name;
}

char *state_dir_switch_path(const char *state_dir, const char *name)
{
    return mem_printf("%s/hosts/%s%s%s", state_dir, state_dir_host(), name ? "/" : "",
                      name ? name : "");
}

static struct file_path record_path(const char *state_dir)
{
    return file_path("%s/hosts/%s/switch.json", state_dir, state_dir_host());
}

bool state_dir_record_switch(const char *state_dir, struct address address, struct error *error)
{
    json_auto_t *record =
        json_pack("{ss ss}", "format", record_format, "switch", address_format(address).text);
    AUTO(buf_free) struct buf text = {0};
    json_document_write(&text, record);
    return file_store(record_path(state_dir).text, buf_span(&text), FILE_REPLACE, error);
}

void state_dir_forget_switch(const char *state_dir)
{
    unlink(record_path(state_dir).text);
}

static bool is_absent(const char *path)
{
    return access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool state_dir_has_switch(const char *state_dir)
{
    return !is_absent(record_path(state_dir).text);
}

static bool parse_address(struct span text, struct address *address, struct error *error)
{
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    if (!address_parse(copy, address, error))
        return false;
    if (address->ip == INADDR_ANY)
        address->ip = INADDR_LOOPBACK;
    return address->port ||
           error_input(error, "no switch has port 0; 'falcon-swctl status' shows its port");
}

static bool parse_switch(const char *text, const char *origin, struct state_dir_switch *found,
                         struct error *error)
{
    struct span rest = span_of(text);
    struct span item = rest;
    span_split(&rest, ',', &item);
    bool valid = parse_address(item, &found->address, error);
    for (found->standby_count = 0; valid && span_split(&rest, ',', &item); found->standby_count++) {
        if (found->standby_count == ARRAY_LENGTH(found->standbys))
            return error_input(error, "at most %d switches can be given", FAILOVER_SWITCHES_MAX);
        valid = parse_address(scan_trim(item), &found->standbys[found->standby_count], error);
    }
    found->origin = valid ? origin : NULL;
    return valid;
}

static bool lacks_ports(const struct state_dir_switch *found)
{
    return !found->is_for_executor && !found->callback_ports.first;
}

/* A misspelt key is refused, because ignoring it would run a cluster's job on one host. */
static bool take_setting(const char *key, const char *text, const char *origin,
                         struct state_dir_switch *found, struct error *error)
{
    if (strcmp(key, "switch") == 0) {
        if (!text)
            return error_input(error, "\"switch\" must be a string, such as \"10.0.0.1:7411\"");
        return found->origin || parse_switch(text, origin, found, error);
    }
    if (strcmp(key, "callback_ports") == 0) {
        if (!text)
            return error_input(error, "\"%s\" must be a string, such as \"61000-61099\"", key);
        return !lacks_ports(found) || connections_set_ports(&found->callback_ports, text, error);
    }
    return strcmp(key, "format") == 0 ||
           error_input(error,
                       "unknown key \"%s\"; the settings are \"switch\" and \"callback_ports\"",
                       key);
}

/* Fills in what `found` lacks. */
static bool find_in_file(const char *path, const char *format, const char *origin,
                         struct state_dir_switch *found, struct error *error)
{
    if (is_absent(path))
        return true;
    json_auto_t *document = json_document_read(path, format, error);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (document, key, value)
        if (!take_setting(key, json_string_value(value), origin, found, error))
            return error_context(error, "%s", path);
    return document != NULL;
}

static bool find_ports_in_environment(struct state_dir_switch *found, struct error *error)
{
    const char *ports = setting("FALCON_CALLBACK_PORTS");
    return !ports || !lacks_ports(found) ||
           connections_set_ports(&found->callback_ports, ports, error) ||
           error_context(error, "FALCON_CALLBACK_PORTS");
}

static bool find_transport(struct state_dir_switch *found, struct error *error)
{
    const char *source = setting("FALCON_DPDK_SOURCE");
    struct in_addr ip = {INADDR_ANY};
    if (source && inet_pton(AF_INET, source, &ip) != 1)
        return error_input(error, "FALCON_DPDK_SOURCE: '%s' is not an IPv4 address", source);
    found->dpdk_source = ntohl(ip.s_addr);
    found->dpdk_port = setting("FALCON_DPDK_PORT");
    return !found->dpdk_port || devargs_check(found->dpdk_port, error) ||
           error_context(error, "FALCON_DPDK_PORT");
}

bool state_dir_find_switch(const char *state_dir, const char *option,
                           struct state_dir_switch *found, struct error *error)
{
    found->origin = NULL;
    if (!find_transport(found, error) || !find_ports_in_environment(found, error))
        return false;
    const char *named = option ? option : setting("FALCON_SWITCH");
    const char *origin = option ? "--switch" : "FALCON_SWITCH";
    if (named && !parse_switch(named, origin, found, error))
        return error_context(error, "%s", origin);
    struct file_path config = file_path("%s/config.json", state_dir);
    if ((!named || lacks_ports(found)) &&
        !find_in_file(config.text, "falcon-config/1", "config.json", found, error))
        return false;
    return found->origin || find_in_file(record_path(state_dir).text, record_format,
                                         "falcon-swctl start", found, error);
}

bool state_dir_require_switch(const char *state_dir, const char *option, const char *advice,
                              struct state_dir_switch *found, struct key *key, struct error *error)
{
    AUTO_FREE char *directory = state_dir ? mem_strdup(state_dir) : state_dir_path(error);
    return directory && state_dir_find_switch(directory, option, found, error) &&
           (found->origin ||
            error_system(error, "no switch is known; run 'falcon-swctl start', or name one %s",
                         advice)) &&
           key_load(directory, KEY_MUST_EXIST, key, error);
}

bool state_dir_finds_own_switch(const char *state_dir, const char *option)
{
    struct error unused;
    struct state_dir_switch found = {0};
    struct state_dir_switch own = {0};
    return state_dir_find_switch(state_dir, option, &found, &unused) &&
           find_in_file(record_path(state_dir).text, record_format, "", &own, &unused) &&
           own.origin && address_is_same(found.address, own.address);
}
