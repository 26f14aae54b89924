/* Slurm's topology.conf, and the output of scontrol show topology. Neither has cable counts, so
 * each pair of switches gets one cable:
 *
 *     SwitchName=s0 Nodes=n[01-04,9]
 *     SwitchName=top Switches=s[0-3]
 *
 * A block is read as a leaf, and all blocks are put under one switch. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/strmap.h"
#include "base/words.h"
#include "fabric/hostlist.h"
#include "fabric/read/read.h"
#include "fabric/read/slurm_syntax.h"
#include "io/escape.h"

enum { INCLUDE_DEPTH_MAX = 16, INCLUDES_MAX = 4096 };

/* A switch's line. The lists have the form of base/words.h. */
struct entry {
    uint32_t file; /* its number in `files` */
    uint64_t line;
    struct buf nodes;
    struct buf switches;
    bool is_above_nodes; /* scontrol lists for such a switch all the nodes below it */
};

struct slurm {
    struct source *source; /* the file that is being read */
    struct fabric *fabric;
    struct entry *entries; /* one for each switch */
    uint32_t count;
    uint32_t blocks; /* how many of them are blocks */
    struct intern files;
    struct buf *included;
    struct span folder; /* of the first file, with its slash */
    uint32_t depth, includes;
    struct strmap switches;
    struct strmap hosts;
    struct strmap cables;
    size_t expanded;
};

static bool add_switch(struct slurm *slurm, struct span name)
{
    struct source *source = slurm->source;
    if (!fabric_check_name(name, source->error))
        return false;
    char *clean = escape_to_name(name);
    uint32_t index = *strmap_add(&slurm->switches, span_of(clean), slurm->count);
    uint32_t file = intern_add(&slurm->files, span_of(source->name));
    fabric_add_switch(slurm->fabric, clean);
    if (index < slurm->count) {
        const struct entry *twin = &slurm->entries[index];
        return error_input(source->error, "switch '%s' was already defined on line %" PRIu64 "%s%s",
                           clean, twin->line, twin->file == file ? "" : " of ",
                           twin->file == file ? "" : intern_text(&slurm->files, twin->file).data);
    }
    *mem_append(slurm->entries, slurm->count) = (struct entry){.file = file, .line = source->line};
    return fabric_check_counts(slurm->fabric, source->error);
}

/* Slurm parts names by blanks as well as by commas, and keeps the last of two lists. */
static bool expand(struct slurm *slurm, struct span key, struct span list, struct buf *words)
{
    if (span_is(list, "ALL"))
        return error_input(slurm->source->error,
                           "ALL stands for the nodes of slurm.conf; put their "
                           "list in its place");
    if (words->size)
        source_warn(slurm->source, "%.*s is given twice; as in Slurm, the last counts",
                    SPAN_BRIEF(key));
    words->size = 0;
    AUTO_FREE char *text = mem_strndup(list.data, list.size);
    bool inside = false;
    for (char *at = text; *at; at++) {
        inside = *at == '[' || (inside && *at != ']');
        if (!inside && isblank((uint8_t)*at))
            *at = ',';
    }
    return span_is(list, "(null)") || hostlist_expand(span_of(text), words, &slurm->expanded,
                                                      slurm->source->error) == HOSTLIST_DONE;
}

static bool read_property(struct slurm *slurm, struct span key, struct span value)
{
    struct entry *entry = &slurm->entries[slurm->count - 1];
    if (slurm_key_is(key, "Nodes"))
        return expand(slurm, key, value, &entry->nodes);
    if (slurm_key_is(key, "Switches"))
        return expand(slurm, key, value, &entry->switches);
    if (slurm_key_is(key, "Level"))
        entry->is_above_nodes = !span_is(value, "0");
    else if (slurm_key_is(key, "SwitchName") || slurm_key_is(key, "BlockName"))
        return error_input(slurm->source->error, "a line may name only one switch or block");
    else if (!slurm_key_is(key, "LinkSpeed") && !slurm_key_is(key, "BlockIndex") &&
             !slurm_key_is(key, "BlockSize"))
        return error_input(slurm->source->error,
                           "unknown key '%.*s'; expected Nodes, Switches or LinkSpeed",
                           SPAN_BRIEF(key));
    return true;
}

