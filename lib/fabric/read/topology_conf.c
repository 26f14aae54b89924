/* Slurm's topology.conf. It has no cable counts, so each pair of switches gets one cable:
 *
 *     SwitchName=s0 Nodes=n[01-04,9]
 *     SwitchName=top Switches=s[0-3]
 */
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "base/words.h"
#include "fabric/hostlist.h"
#include "fabric/read/readers.h"
#include "io/escape.h"

/* What a switch's line lists, as base/words.h has them. */
struct entry {
    uint32_t line;
    struct buf nodes;
    struct buf switches;
};

struct slurm {
    struct reading *reading;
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

/* Joins lines that end with a backslash, and drops comments. */
static bool next_statement(struct reading *reading, struct buf *statement, uint32_t *first_line)
{
    statement->size = 0;
    for (struct span line; reading_next(reading, &line);) {
        if (!statement->size)
            *first_line = reading->line;
        line = scan_trim((struct span){line.data, span_find(line, '#')});
        bool continued = line.data[line.size - 1] == '\\';
        buf_add(statement, (struct span){line.data, line.size - continued});
        if (!continued)
            break;
    }
    return statement->size > 0;
}

static bool add_switch(struct slurm *slurm, struct span name, uint32_t line)
{
    if (!fabric_check_name(name, slurm->reading->error))
        return false;
    char *clean = escape_to_name(name);
    uint32_t index = *strmap_add(&slurm->switches, span_of(clean), slurm->count);
    fabric_add_switch(slurm->reading->fabric, clean);
    if (index < slurm->count)
        return error_input(slurm->reading->error, "switch '%s' was already defined on line %u",
                           clean, slurm->entries[index].line);
    *mem_append(slurm->entries, slurm->count) = (struct entry){.line = line};
    return fabric_check_counts(slurm->reading->fabric, slurm->reading->error);
}

static bool expand(struct slurm *slurm, struct span list, struct buf *words)
{
    return hostlist_expand(list, words, &slurm->expanded, slurm->reading->error) == HOSTLIST_DONE;
}

static bool read_statement(struct slurm *slurm, struct span rest, uint32_t line)
{
    struct error *error = slurm->reading->error;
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
            valid = add_switch(slurm, value, line);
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
    struct reading *reading = slurm->reading;
    struct span rest = buf_span(&slurm->entries[switch_index].nodes);
    uint32_t repeats = 0;
    for (struct span word; words_next(&rest, &word);) {
        char *name = escape_to_name(word);
        uint32_t count = reading->fabric->host_count;
        uint32_t index = *strmap_add(&slurm->hosts, span_of(name), count);
        if (index == count) {
            fabric_add_host(reading->fabric, name, switch_index);
            if (strmap_get(&slurm->switches, span_of(name)))
                return error_input(reading->error, "'%s' is both a node and a switch", name);
            if (!fabric_check_counts(reading->fabric, reading->error))
                return false;
            continue;
        }
        uint32_t first = reading->fabric->hosts[index].switch_index;
        if (first != switch_index && !repeats++) {
            buf_printf(&reading->warnings,
                       "%u: nodes such as '%s' are on several switches; each "
                       "is taken to be on its first",
                       reading->line, name);
            buf_add_byte(&reading->warnings, '\0');
        }
        free(name);
    }
    return true;
}

/* Two switches that list each other have one cable. */
static bool add_links(struct slurm *slurm, uint32_t parent)
{
    struct fabric *fabric = slurm->reading->fabric;
    struct span rest = buf_span(&slurm->entries[parent].switches);
    for (struct span name; words_next(&rest, &name);) {
        char *clean = escape_to_name(name);
        const uint32_t *child = strmap_get(&slurm->switches, span_of(clean));
        free(clean);
        if (!child)
            return error_input(
                slurm->reading->error,
                "switch '%.*s' is not defined; add its line, or is the file cut off?",
                SPAN_BRIEF(name));
        const uint32_t pair[] = {*child < parent ? *child : parent,
                                 *child < parent ? parent : *child};
        struct span key = {(const char *)pair, sizeof pair};
        if (*strmap_add(&slurm->cables, key, fabric->link_count) == fabric->link_count)
            fabric_add_link(fabric, *child, parent);
    }
    return fabric_check_counts(fabric, slurm->reading->error);
}

bool read_slurm(struct reading *reading)
{
    struct slurm slurm = {.reading = reading};
    struct buf statement = {0};
    bool valid = true;
    for (uint32_t line = 0; valid && next_statement(reading, &statement, &line);)
        valid = read_statement(&slurm, buf_span(&statement), line) ||
                reading_blame(reading, line, false);
    for (uint32_t i = 0; i < slurm.count; i++) {
        valid = valid && reading_blame(reading, slurm.entries[i].line,
                                       add_hosts(&slurm, i) && add_links(&slurm, i));
        buf_free(&slurm.entries[i].nodes);
        buf_free(&slurm.entries[i].switches);
    }
    free(slurm.entries);
    strmap_free(&slurm.switches);
    strmap_free(&slurm.hosts);
    strmap_free(&slurm.cables);
    buf_free(&statement);
    return valid;
}
