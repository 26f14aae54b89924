#include "fabric/failures.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "fabric/list_file.h"
#include "io/input.h"

enum { FAILURES_MAX = 65536, FAILURE_SIZE_MAX = 4096 };

/* Failures are applied in this order, so that A:B never takes a cable that a port names. */
enum kind { PORT, PAIR, NODE, UNKNOWN };

struct target {
    enum kind kind;
    const struct names_match *nodes[2];
    uint32_t port;
    char *text; /* these three are for messages */
    const char *file;
    uint64_t line;
};

static bool split_port(struct span text, struct span *name, uint32_t *port)
{
    *name = scan_trim((struct span){text.data, span_find_last(text, '[')});
    struct span rest = span_skip(text, name->size);
    return scan_text(&rest, "[") && scan_number(&rest, UINT16_MAX, port) && scan_text(&rest, "]") &&
           !rest.size;
}

static void split_pair(struct span text, size_t colon, struct span halves[2])
{
    halves[0] = scan_trim((struct span){text.data, colon});
    halves[1] = scan_trim(span_skip(text, colon + 1));
}

/* Returns the number of ways in which `text` splits into two nodes, and sets `pair` to the last. */
static unsigned find_pairs(const struct names *names, struct span text,
                           const struct names_match *pair[2])
{
    unsigned ways = 0;
    for (size_t colon = 0; colon < text.size; colon++) {
        if (text.data[colon] != ':')
            continue;
        struct span halves[2];
        split_pair(text, colon, halves);
        const struct names_match *first = names_find(names, halves[0]);
        const struct names_match *second = first ? names_find(names, halves[1]) : NULL;
        if (second) {
            pair[0] = first;
            pair[1] = second;
            ways++;
        }
    }
    return ways;
}

/* Returns the part of `text` that was most likely meant as a name but names nothing. */
static struct span unknown_part(const struct names *names, struct span text)
{
    struct span halves[2];
    uint32_t port = 0;
    if (split_port(text, &halves[0], &port))
        return halves[0];
    for (size_t colon = 0; colon < text.size; colon++) {
        split_pair(text, colon, halves);
        for (unsigned side = 0; side < 2 && text.data[colon] == ':'; side++)
            if (names_find(names, halves[side]))
                return halves[!side];
    }
    size_t first = span_find(text, ':');
    bool names_have_colons = strchr(names->fabric->switches[0].name, ':');
    return names_have_colons ? text : (struct span){text.data, first};
}

static bool resolve(const struct names *names, struct span text, struct target *target,
                    struct error *error)
{
    target->kind = NODE;
    target->nodes[0] = names_find(names, text);
    if (target->nodes[0])
        return true;
    struct span name;
    target->kind = PORT;
    target->nodes[0] = split_port(text, &name, &target->port) ? names_find(names, name) : NULL;
    if (target->nodes[0])
        return true;
    target->kind = PAIR;
    unsigned ways = find_pairs(names, text, target->nodes);
    if (ways == 1)
        return true;
    if (ways > 1)
        return error_input(error,
                           "'%.*s' splits into two nodes in more than one way; use GUIDs, "
                           "or NODE[PORT]",
                           SPAN_BRIEF(text));
    size_t comment = span_search(text, " # ");
    if (comment < text.size)
        return resolve(names, scan_trim((struct span){text.data, comment}), target, error);
    target->kind = UNKNOWN;
    struct span unknown = unknown_part(names, text);
    AUTO(buf_free) struct buf nearest = {0};
    names_suggest(&nearest, names->fabric, unknown, true);
    error_input(error, "there is no node '%.*s'; the nearest names are %s", SPAN_BRIEF(unknown),
                buf_text(&nearest));
    return false;
}

static bool fail_port(struct fabric *fabric, const struct names_match *nodes, uint32_t port)
{
    bool found = false;
    for (uint32_t i = 0; i < nodes->host_count; i++) {
        struct fabric_host *host = &fabric->hosts[nodes->hosts[i]];
        if (port == (host->adapter_port ? host->adapter_port : 1U)) {
            host->up = false;
            found = true;
        }
    }
    for (uint32_t i = 0; port && i < fabric->host_count; i++) {
        if (fabric->hosts[i].switch_index == nodes->switch_index && fabric->hosts[i].port == port) {
            fabric->hosts[i].up = false;
            return true;
        }
    }
    for (uint32_t arc = 0; port && arc < 2 * fabric->link_count; arc++) {
        struct fabric_link *link = &fabric->links[arc / 2];
        if (link->ends[arc % 2] == nodes->switch_index && link->ports[arc % 2] == port) {
            link->up = false;
            return true;
        }
    }
    return found;
}

