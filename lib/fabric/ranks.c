#include "fabric/ranks.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/words.h"
#include "fabric/adjacency.h"
#include "fabric/hostlist.h"
#include "fabric/list_file.h"

struct picker {
    const struct fabric *fabric;
    const struct ranks_options *options;
    uint32_t *order;
    uint32_t count;
    bool *picked;
    const struct names *names;
    size_t expanded; /* these three are counted against limits */
    uint32_t patterns;
    uint32_t missing;
    struct error *error;
};

/* A host that is named again keeps its first place, so that patterns may overlap. */
static bool pick(struct picker *picker, uint32_t host)
{
    if (picker->fabric->hosts[host].service)
        return false;
    if (!picker->picked[host])
        picker->order[picker->count++] = host;
    picker->picked[host] = true;
    return true;
}

static bool pick_named(struct picker *picker, struct span name)
{
    const struct names_match *nodes = names_find(picker->names, name);
    bool found = false;
    for (uint32_t i = 0; nodes && i < nodes->host_count; i++)
        found |= pick(picker, nodes->hosts[i]);
    return found;
}

static bool pick_matching(struct picker *picker, const char *pattern)
{
    bool found = false;
    for (uint32_t i = 0; i < picker->fabric->host_count; i++) {
        const struct fabric_host *host = &picker->fabric->hosts[i];
        if (found && picker->picked[i])
            continue;
        AUTO_FREE char *host_name = mem_strndup(host->name, names_host_name(host).size);
        if (fnmatch(pattern, host->name, 0) == 0 || fnmatch(pattern, host_name, 0) == 0)
            found |= pick(picker, i);
    }
    return found;
}

/* Patterns are limited, since each is matched against every host. */
static bool check_pattern_limits(struct picker *picker, struct span pattern)
{
    if (pattern.size > FABRIC_NAME_MAX)
        return error_input(picker->error, "'%.*s' is longer than the limit of 512 bytes",
                           SPAN_BRIEF(pattern));
    return ++picker->patterns <= FABRIC_HOSTS_MAX ||
           error_input(picker->error, "there are more patterns than the limit of 8,192");
}

static bool report_missing(struct picker *picker, struct span word)
{
    if (++picker->missing > FABRIC_LID_MAX)
        return error_input(picker->error, "more hosts are missing than the limit of 49,151");
    AUTO(buf_free) struct buf text = {0};
    buf_printf(&text, "no host matches '%.*s'", SPAN_BRIEF(word));
    if (picker->options->drop_unreachable) {
        buf_add_text(&text, "; going on without it");
        picker->options->warn(NULL, buf_text(&text));
    } else {
        buf_add_text(&text, "; the nearest names are ");
        names_suggest(&text, picker->fabric, word, false);
        error_input(picker->error, "%s", buf_text(&text));
    }
    return picker->options->drop_unreachable;
}

static bool pick_word(struct picker *picker, struct span word)
{
    if (pick_named(picker, word))
        return true;
    if (!strpbrk(word.data, "*?["))
        return report_missing(picker, word);
    return check_pattern_limits(picker, word) &&
           (pick_matching(picker, word.data) || report_missing(picker, word));
}

static bool pick_item(struct picker *picker, struct span item)
{
    if (!item.size || pick_named(picker, item))
        return true;
    AUTO(buf_free) struct buf words = {0};
    enum hostlist_result result = hostlist_expand(item, &words, &picker->expanded, picker->error);
    bool valid = result == HOSTLIST_DONE;
    for (struct span rest = buf_span(&words), word; valid && words_next(&rest, &word);)
        valid = pick_word(picker, word);
    if (result == HOSTLIST_MALFORMED) { /* the brackets may be a pattern's */
        words.size = 0;
        buf_add(&words, item);
        valid = check_pattern_limits(picker, item) && pick_matching(picker, buf_text(&words));
    }
    return valid;
}

/* A semicolon or a tab separates hosts as a comma does, unless it is part of a name. */
static bool pick_cells(struct picker *picker, struct span item)
{
    AUTO(csv_free) struct csv row = {.separator = span_find(item, '\t') < item.size ? '\t' : ';'};
    bool is_pattern = row.separator == ';' && span_find(item, '*') < item.size;
    if (names_find(picker->names, item) || is_pattern || !csv_split(&row, item))
        return pick_item(picker, item);
    bool valid = true;
    for (size_t i = 0; valid && i < row.count; i++)
        valid = pick_item(picker, row.cells[i]);
    return valid;
}

