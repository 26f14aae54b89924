#include "fabric/read/read.h"

#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "fabric/read/ib_builder.h"
#include "io/json_scan.h"
#include "io/table.h"

/* Ten times the dump of a full subnet. */
enum { FILE_SIZE_MAX = 256 << 20 };

static bool starts_object(struct span line)
{
    return line.data[0] == '{';
}

static void read_json(struct source *source, struct fabric *fabric)
{
    if (span_starts_with(source->text, "{\"format\":\"a2a-plan/")) {
        source_fail(source, "this is a plan; its fabric is what 'head -n1 | jq .topology' prints");
        return;
    }
    AUTO(json_scan_free) struct json_scan scan = {.source = source};
    json_auto_t *document = json_scan_tree(&scan, source->size_limit);
    if (!json_scan_is_at_end(&scan))
        json_scan_expected(&scan, "the end of the file");
    source->line = 0;
    if (!source->failed && !fabric_json_load(fabric, document, source->error))
        source_error_at(source);
}

static const struct fabric_format json_format = {starts_object, read_json};

static const struct fabric_format *const formats[] = {&json_format, &topology_conf_format,
                                                      &iblinkinfo_format, &ibnetdiscover_format,
                                                      &ibnetdiscover_ports_format};

/* Returns the format, and leaves the source before its first line. Returns NULL if there is none.
 */
static const struct fabric_format *find_format(struct source *source)
{
    unsigned skipped = 0;
    for (struct span line; skipped <= TABLE_PREAMBLE_MAX && ib_builder_next_line(source, &line);
         skipped++) {
        for (size_t i = 0; i < ARRAY_LENGTH(formats); i++) {
            if (formats[i]->recognises(line)) {
                source_put_back(source);
                return formats[i];
            }
        }
    }
    source->line = 0;
    if (skipped)
        source_fail(source,
                    "this is no fabric; expected the output of ibnetdiscover or iblinkinfo, an "
                    "ibsim net file, Slurm's topology.conf, or a2a-topology/1");
    else
        source_fail(source, "it is empty; did the command that made it fail?");
    return NULL;
}

struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error)
{
    struct source source = {.refuses_nul = true, .warn = warn};
    struct fabric *fabric = mem_new(struct fabric);
    if (source_open(&source, path, error))
        source.size_limit = lines_set_limit(source.lines, FILE_SIZE_MAX);
    const struct fabric_format *format = find_format(&source);
    if (format)
        format->read(&source, fabric);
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