static bool fail_host_cables(struct fabric *fabric, const struct names_match *hosts,
                             uint32_t switch_index)
{
    bool found = false;
    for (uint32_t i = 0; i < hosts->host_count; i++) {
        struct fabric_host *host = &fabric->hosts[hosts->hosts[i]];
        found |= host->switch_index == switch_index;
        host->up &= host->switch_index != switch_index;
    }
    return found;
}

static bool joins(const uint32_t ends[2], const struct target *pair)
{
    uint32_t a = pair->nodes[0]->switch_index;
    uint32_t b = pair->nodes[1]->switch_index;
    return (ends[0] == a && ends[1] == b) || (ends[0] == b && ends[1] == a);
}

struct resolver {
    struct fabric *fabric;
    struct names names;
    const char *file; /* the file that is being read, or NULL */
    struct target *targets;
    size_t count;
    const struct failures_options *options;
    struct error *error;
};

static bool target_error_at(const struct target *target, struct error *error)
{
    error_add_context(error, "'%s'", target->text);
    return target->file ? error_context(error, "%s:%" PRIu64, target->file, target->line)
                        : error_context(error, "--fail");
}

/* With --skip-absent, turns the error about an absent node or cable into a warning. Returns whether
 * it did. */
static bool warn_if_absent(const struct resolver *resolver, const struct target *target)
{
    if (!resolver->options->skip_absent)
        return false;
    target_error_at(target, resolver->error);
    AUTO_FREE char *text = mem_printf("%s; taken to be gone already", resolver->error->text);
    resolver->options->warn(NULL, text);
    return true;
}

static bool ask_for_port(const struct resolver *resolver, const struct target *pair)
{
    const struct fabric *fabric = resolver->fabric;
    AUTO(buf_free) struct buf choices = {0};
    bool numbered = true;
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        if (!fabric->links[i].up || !joins(fabric->links[i].ends, pair))
            continue;
        numbered &= fabric->links[i].ports[0] || fabric->links[i].ports[1];
        buf_add_text(&choices, choices.size ? ", '" : "'");
        failures_write_link(&choices, fabric, &fabric->links[i]);
        buf_add_byte(&choices, '\'');
    }
    if (!numbered)
        return error_input(resolver->error,
                           "several cables join them, and no port is known to tell which; "
                           "give a topology in which that one has \"up\":false");
    return error_input(
        resolver->error,
        "several cables join them, and the answer depends on which; name its port: %s",
        buf_text(&choices));
}

/* At the first failure that names a pair, fails one cable for each failure that names it. */
static bool fail_pair(const struct resolver *resolver, size_t index)
{
    struct fabric *fabric = resolver->fabric;
    const struct target *pair = &resolver->targets[index];
    const uint32_t ends[] = {pair->nodes[0]->switch_index, pair->nodes[1]->switch_index};
    if (ends[0] == FABRIC_NONE || ends[1] == FABRIC_NONE)
        return fail_host_cables(fabric, pair->nodes[0], ends[1]) ||
               fail_host_cables(fabric, pair->nodes[1], ends[0]) ||
               error_input(resolver->error, "no cable joins them") ||
               warn_if_absent(resolver, pair);
    uint32_t named = 0;
    for (size_t i = 0; i < resolver->count; i++) {
        if (resolver->targets[i].kind != PAIR || !joins(ends, &resolver->targets[i]))
            continue;
        if (i < index)
            return true;
        named++;
    }
    uint32_t built = 0;
    uint32_t live = 0;
    for (uint32_t i = 0; i < fabric->link_count; i++) {
        built += joins(fabric->links[i].ends, pair);
        live += joins(fabric->links[i].ends, pair) && fabric->links[i].up;
    }
    if (!built)
        error_input(resolver->error, "no cable joins them");
    else if (named > built)
        error_input(resolver->error, "it is given %u times, and only %u %s them", named, built,
                    built == 1 ? "cable joins" : "cables join");
    if (named > built && !warn_if_absent(resolver, pair))
        return false;
    if (named < live && resolver->options->needs_port)
        return ask_for_port(resolver, pair);
    for (uint32_t i = fabric->link_count; named && i-- > 0;) {
        if (joins(fabric->links[i].ends, pair) && fabric->links[i].up) {
            fabric->links[i].up = false;
            named--;
        }
    }
    return true;
}

static bool apply(const struct resolver *resolver, size_t index)
{
    const struct target *target = &resolver->targets[index];
    if (target->kind == PAIR)
        return fail_pair(resolver, index);
    if (target->kind == PORT)
        return fail_port(resolver->fabric, target->nodes[0], target->port) ||
               error_input(resolver->error, "no cable is known to be in that port; 'a2a-plan topo' "
                                            "lists them") ||
               warn_if_absent(resolver, target);
    const struct names_match *nodes = target->nodes[0];
    if (nodes->switch_index != FABRIC_NONE)
        fabric_fail_switch(resolver->fabric, nodes->switch_index);
    for (uint32_t i = 0; i < nodes->host_count; i++)
        resolver->fabric->hosts[nodes->hosts[i]].up = false;
    return true;
}