/* MPI host files have "NAME KEY=VALUE..." or "NAME:SLOTS". */
static struct span without_slots(const struct names *names, struct span line)
{
    struct span rest = line;
    struct span name;
    struct span word;
    if (scan_word(&rest, &name) && scan_word(&rest, &word) && span_find(word, '=') < word.size)
        line = name;
    name = (struct span){line.data, span_find_last(line, ':')};
    rest = span_skip(line, name.size + 1);
    uint32_t slots = 0;
    return scan_number(&rest, UINT32_MAX, &slots) && !rest.size && !names_find(names, line) ? name
                                                                                            : line;
}

static bool pick_line(void *context, struct span line, uint64_t number)
{
    struct picker *picker = context;
    if (pick_named(picker, line))
        return true;
    line.size = span_search(line, " # ");
    line = without_slots(picker->names, line);
    bool valid = true;
    for (struct span item; valid && hostlist_split(&line, &item);)
        valid = pick_cells(picker, item);
    return valid;
}

bool ranks_pick(struct fabric *fabric, const char *choice, const struct ranks_options *options,
                struct error *error)
{
    AUTO_FREE uint32_t *order = mem_array(uint32_t, fabric->host_count);
    AUTO_FREE bool *picked = mem_array(bool, fabric->host_count);
    AUTO(names_free) struct names names = names_create(fabric);
    struct picker picker = {fabric, options, order, 0, picked, &names, .error = error};
    bool is_file = strcmp(choice, "-") == 0 || access(choice, F_OK) == 0 || errno == EACCES;
    bool valid = is_file ? list_file_read(choice, &names, pick_line, &picker, options->warn, error)
                         : pick_line(&picker, span_of(choice), 0);
    if (!valid)
        return is_file ? false
                       : error_context(error, "--hosts: there is no such file, and as a list");
    if (!picker.count)
        return error_input(error, "--hosts: '%s' picks no host", choice);
    fabric_set_ranks(fabric, order, picker.count);
    return true;
}

uint32_t ranks_find_cut_off(const struct fabric *fabric, bool *cut_off)
{
    AUTO(adjacency_free) struct adjacency live = adjacency_create(fabric, ADJACENCY_LIVE);
    AUTO_FREE uint32_t *order = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE uint32_t *hops = mem_array(uint32_t, fabric->switch_count);
    /* The connected component of each switch, known by its first rank. */
    AUTO_FREE uint32_t *part = mem_array(uint32_t, fabric->switch_count);
    AUTO_FREE uint32_t *sizes = mem_array(uint32_t, fabric->rank_count);
    memset(hops, 0xff, fabric->switch_count * sizeof *hops);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++) {
        uint32_t switch_index = order[0] = fabric->hosts[rank].switch_index;
        uint32_t count =
            hops[switch_index] == FABRIC_NONE ? adjacency_bfs(&live, order, 1, hops) : 0;
        for (uint32_t i = 0; i < count; i++)
            part[order[i]] = rank;
        sizes[part[switch_index]] += fabric->switches[switch_index].up;
    }
    uint32_t largest = 0;
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        largest = sizes[rank] > sizes[largest] ? rank : largest;
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        cut_off[rank] = part[fabric->hosts[rank].switch_index] != largest || !sizes[largest];
    return fabric->rank_count - sizes[largest];
}

/* Appends the names of the hosts for which `chosen` holds, up to what fits a message. */
static void describe_hosts(struct buf *out, const struct fabric *fabric, const bool *chosen)
{
    enum { ROOM = 700 };
    size_t start = out->size;
    uint32_t unnamed = 0;
    for (uint32_t i = 0; i < fabric->rank_count; i++) {
        if (chosen[i] && out->size - start < ROOM)
            buf_printf(out, "%s%s", out->size > start ? ", " : "", fabric->hosts[i].name);
        else
            unnamed += chosen[i];
    }
    if (unnamed)
        buf_printf(out, " and %u more", unnamed);
}

bool ranks_require_connected(struct fabric *fabric, const struct ranks_options *options,
                             struct error *error)
{
    AUTO_FREE bool *cut_off = mem_array(bool, fabric->rank_count);
    uint32_t count = ranks_find_cut_off(fabric, cut_off);
    AUTO(buf_free) struct buf text = {0};
    buf_printf(&text, "%u %s cut off: ", count, count == 1 ? "host is" : "hosts are");
    describe_hosts(&text, fabric, cut_off);
    if (count == fabric->rank_count)
        return error_no(error, "no host is left to take part");
    if (!count)
        return true;
    if (!options->drop_unreachable)
        return error_no(error, "the fabric is split, and %s; --drop-unreachable plans for the rest",
                        buf_text(&text));
    buf_add_text(&text, "; going on with the rest");
    options->warn(NULL, buf_text(&text));
    fabric_drop_ranks(fabric, cut_off);
    return true;
}
