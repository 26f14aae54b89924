#include "falcon/proto/features.h"

#include <inttypes.h>

#include "base/mem.h"

/* Functions and the tasks of workers both travel as calls. */
static const struct feature {
    const char *name;
    unsigned bit;
    bool is_for_worker;
} features[] = {
    {"priorities", WIRE_LACKS_PRIORITIES, false}, {"tags", WIRE_LACKS_TAGS, false},
    {"functions", WIRE_LACKS_CALLS, false},       {"workers", WIRE_LACKS_CALLS, true},
    {"resources", WIRE_LACKS_NEEDS, false},
};

json_t *features_describe(unsigned lacks)
{
    json_t *names = json_array();
    for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
        if (!(lacks & features[i].bit))
            json_array_append_new(names, json_string(features[i].name));
    return names;
}

bool features_refuse(uint64_t seq, unsigned missing, bool has_worker, struct address at,
                     struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    if (seq)
        buf_printf(&text, "task %" PRIu64, seq);
    else
        buf_add_text(&text, "the job");
    const char *joint = " uses ";
    for (const struct feature *each = features; missing; each++) {
        if (!(missing & each->bit) ||
            (each->bit == WIRE_LACKS_CALLS && each->is_for_worker != has_worker))
            continue;
        missing &= ~each->bit;
        buf_printf(&text, "%s%s", joint, each->name);
        joint = missing & (missing - 1) ? ", " : " and ";
    }
    return error_system(error,
                        "%s, which the switch at %s lacks; use a switch with falcon-swctl's "
                        "built-in program, or see falcon-tofino(7)",
                        buf_text(&text), address_format(at).text);
}
