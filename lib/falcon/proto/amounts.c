#include "falcon/proto/amounts.h"

#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "base/number.h"
#include "falcon/proto/placement.h"

enum { ID_BITS = 24 };

bool amounts_set_cpus(void *target, const char *value, struct error *error)
{
    return options_set_u16_positive(&((struct amounts *)target)->cpus, value, error);
}

bool amounts_set_memory(void *target, const char *value, struct error *error)
{
    uint64_t *bytes = &((struct amounts *)target)->memory_bytes;
    if (!number_parse_memory(value, bytes, error) || !*bytes || *bytes > AMOUNTS_MEMORY_MAX)
        return error_input(
            error, "'%s' is not a size above 0 and up to 100TiB, such as 500MB or 4G", value);
    return true;
}

bool amounts_set_gpus(void *target, const char *value, struct error *error)
{
    uint64_t count = 0;
    bool valid = number_parse(value, 0, AMOUNTS_GPUS_MAX, &count, error);
    ((struct amounts *)target)->gpus = (uint16_t)count;
    return valid;
}

bool amounts_set_time(void *target, const char *value, struct error *error)
{
    int64_t *ns = &((struct amounts *)target)->time_ns;
    return options_set_timeout(ns, value, error) &&
           (*ns <= AMOUNTS_TIME_MAX_S * SECOND || error_input(error, "the limit is 30 days"));
}

bool amounts_add_named(void *target, const char *value, struct error *error)
{
    const char *equals = strchr(value, '=');
    uint64_t amount = 0;
    if (!equals)
        return error_input(error, "expected NAME=N, such as licence=1");
    return number_parse(equals + 1, 0, AMOUNTS_NAMED_MAX, &amount, error) &&
           amounts_set_named(target, (struct span){value, (size_t)(equals - value)}, amount, error);
}

static bool check_name(struct span name, struct error *error)
{
    static const char *const built_in[] = {"cpu", "cpus", "gpu", "gpus", "mem", "memory"};
    bool is_valid = name.size && name.size <= AMOUNTS_NAME_MAX;
    for (size_t i = 0; is_valid && i < name.size; i++)
        is_valid =
            name.data[i] && (isalnum((unsigned char)name.data[i]) || strchr("_-./:", name.data[i]));
    if (!is_valid)
        return error_input(error, "a resource's name is 1 to %d letters, digits, or any of _-./:",
                           AMOUNTS_NAME_MAX);
    for (size_t i = 0; i < ARRAY_LENGTH(built_in); i++)
        if (span_is(name, built_in[i]))
            return error_input(error, "'%s' is not a named resource; give it as %s", built_in[i],
                               built_in[i | 1]);
    return true;
}

/* Returns where the id is, or belongs. */
static size_t place_of(const struct amounts *amounts, uint32_t id)
{
    size_t place = 0;
    while (place < amounts->named_count && amounts->named[place].id < id)
        place++;
    return place;
}

static bool is_at(const struct amounts *amounts, size_t place, uint32_t id)
{
    return place < amounts->named_count && amounts->named[place].id == id;
}

bool amounts_set_named(struct amounts *amounts, struct span name, uint64_t amount,
                       struct error *error)
{
    if (!check_name(name, error))
        return false;
    if (amount > AMOUNTS_NAMED_MAX)
        return error_input(error, "an amount is at most %d", AMOUNTS_NAMED_MAX);
    struct amounts_named given = {(uint32_t)(placement_hash(name) >> (64 - ID_BITS)),
                                  (uint32_t)amount, ""};
    memcpy(given.name, name.data, name.size);
    size_t place = place_of(amounts, given.id);
    struct amounts_named *entry = amounts->named + place;
    if (is_at(amounts, place, given.id)) {
        if (!span_is(name, entry->name))
            return error_input(error, "%s has the same hash as %s; rename one of them", given.name,
                               entry->name);
        memmove(entry, entry + 1, (--amounts->named_count - place) * sizeof *entry);
    }
    if (!amount)
        return true;
    if (amounts->named_count == AMOUNTS_NAMES_MAX)
        return error_input(error, "at most %d resources can be named", AMOUNTS_NAMES_MAX);
    memmove(entry + 1, entry, (amounts->named_count++ - place) * sizeof *entry);
    *entry = given;
    return true;
}

uint32_t amounts_of_name(const struct amounts *amounts, uint32_t id)
{
    size_t place = place_of(amounts, id);
    return is_at(amounts, place, id) ? amounts->named[place].amount : 0;
}

bool amounts_are_empty(const struct amounts *needs)
{
    return !needs->cpus && !needs->memory_bytes && !needs->gpus && !needs->time_ns &&
           !needs->named_count;
}

bool amounts_are_equal(const struct amounts *a, const struct amounts *b)
{
    bool equal = a->cpus == b->cpus && a->memory_bytes == b->memory_bytes && a->gpus == b->gpus &&
                 a->time_ns == b->time_ns && a->named_count == b->named_count;
    for (size_t i = 0; equal && i < a->named_count; i++)
        equal = a->named[i].id == b->named[i].id && a->named[i].amount == b->named[i].amount;
    return equal;
}

bool amounts_fit(const struct amounts *needs, const struct amounts *room)
{
    if (!needs)
        return room->cpus > 0;
    bool fits = amounts_cpus_taken(needs) <= room->cpus &&
                needs->memory_bytes <= room->memory_bytes && needs->gpus <= room->gpus &&
                needs->time_ns <= room->time_ns;
    for (size_t i = 0; fits && i < needs->named_count; i++)
        fits = needs->named[i].amount <= amounts_of_name(room, needs->named[i].id);
    return fits;
}