static bool read_statement(struct slurm *slurm, struct span rest)
{
    struct error *error = slurm->source->error;
    struct span key;
    struct span value;
    if (!slurm_syntax_scan_pair(&rest, &key, &value, error))
        return false;
    if (slurm_key_is(key, "BlockSizes") || slurm_key_is(key, "AggregatedBlock"))
        return true;
    if (slurm_key_is(key, "RingName") || slurm_key_is(key, "TorusName"))
        return error_input(error,
                           "a ring or a torus has no switches; use a tree or block topology");
    if ((!slurm_key_is(key, "SwitchName") && !slurm_key_is(key, "BlockName")) || !value.size)
        return error_input(error, "each line must start with SwitchName=NAME or BlockName=NAME");
    slurm->blocks += slurm_key_is(key, "BlockName");
    bool valid = add_switch(slurm, value);
    if (valid && slurm->blocks && slurm->blocks < slurm->count)
        return error_input(error, "a topology has either switches or blocks, not both");
    while (valid && scan_trim(rest).size)
        valid =
            slurm_syntax_scan_pair(&rest, &key, &value, error) && read_property(slurm, key, value);
    return valid;
}

static void read_statements(struct slurm *slurm, struct transcript *transcript);

static bool check_include(const struct slurm *slurm, struct span name, const char *path)
{
    struct error *error = slurm->source->error;
    struct stat status;
    if (span_find(name, '*') < name.size || span_search(name, "%c") < name.size)
        return error_input(error, "Slurm expands neither * nor %%c here; name the file itself");
    if (slurm->depth == INCLUDE_DEPTH_MAX)
        return error_input(
            error, "files are nested deeper than the limit of 16; does one include itself?");
    if (slurm->includes == INCLUDES_MAX)
        return error_input(error, "more files are included than the limit of 4,096");
    if (stat(path, &status) != 0)
        return error_input_errno(error, "cannot include '%s'", path);
    return S_ISREG(status.st_mode) ||
           error_input(error, "cannot include '%s': it is no regular file", path);
}

/* As in Slurm, a relative name starts from the folder of the first file. */
static void include(struct slurm *slurm, struct span rest)
{
    struct source *outer = slurm->source;
    struct span name;
    if (!scan_word(&rest, &name) || scan_trim(rest).size) {
        source_fail(outer, "expected the name of one file after Include");
        return;
    }
    struct span folder = name.data[0] == '/' ? span_of("") : slurm->folder;
    AUTO_FREE char *path =
        mem_printf("%.*s%.*s", (int)folder.size, folder.data, (int)name.size, name.data);
    struct source source = {.refuses_nul = true,
                            .size = outer->size,
                            .size_limit = outer->size_limit,
                            .warn = outer->warn,
                            .warn_context = outer->warn_context};
    if (check_include(slurm, name, path) && source_open(&source, path, outer->error)) {
        AUTO(transcript_free) struct transcript transcript = {.source = &source};
        words_add(slurm->included, span_of(path));
        slurm->includes++;
        slurm->depth++;
        read_statements(slurm, &transcript);
        slurm->depth--;
        slurm->source = outer;
        outer->size = source.size;
        outer->failed = source.failed;
    } else {
        source_error_at(outer);
    }
    source_close(&source);
}

static void read_statements(struct slurm *slurm, struct transcript *transcript)
{
    AUTO(buf_free) struct buf statement = {0};
    slurm->source = transcript->source;
    while (slurm_syntax_next_statement(transcript, &statement)) {
        struct span rest = buf_span(&statement);
        struct span word;
        if (!scan_word(&rest, &word))
            continue;
        if (slurm_key_is(word, "Include"))
            include(slurm, rest);
        else if (!read_statement(slurm, buf_span(&statement)))
            source_error_at(slurm->source);
    }
}

