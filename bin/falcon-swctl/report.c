/* The subcommands that only report: status, stats and token. */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/json_document.h"
#include "io/text_table.h"
#include "switch/control.h"

static json_t *ask(const char *state_dir, const char *request, struct error *error)
{
    return control_call(state_dir, (struct span){request, strlen(request) + 1}, error);
}

static json_int_t number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void add_port(struct text_table *table, const json_t *port)
{
    text_table_add(table, "%s\t%s\t%lld\t%lld\t%lld\t%lld\t%lld\t%lld\t%lld\t%lld",
                   text_in(port, "name"), json_is_true(json_object_get(port, "up")) ? "up" : "down",
                   number_in(port, "received"), number_in(port, "sent"), number_in(port, "falcon"),
                   number_in(port, "bridged"), number_in(port, "damaged"),
                   number_in(port, "oversize"), number_in(port, "missed"),
                   number_in(port, "unsent"));
}

static void add_mac(struct text_table *table, const json_t *entry)
{
    text_table_add(table, "%s\t%s\t%lld s ago", text_in(entry, "mac"), text_in(entry, "port"),
                   number_in(entry, "heard_s"));
}

/* Appends the cells of an executor's resources, each as what is in use and what there is. */
static void add_resources(struct buf *out, const json_t *all, const json_t *used)
{
    const double gib = 1 << 30;
    buf_printf(out, "%lld/%lld\t%.1f/%.1f GiB\t%lld/%lld\t", number_in(used, "cpus"),
               number_in(all, "cpus"), (double)number_in(used, "memory_bytes") / gib,
               (double)number_in(all, "memory_bytes") / gib, number_in(used, "gpus"),
               number_in(all, "gpus"));
    const char *separator = "";
    const char *name = NULL;
    const json_t *amount = NULL;
    json_object_foreach (json_object_get(all, "resources"), name, amount) {
        buf_printf(out, "%s%s=%lld/%lld", separator, name,
                   number_in(json_object_get(used, "resources"), name), json_integer_value(amount));
        separator = " ";
    }
    buf_add_text(out, *separator ? "" : "-");
}

static void add_executor(struct text_table *table, const json_t *executor)
{
    AUTO(buf_free) struct buf cells = {0};
    add_resources(&cells, json_object_get(executor, "resources"),
                  json_object_get(executor, "used"));
    json_int_t left = number_in(executor, "time_left_s");
    if (json_object_get(executor, "time_left_s"))
        buf_printf(&cells, "\t%lld:%02lld:%02lld", left / 3600, left / 60 % 60, left % 60);
    else
        buf_add_text(&cells, "\t-");
    text_table_add(table, "%s\t%s\t%lld\t%lld\t%s\t%lld s ago\t%s", text_in(executor, "node"),
                   text_in(executor, "address"), number_in(executor, "slots"),
                   number_in(executor, "busy_slots"), buf_text(&cells),
                   number_in(executor, "heard_s"),
                   json_is_true(json_object_get(executor, "draining")) ? "draining" : "");
}

static void add_refused(struct text_table *table, const json_t *client)
{
    text_table_add(table, "%s\tit speaks version %lld of the protocol\t%lld s ago",
                   text_in(client, "address"), number_in(client, "protocol"),
                   number_in(client, "heard_s"));
}

static const struct status_list {
    const char *key, *layout, *heading;
    void (*add_row)(struct text_table *table, const json_t *item);
} lists[] = {
    {"executors", "llrrrrrlrrl",
     "node\taddress\tslots\tbusy\tcpus\tmemory\tgpus\tnamed\ttime left\theard", add_executor},
    {"refused", "llr", "refused\tcause\theard", add_refused},
    {"ports", "llrrrrrrrr",
     "port\tlink\treceived\tsent\tfalcon\tbridged\tdamaged\toversize\tmissed\tunsent", add_port},
    {"forwarding", "llr", "mac\tport\theard", add_mac},
};

static void print_list(const struct status_list *list, const json_t *items)
{
    struct text_table table = {.layout = list->layout};
    AUTO(buf_free) struct buf text = {0};
    text_table_add(&table, "%s", list->heading);
    for (size_t i = 0; i < json_array_size(items); i++)
        list->add_row(&table, json_array_get(items, i));
    text_table_finish(&table, &text);
    printf("\n%s", buf_text(&text));
}

/* Returns a new string of the list's words, or "none". */
static json_t *join(const json_t *words)
{
    AUTO(buf_free) struct buf text = {0};
    for (size_t i = 0; i < json_array_size(words); i++)
        buf_printf(&text, "%s%s", i ? " " : "", json_string_value(json_array_get(words, i)));
    return json_string(text.size ? buf_text(&text) : "none");
}

/* Each list is counted among the settings, and then has a table of its own. */
static void print_status(json_t *status)
{
    json_auto_t *summary = json_copy(status);
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        const json_t *list = json_object_get(status, lists[i].key);
        if (list)
            json_object_set_new(summary, lists[i].key,
                                json_integer((json_int_t)json_array_size(list)));
    }
    const json_t *features = json_object_get(status, "features");
    if (features)
        json_object_set_new(summary, "features", join(features));
    json_document_print(summary, false);
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        if (json_array_size(json_object_get(status, lists[i].key)))
            print_list(&lists[i], json_object_get(status, lists[i].key));
}