void amounts_subtract(struct amounts *room, const struct amounts *needs)
{
    room->cpus = (uint16_t)MAX(room->cpus - amounts_cpus_taken(needs), 0);
    room->memory_bytes -= MIN(room->memory_bytes, needs->memory_bytes);
    room->gpus -= MIN(room->gpus, needs->gpus);
    for (size_t i = 0; i < room->named_count; i++)
        room->named[i].amount -=
            MIN(room->named[i].amount, amounts_of_name(needs, room->named[i].id));
}

void amounts_add(struct amounts *room, const struct amounts *needs)
{
    room->cpus += amounts_cpus_taken(needs);
    room->memory_bytes += needs->memory_bytes;
    room->gpus += needs->gpus;
    for (size_t i = 0; i < room->named_count; i++)
        room->named[i].amount += amounts_of_name(needs, room->named[i].id);
}

void amounts_describe_memory(uint64_t bytes, struct buf *out)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 1024 && unit + 1 < ARRAY_LENGTH(units); unit++)
        value /= 1024;
    buf_printf(out, value < 999 ? "%.3g %s" : "%.0f %s", value, units[unit]);
}

/* Separates an item from the one before. `left` counts the items that are still to come. */
static void end_item(struct buf *out, size_t *left)
{
    --*left;
    buf_add_text(out, *left > 1 ? ", " : *left ? " and " : "");
}

void amounts_describe(const struct amounts *amounts, struct buf *out)
{
    bool has_time = amounts->time_ns && amounts->time_ns != NEVER;
    size_t left = amounts->named_count;
    left += (size_t)has_time + !!amounts->cpus + !!amounts->memory_bytes + !!amounts->gpus;
    if (amounts->cpus) {
        buf_printf(out, "%u cpu%s", amounts->cpus, amounts->cpus == 1 ? "" : "s");
        end_item(out, &left);
    }
    if (amounts->memory_bytes) {
        amounts_describe_memory(amounts->memory_bytes, out);
        buf_add_text(out, " of memory");
        end_item(out, &left);
    }
    if (amounts->gpus) {
        buf_printf(out, "%u GPU%s", amounts->gpus, amounts->gpus == 1 ? "" : "s");
        end_item(out, &left);
    }
    for (size_t i = 0; i < amounts->named_count; i++) {
        buf_printf(out, "%s=%" PRIu32, amounts->named[i].name, amounts->named[i].amount);
        end_item(out, &left);
    }
    if (has_time) {
        double seconds = clock_seconds(amounts->time_ns);
        buf_printf(out, seconds < 100 ? "%.3g s of time" : "%.0f s of time", seconds);
    }
}

static void put_number(struct buf *out, size_t width, uint64_t value)
{
    bytes_put(buf_reserve(out, width), width, value);
    out->size += width;
}

void amounts_encode(const struct amounts *amounts, struct buf *out)
{
    put_number(out, 8, amounts->memory_bytes);
    put_number(out, 8, (uint64_t)amounts->time_ns);
    put_number(out, 2, amounts->cpus);
    put_number(out, 1, amounts->gpus);
    put_number(out, 1, amounts->named_count);
    for (size_t i = 0; i < amounts->named_count; i++) {
        put_number(out, 3, amounts->named[i].id);
        put_number(out, 3, amounts->named[i].amount);
        put_number(out, 1, strlen(amounts->named[i].name));
        buf_add_text(out, amounts->named[i].name);
    }
}

static bool decode_named(struct span *rest, struct amounts_named *named)
{
    enum { FIXED_SIZE = 7 };
    if (rest->size < FIXED_SIZE)
        return false;
    struct span name = {rest->data + FIXED_SIZE, bytes_get(rest->data + 6, 1)};
    struct error ignored;
    if (rest->size < FIXED_SIZE + name.size || (name.size && !check_name(name, &ignored)))
        return false;
    named->id = (uint32_t)bytes_get(rest->data, 3);
    named->amount = (uint32_t)bytes_get(rest->data + 3, 3);
    memcpy(named->name, name.data, name.size);
    *rest = span_skip(*rest, FIXED_SIZE + name.size);
    return true;
}

bool amounts_decode(struct span *rest, struct amounts *amounts)
{
    enum { FIXED_SIZE = 20 };
    if (rest->size < FIXED_SIZE)
        return false;
    *amounts = (struct amounts){.memory_bytes = bytes_get(rest->data, 8),
                                .time_ns = (int64_t)bytes_get(rest->data + 8, 8),
                                .cpus = (uint16_t)bytes_get(rest->data + 16, 2),
                                .gpus = (uint16_t)bytes_get(rest->data + 18, 1),
                                .named_count = (uint8_t)bytes_get(rest->data + 19, 1)};
    *rest = span_skip(*rest, FIXED_SIZE);
    bool is_valid = amounts->memory_bytes <= AMOUNTS_MEMORY_MAX && amounts->time_ns >= 0 &&
                    amounts->named_count <= AMOUNTS_NAMES_MAX;
    for (size_t i = 0; is_valid && i < amounts->named_count; i++)
        is_valid = decode_named(rest, &amounts->named[i]);
    return is_valid;
}
