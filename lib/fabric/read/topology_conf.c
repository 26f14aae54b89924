/* Slurm's topology.conf. It has no cable counts, so each pair of switches gets one cable:
 *
 *     SwitchName=s0 Nodes=n[01-04,9]
 *     SwitchName=top Switches=s[0-3]
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "base/words.h"
#include "fabric/hostlist.h"
#include "fabric/read/read.h"
#include "io/escape.h"

/* The names that a switch's line lists, in the form of base/words.h. */
struct entry {
    uint64_t line;
    struct buf nodes;
    struct buf switches;
};

struct slurm {
    struct source *source;
    struct fabric *fabric;
    struct entry *entries; /* one for each switch */
    uint32_t count;
    struct strmap switches;
    struct strmap hosts;
    struct strmap cables;
    size_t expanded;
};

static bool key_is(struct span key, const char *name)
{
    return key.size == strlen(name) && strncasecmp(key.data, name, key.size) == 0;
}

/* Joins the lines that end with a backslash, and drops comments. Messages then name the first. */
static bool next_statement(struct source *source, struct buf *statement)
{
    uint64_t first_line = 0;
    statement->size = 0;
    for (bool continued = true; continued && source_next_line(source);) {
        struct span line =
            scan_trim((struct span){source->text.data, span_find(source->text, '#')});
        continued = line.data[line.size - 1] == '\\';
        buf_add(statement, (struct span){line.data, line.size - continued});
        first_line = first_line ?: source->line;
    }
    source->line = first_line;
    return first_line && !source->failed;
}

static bool add_switch(struct slurm *slurm, struct span name)
{
    if (!fabric_check_name(name, slurm->source->error))
        return false;
    char *clean = escape_to_name(name);
    uint32_t index = *strmap_add(&slurm->switches, span_of(clean), slurm->count);
    fabric_add_switch(slurm->fabric, clean);
    if (index < slurm->count)
        return error_input(slurm->source->error, "switch '%s' was already defined on line %" PRIu64,
                           clean, slurm->entries[index].line);
    *mem_append(slurm->entries, slurm->count) = (struct entry){.line = slurm->source->line};
    return fabric_check_counts(slurm->fabric, slurm->source->error);
}

static bool expand(struct slurm *slurm, struct span list, struct buf *words)
{
    return hostlist_expand(list, words, &slurm->expanded, slurm->source->error) == HOSTLIST_DONE;
}

static bool read_statement(struct slurm *slurm, struct span rest)
{
    struct error *error = slurm->source->error;
    bool valid = true;
    for (bool first = true; valid && scan_trim(rest).size; first = false) {
        struct span key;
        struct span value;
        struct span whole = scan_trim(rest);
        if (!scan_until(&rest, "=", &key) ||
            !(scan_quoted(&rest, &value) || scan_word(&rest, &value)) ||
            span_find(value, '=') < value.size)
            return error_input(error, "expected KEY=VALUE, not '%.*s'", SPAN_BRIEF(whole));
        key = scan_trim(key);
        if (key_is(key, "BlockName"))
            return error_input(error,
                               "a block topology has no switches; use that of topology/tree");
        if (first != key_is(key, "SwitchName") || !value.size)
            return error_input(error,
                               "each line must start with SwitchName=NAME, and have it once");
        if (first)
            valid = add_switch(slurm, value);
        else if (key_is(key, "Nodes"))
            valid = expand(slurm, value, &slurm->entries[slurm->count - 1].nodes);
        else if (key_is(key, "Switches"))
            valid = expand(slurm, value, &slurm->entries[slurm->count - 1].switches);
        else if (!key_is(key, "LinkSpeed"))
            return error_input(error, "unknown key '%.*s'; expected Nodes, Switches or LinkSpeed",
                               SPAN_BRIEF(key));
    }
    return valid;
}

static bool add_hosts(struct slurm *slurm, uint32_t switch_index)
{
    struct fabric *fabric = slurm->fabric;
    struct error *error = slurm->source->error;
    struct span rest = buf_span(&slurm->entries[switch_index].nodes);
    uint32_t repeats = 0;
    for (struct span word; words_next(&rest, &word);) {
        char *name = escape_to_name(word);
        uint32_t count = fabric->host_count;
        uint32_t index = *strmap_add(&slurm->hosts, span_of(name), count);
        if (index == count) {
            fabric_add_host(fabric, name, switch_index);
            if (strmap_get(&slurm->switches, span_of(name)))
                return error_input(error, "'%s' is both a node and a switch", name);
            if (!fabric_check_counts(fabric, error))
                return false;
            continue;
        }
        if (fabric->hosts[index].switch_index != switch_index && !repeats++)
            source_warn(
                slurm->source,
                "nodes such as '%s' are on several switches; each is taken to be on its first",
                name);
        free(name);
    }
    return true;
}

/* Two switches that list each other have one cable. */
static bool add_links(struct slurm *slurm, uint32_t parent)
{
    struct fabric *fabric = slurm->fabric;
    struct span rest = buf_span(&slurm->entries[parent].switches);
    for (struct span name; words_next(&rest, &name);) {
        AUTO_FREE char *clean = escape_to_name(name);
        const uint32_t *child = strmap_get(&slurm->switches, span_of(clean));
        if (!child)
            return error_input(
                slurm->source->error,
                "switch '%.*s' is not defined; add its line, or is the file cut off?",
                SPAN_BRIEF(name));
        const uint32_t pair[] = {MIN(*child, parent), MAX(*child, parent)};
        struct span key = {(const char *)pair, sizeof pair};
        if (*strmap_add(&slurm->cables, key, fabric->link_count) == fabric->link_count)
            fabric_add_link(fabric, *child, parent);
    }
    return fabric_check_counts(fabric, slurm->source->error);
}

static bool has_key(struct span line, const char *key)
{
    for (struct span before; scan_until(&line, "=", &before);) {
        struct span last = {0};
        for (struct span word; scan_word(&before, &word);)
            last = word;
        if (key_is(last, key))
            return true;
    }
    return false;
}

/* One known key is enough, so that a first line with another key mistyped is refused, not skipped.
 */
static bool recognises(struct span line)
{
    struct span word;
    return has_key(line, "SwitchName") || has_key(line, "BlockName") || has_key(line, "Nodes") ||
           has_key(line, "Switches") || (scan_word(&line, &word) && key_is(word, "Include"));
}

static void read_conf(struct source *source, struct fabric *fabric)
{
    struct slurm slurm = {.source = source, .fabric = fabric};
    AUTO(buf_free) struct buf statement = {0};
    while (next_statement(source, &statement))
        if (!read_statement(&slurm, buf_span(&statement)))
            source_error_at(source);
    for (uint32_t i = 0; i < slurm.count; i++) {
        source->line = slurm.entries[i].line;
        if (!source->failed && !(add_hosts(&slurm, i) && add_links(&slurm, i)))
            source_error_at(source);
        buf_free(&slurm.entries[i].nodes);
        buf_free(&slurm.entries[i].switches);
    }
    free(slurm.entries);
    strmap_free(&slurm.switches);
    strmap_free(&slurm.hosts);
    strmap_free(&slurm.cables);
}

const struct fabric_format topology_conf_format = {recognises, read_conf};