bool command_status(int argc, char **argv, const char *state_dir, struct error *error)
{
    bool as_json = false;
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON, not a table", options_set_flag, &as_json},
        {0},
    };
    const char *intro = "Show the switch's address, features and settings, and its executors.\n\n"
                        "  falcon-swctl status --json | jq -r .address\n\n"
                        "Usage: falcon-swctl status [OPTION]...\n";
    command_parse(argc, argv, intro, entries, 0, 0);
    json_auto_t *reply = ask(state_dir, "status", error);
    if (!reply)
        return false;
    if (as_json)
        json_document_print(reply, true);
    else
        print_status(reply);
    return true;
}

/* Whether a value can fall. All the others are counters, which only grow. */
static bool is_gauge(const char *key)
{
    return strcmp(key, "queued") == 0 || strcmp(key, "waiting_slots") == 0;
}

static bool print_for_prometheus(const char *state_dir, json_t *stats, struct error *error)
{
    json_auto_t *status = ask(state_dir, "status", error);
    if (!status)
        return false;
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (stats, key, value) {
        const char *suffix = is_gauge(key) ? "" : "_total";
        if (json_is_integer(value))
            printf("# TYPE falcon_%s%s %s\nfalcon_%s%s %lld\n", key, suffix,
                   is_gauge(key) ? "gauge" : "counter", key, suffix, json_integer_value(value));
    }
    printf("# TYPE falcon_executors gauge\nfalcon_executors %zu\n",
           json_array_size(json_object_get(status, "executors")));
    printf("# TYPE falcon_slots gauge\nfalcon_slots %lld\n", number_in(status, "slots"));
    printf("# TYPE falcon_busy_slots gauge\nfalcon_busy_slots %lld\n",
           number_in(status, "busy_slots"));
    return true;
}

/* Prints each counter as its growth in a second. A counter that has fallen was reset. */
static void print_row(json_t *stats, const json_t *before, double seconds, bool heading)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_del(stats, "format");
    json_object_foreach (stats, key, value)
        if (heading)
            printf(" %9s%s", key, is_gauge(key) ? "" : "/s");
    fputs(heading ? "\n" : "", stdout);
    json_object_foreach (stats, key, value) {
        json_int_t now = json_integer_value(value);
        double growth =
            (double)(now < number_in(before, key) ? now : now - number_in(before, key)) / seconds;
        int width = (strlen(key) > 9 ? (int)strlen(key) : 9) + (is_gauge(key) ? 0 : 2);
        printf(" %*.0f", width, is_gauge(key) ? (double)now : growth);
    }
    putchar('\n');
}

/* Prints the counters each second, until a signal, or until the switch or the reader goes. */
static bool watch(const char *state_dir, bool as_json, struct error *error)
{
    enum { ROWS_PER_HEADING = 20 };
    json_auto_t *stats = ask(state_dir, "stats", error);
    for (unsigned row = 0; stats && fflush(stdout) == 0; row++) {
        json_t *before = stats;
        int64_t start = clock_now();
        sleep(1);
        stats = ask(state_dir, "stats", error);
        if (stats && as_json)
            json_document_print(stats, true);
        else if (stats)
            print_row(stats, before, clock_seconds(clock_now() - start),
                      row % ROWS_PER_HEADING == 0);
        json_decref(before);
    }
    return stats != NULL;
}

bool command_stats(int argc, char **argv, const char *state_dir, struct error *error)
{
    bool as_json = false;
    bool watching = false;
    bool prometheus = false;
    const struct options_entry entries[] = {
        {"json", 0, NULL, "print JSON, not a table", options_set_flag, &as_json},
        {"watch", 0, NULL, "print a line each second", options_set_flag, &watching},
        {"prometheus", 0, NULL, "print Prometheus's text format", options_set_flag, &prometheus},
        {0},
    };
    const char *intro = "Show the counters in the P4 program's registers.\n\n"
                        "  falcon-swctl stats --json | jq .queued\n\n"
                        "Usage: falcon-swctl stats [OPTION]...\n";
    command_parse(argc, argv, intro, entries, 0, 0);
    if (prometheus && (as_json || watching))
        command_line_fail("--prometheus takes no --json or --watch");
    if (watching)
        return watch(state_dir, as_json, error);
    json_auto_t *stats = ask(state_dir, "stats", error);
    if (!stats)
        return false;
    if (prometheus)
        return print_for_prometheus(state_dir, stats, error);
    json_document_print(stats, as_json);
    return true;
}

bool command_token(int argc, char **argv, const char *state_dir, struct error *error)
{
    command_parse(argc, argv,
                  "Print the token, which is all that a switch needs of the key.\n\n"
                  "  falcon-swctl token | ssh head falcon-swctl start --token-file -\n\n"
                  "Usage: falcon-swctl token\n",
                  NULL, 0, 0);
    uint64_t token = 0;
    if (!command_load_token(state_dir, &token, error))
        return false;
    printf("%016" PRIx64 "\n", token);
    return true;
}