static bool add_hosts(struct slurm *slurm, uint32_t switch_index)
{
    struct fabric *fabric = slurm->fabric;
    struct error *error = slurm->source->error;
    struct span rest = buf_span(&slurm->entries[switch_index].nodes);
    uint32_t repeats = 0;
    for (struct span word;
         !slurm->entries[switch_index].is_above_nodes && words_next(&rest, &word);) {
        char *name = escape_to_name(word);
        uint32_t count = fabric->host_count;
        uint32_t index = *strmap_add(&slurm->hosts, span_of(name), count);
        if (index == count) {
            fabric_add_host(fabric, name, switch_index);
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

/* The nodes that scontrol lists above the leaves show whether a leaf's list is complete. */
static bool check_nodes_below(struct slurm *slurm, uint32_t switch_index)
{
    struct span rest = buf_span(&slurm->entries[switch_index].nodes);
    for (struct span word;
         slurm->entries[switch_index].is_above_nodes && words_next(&rest, &word);) {
        AUTO_FREE char *name = escape_to_name(word);
        if (!strmap_get(&slurm->hosts, span_of(name)))
            return error_input(slurm->source->error,
                               "node '%s' is on no switch of level 0; is the output cut off?",
                               name);
    }
    return true;
}

/* Calls `step` for each switch. Its messages name the switch's file and line. */
static void for_each_entry(struct slurm *slurm, bool (*step)(struct slurm *, uint32_t))
{
    struct source *source = slurm->source;
    char *own_name = source->name;
    for (uint32_t i = 0; i < slurm->count && !source->failed; i++) {
        AUTO_FREE char *name = mem_strdup(intern_text(&slurm->files, slurm->entries[i].file).data);
        source->name = name;
        source->line = slurm->entries[i].line;
        if (!step(slurm, i))
            source_error_at(source);
        source->name = own_name;
    }
    source->line = 0;
}

/* Returns `stem`, with as many _ after it as make it the name of no other node. */
static char *new_switch_name(struct slurm *slurm, const char *stem)
{
    AUTO(buf_free) struct buf name = {0};
    buf_add_text(&name, stem);
    while (strmap_get(&slurm->switches, buf_span(&name)) ||
           strmap_get(&slurm->hosts, buf_span(&name)))
        buf_add_byte(&name, '_');
    strmap_add(&slurm->switches, buf_span(&name), FABRIC_NONE);
    return mem_strdup(buf_text(&name));
}

/* Slurm lets a switch have the name of a node. */
static bool rename_namesake(struct slurm *slurm, uint32_t switch_index)
{
    char **name = &slurm->fabric->switches[switch_index].name;
    if (!strmap_get(&slurm->hosts, span_of(*name)))
        return true;
    AUTO_FREE char *old = *name;
    *name = new_switch_name(slurm, old);
    source_warn(slurm->source, "'%s' is a node too, so the switch is called '%s'", old, *name);
    return fabric_check_name(span_of(*name), slurm->source->error);
}

static void join_blocks(struct slurm *slurm)
{
    fabric_add_switch(slurm->fabric, new_switch_name(slurm, "top"));
    for (uint32_t i = 0; i < slurm->blocks; i++)
        fabric_add_link(slurm->fabric, i, slurm->blocks);
}

static void note_assumptions(struct slurm *slurm)
{
    if (slurm->blocks > 1)
        join_blocks(slurm);
    slurm->fabric->cables_assumed = slurm->fabric->link_count > 0;
    if (slurm->fabric->cables_assumed)
        source_warn(slurm->source,
                    "%s; for the real cables, give a dump, or edit \"links\" in what 'a2a-plan "
                    "topo' prints",
                    slurm->blocks ? "Slurm states no switches for blocks, so one cable is assumed "
                                    "from each block to a common switch"
                                  : "Slurm states no cable counts, so one cable is assumed "
                                    "between a switch and each of its children");
}

static void read_conf(struct transcript *transcript, struct fabric *fabric)
{
    struct source *source = transcript->source;
    struct span path = span_of(source->name);
    size_t slash = span_find_last(path, '/');
    struct slurm slurm = {
        .fabric = fabric, .included = transcript->included, .folder = {path.data, slash + 1}};
    if (slash == path.size)
        slurm.folder = span_of("./");
    read_statements(&slurm, transcript);
    for_each_entry(&slurm, add_hosts);
    for_each_entry(&slurm, add_links);
    for_each_entry(&slurm, check_nodes_below);
    for_each_entry(&slurm, rename_namesake);
    if (!source->failed)
        note_assumptions(&slurm);
    for (uint32_t i = 0; i < slurm.count; i++) {
        buf_free(&slurm.entries[i].nodes);
        buf_free(&slurm.entries[i].switches);
    }
    free(slurm.entries);
    intern_free(&slurm.files);
    strmap_free(&slurm.switches);
    strmap_free(&slurm.hosts);
    strmap_free(&slurm.cables);
}

const struct fabric_format topology_conf_format = {slurm_syntax_recognises, read_conf};
