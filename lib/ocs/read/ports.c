#include "ocs/read/ports.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "io/escape.h"
#include "ocs/optics.h"

enum { NAME_LENGTH_MAX = 1000 };

bool ports_check_name(struct source *source, struct span name)
{
    if (name.size > NAME_LENGTH_MAX)
        return source_fail(source, "the name '%.*s...' is longer than the limit of %d bytes",
                           SPAN_BRIEF(name), NAME_LENGTH_MAX);
    for (size_t i = 0; i < name.size; i++)
        if (iscntrl((unsigned char)name.data[i]))
            return source_fail(source, "the name '%.*s' has a control character", SPAN_BRIEF(name));
    return escape_is_utf8(name) ||
           source_fail(source, "the name '%.*s' is not UTF-8; convert the file with iconv",
                       SPAN_BRIEF(name));
}

bool ports_check_count(struct source *source, uint64_t count)
{
    return count <= OPTICS_PORTS_MAX ||
           source_fail(source, "%" PRIu64 " ports are more than the limit of %d", count,
                       OPTICS_PORTS_MAX);
}

static bool add_name(struct ports *ports, struct source *source, struct span name, uint32_t *port)
{
    *port = intern_add(&ports->names, name);
    if (ports->names.count > OPTICS_PORTS_MAX)
        return source_fail(source,
                           "'%.*s' is one port more than the limit of %d; "
                           "--prefix or --map can group addresses",
                           SPAN_BRIEF(name), OPTICS_PORTS_MAX);
    return ports_check_name(source, name);
}

/* 7, 07 and 7.0 are one port. */
static bool add_number(struct ports *ports, struct source *source, struct span text, uint32_t *port)
{
    int64_t number = 0;
    if (!decimal_parse_whole(text, &number) || number < 0 || number >= OPTICS_PORTS_MAX)
        return source_fail(source,
                           "port %.*s is not a whole number from 0 to %d; the limit is %d ports",
                           SPAN_BRIEF(text), OPTICS_PORTS_MAX - 1, OPTICS_PORTS_MAX);
    AUTO(buf_free) struct buf name = {0};
    decimal_write(&name, number, 0);
    ports->numbers += intern_find(&ports->names, buf_span(&name)) == INTERN_ABSENT;
    return add_name(ports, source, buf_span(&name), port);
}

bool ports_add(struct ports *ports, struct source *source, struct span name, uint32_t *port)
{
    double number = 0;
    *port = intern_find(&ports->names, name);
    if (*port != INTERN_ABSENT)
        return true;
    return decimal_parse_real(name, &number) ? add_number(ports, source, name, port)
                                             : add_name(ports, source, name, port);
}

static void place_by_number(const struct ports *ports, struct flows *flows, uint32_t *places)
{
    for (uint32_t i = 0; i < ports->names.count; i++) {
        places[i] = (uint32_t)strtoul(intern_text(&ports->names, i).data, NULL, 10);
        flows->ports = MAX(flows->ports, places[i] + 1);
    }
}

static int compare_labels(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static void place_by_name(const struct ports *ports, struct flows *flows, uint32_t *places)
{
    flows->ports = ports->names.count;
    flows->labels = mem_array(char *, flows->ports);
    for (uint32_t i = 0; i < flows->ports; i++)
        flows->labels[i] = mem_strdup(intern_text(&ports->names, i).data);
    qsort(flows->labels + ports->mapped, flows->ports - ports->mapped, sizeof(char *),
          compare_labels);
    for (uint32_t i = 0; i < flows->ports; i++)
        places[intern_find(&ports->names, span_of(flows->labels[i]))] = i;
}

void ports_renumber(const struct ports *ports, const struct source *source, struct flows *flows)
{
    AUTO_FREE uint32_t *places = mem_array(uint32_t, ports->names.count);
    if (ports->numbers == ports->names.count)
        place_by_number(ports, flows, places);
    else
        place_by_name(ports, flows, places);
    if (flows->labels && ports->numbers)
        source_warn(source, "some ports have names, such as '%s', so numbers are names too",
                    flows->labels[flows->ports - 1]);
    for (uint32_t i = 0; i < flows->count; i++) {
        flows->each[i].src = places[flows->each[i].src];
        flows->each[i].dst = places[flows->each[i].dst];
    }
}