/* Whether a text that names nothing has the form of one failure, and not of a list or a range. */
static bool is_single_failure(const struct names *names, struct span text)
{
    text = scan_trim((struct span){text.data, span_search(text, " # ")});
    struct span name;
    struct target part = {0};
    struct error ignored;
    if (span_find(text, '[') < text.size && !split_port(text, &name, &part.port))
        return false;
    size_t at = 0;
    while (at < text.size && !strchr(" ,;\t", text.data[at]))
        at++;
    if (at == text.size || !resolve(names, (struct span){text.data, at}, &part, &ignored))
        return true;
    /* An adapter's name is that of its computer, a space and more. */
    return text.data[at] == ' ' && !resolve(names, scan_trim(span_skip(text, at)), &part, &ignored);
}

static bool add_target(void *context, struct span text, uint64_t line)
{
    struct resolver *resolver = context;
    if (resolver->count == FAILURES_MAX)
        return error_input(resolver->error, "there are more failures than the limit of 65,536");
    if (text.size > FAILURE_SIZE_MAX)
        return error_input(resolver->error, "the failure is longer than the limit of 4,096 bytes");
    struct target *target = mem_append(resolver->targets, resolver->count);
    char *copy = mem_strndup(text.data, MIN(text.size, FABRIC_NAME_MAX));
    *target = (struct target){.text = copy, .file = resolver->file, .line = line};
    return resolve(&resolver->names, text, target, resolver->error) ||
           (target->kind == UNKNOWN && resolver->options->skip_absent &&
            is_single_failure(&resolver->names, text) && warn_if_absent(resolver, target));
}

static bool add_targets(struct resolver *resolver, const struct failures_source *source)
{
    resolver->file = source->is_file ? input_name_of(source->text) : NULL;
    if (source->is_file)
        return list_file_read(source->text, &resolver->names, add_target, resolver,
                              resolver->options->warn, resolver->error);
    AUTO(csv_free) struct csv row = {0};
    return add_target(resolver, list_file_entry(&row, &resolver->names, span_of(source->text)),
                      0) ||
           error_context(resolver->error, "--fail");
}

bool failures_apply(const struct failures *failures, struct fabric *fabric,
                    const struct failures_options *options, struct error *error)
{
    if (!failures->count)
        return true;
    struct resolver resolver = {fabric, names_create(fabric), .options = options, .error = error};
    bool valid = true;
    for (size_t i = 0; valid && i < failures->count; i++)
        valid = add_targets(&resolver, &failures->sources[i]);
    for (enum kind kind = PORT; kind <= NODE; kind++)
        for (size_t i = 0; valid && i < resolver.count; i++)
            valid = resolver.targets[i].kind != kind || apply(&resolver, i) ||
                    target_error_at(&resolver.targets[i], error);
    names_free(&resolver.names);
    for (size_t i = 0; i < resolver.count; i++)
        free(resolver.targets[i].text);
    free(resolver.targets);
    return valid;
}

/* Whether the name, at the start of a line, would be taken for a comment or lose its blanks. */
static bool would_be_misread(const char *name)
{
    return name[0] == '#' || scan_trim(span_of(name)).size != strlen(name);
}

static void write_name(struct buf *out, const char *name, uint64_t guid)
{
    if (guid && would_be_misread(name))
        buf_printf(out, "0x%016" PRIx64, guid);
    else
        buf_add_text(out, name);
}

void failures_write_node(struct buf *out, const char *name, uint64_t guid)
{
    const char *quote = !guid && would_be_misread(name) ? "\"" : "";
    buf_add_text(out, quote);
    write_name(out, name, guid);
    buf_add_text(out, quote);
}

unsigned failures_near_end(const struct fabric *fabric, const struct fabric_link *link)
{
    unsigned end = fabric_lower_end(fabric, link);
    return end ^ (!link->ports[end] && link->ports[!end]);
}

void failures_write_link(struct buf *out, const struct fabric *fabric,
                         const struct fabric_link *link)
{
    unsigned end = failures_near_end(fabric, link);
    const struct fabric_switch *near = &fabric->switches[link->ends[end]];
    const struct fabric_switch *far = &fabric->switches[link->ends[!end]];
    const char *quote = !near->guid && near->name[0] == '#' ? "\"" : "";
    buf_add_text(out, quote);
    write_name(out, near->name, near->guid);
    if (link->ports[end]) {
        buf_printf(out, "[%u]", link->ports[end]);
    } else {
        buf_add_byte(out, ':');
        write_name(out, far->name, far->guid);
    }
    buf_add_text(out, quote);
}
