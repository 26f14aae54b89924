#include "fabric/read/read.h"

#include "base/mem.h"
#include "base/scan.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "io/json_scan.h"

enum {
    FILE_SIZE_MAX = 256 << 20, /* ten times the dump of a full subnet */
    PREAMBLE_MAX = 100000,     /* lines; a tool that runs with --debug prints many */
};

static bool starts_object(struct span line)
{
    return span_starts_with(line, "{");
}

/* Only the rest of a terminal session may follow the document. */
static void read_after_json(struct transcript *transcript, struct json_scan *scan)
{
    struct source *source = transcript->source;
    if (source->failed || json_scan_is_at_end(scan))
        return;
    if (scan->at != scan_trim(source->text).data) {
        json_scan_expected(scan, "the end of the file");
        return;
    }
    source_put_back(source);
    for (struct span line; transcript_next_line(transcript, &line);)
        if (starts_object(line) || !transcript_skip_shell(transcript))
            source_fail(source, "expected the end of the file, not '%.*s'", SPAN_BRIEF(line));
}

static void read_json(struct transcript *transcript, struct fabric *fabric)
{
    struct source *source = transcript->source;
    struct span first;
    if (transcript_next_line(transcript, &first) &&
        span_starts_with(first, "{\"format\":\"a2a-plan/")) {
        source_fail(source, "this is a plan; its fabric is what 'head -n1 | jq .topology' prints");
        return;
    }
    source_put_back(source);
    AUTO(json_scan_free) struct json_scan scan = {.source = source};
    json_auto_t *document = json_scan_tree(&scan, source->size_limit);
    read_after_json(transcript, &scan);
    source->line = 0;
    if (!source->failed && !fabric_json_load(fabric, document, source->error))
        source_error_at(source);
}

static const struct fabric_format json_format = {starts_object, read_json};

static const struct fabric_format *format_of(struct span line)
{
    static const struct fabric_format *const formats[] = {
        &json_format,       &cabling_plan_format,  &topology_conf_format,
        &iblinkinfo_format, &ibnetdiscover_format, &ibnetdiscover_ports_format};
    for (size_t i = 0; line.size && i < ARRAY_LENGTH(formats); i++)
        if (formats[i]->recognises(line))
            return formats[i];
    return NULL;
}

/* Returns the format that starts at this line, and begins the dump there. */
static const struct fabric_format *try_start(struct transcript *transcript, struct span line)
{
    struct span label = transcript_label_of(line);
    const struct fabric_format *format =
        label.size && !format_of(label) ? format_of(scan_trim(span_skip(line, label.size))) : NULL;
    if (!format || format == &json_format) {
        label.size = 0;
        format = format_of(line);
    }
    bool is_comment = span_starts_with(line, "//") || span_starts_with(line, "*") ||
                      (span_starts_with(line, "/*") && format != &cabling_plan_format);
    if (!format || is_comment)
        return NULL;
    transcript_begin(transcript, label);
    return format;
}

/* Returns what to say of a file that has this line, if it is of a known kind that is not read. */
static const char *name_other_kind(struct span line)
{
    if (span_search(line, " : 0x") < line.size || span_search(line, "\t: 0x") < line.size)
        return span_search(line, " ports ") == line.size
                   ? NULL
                   : "this lists nodes without their cables; run ibnetdiscover without -l, -H, -S "
                     "or -R";
    if (scan_text(&line, "-") && scan_text(&line, "topology:"))
        return "this is Slurm's topology.yaml, which is not read; give the output of 'scontrol "
               "show topology', with the name of a topology if it is not the default";
    return NULL;
}

/* Returns the format, and leaves the transcript before its first line. Returns NULL if there is
 * none. */
static const struct fabric_format *find_format(struct transcript *transcript)
{
    const char *other_kind = NULL;
    unsigned skipped = 0;
    for (struct span line; skipped <= PREAMBLE_MAX && transcript_next_line(transcript, &line);
         skipped++) {
        if (!span_starts_with(line, "> ") && transcript_take_notice(transcript))
            continue;
        const struct fabric_format *format = try_start(transcript, line);
        if (format)
            return format;
        other_kind = other_kind ?: name_other_kind(line);
    }
    transcript->source->line = 0;
    if (!skipped)
        other_kind = "it is empty; did the command that made it fail?";
    source_fail(transcript->source, "%s",
                other_kind
                    ?: "this is no fabric; expected the output of ibnetdiscover, iblinkinfo or "
                       "'scontrol show topology', an ibsim net file, Slurm's topology.conf, a "
                       "cabling plan in DOT, or a2a-topology/1");
    return NULL;
}

struct fabric *fabric_read_with_includes(const char *path, struct buf *included, error_warner *warn,
                                         struct error *error)
{
    struct source source = {.refuses_nul = true, .warn = warn};
    struct fabric *fabric = mem_new(struct fabric);
    if (source_open(&source, path, error))
        source.size_limit = lines_set_limit(source.lines, FILE_SIZE_MAX);
    AUTO(transcript_free) struct transcript transcript = {.source = &source, .included = included};
    const struct fabric_format *format = find_format(&transcript);
    if (format)
        format->read(&transcript, fabric);
    source.line = 0;
    bool valid = !source.failed && (levels_assign(fabric, error) || source_error_at(&source));
    source_close(&source);
    if (valid) {
        fabric_drop_ranks(fabric, NULL);
        return fabric;
    }
    fabric_destroy(fabric);
    return NULL;
}

struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error)
{
    AUTO(buf_free) struct buf included = {0};
    return fabric_read_with_includes(path, &included, warn, error);
}
