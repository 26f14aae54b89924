#include "falcon/proto/fit.h"

#include <sys/param.h>

#include "base/bytes.h"
#include "base/mem.h"
#include "falcon/proto/placement.h"

/* The fields of the two words. A guard bit lies above each. */
enum { CPUS_BITS = 16, TIME_BITS = 22, MEMORY_BITS = 23, COUNT_BITS = 7, NAMED_FIELDS = 7 };
enum { EXACT_BELOW = 64 };
enum { TIME_SHIFT = CPUS_BITS + 1, MEMORY_SHIFT = TIME_SHIFT + TIME_BITS + 1, MIB_LOG2 = 20 };
#define SIZES_GUARDS UINT64_C(0x8000008000010000)
#define COUNTS_GUARDS UINT64_C(0x8080808080808080)

/* Offsets in the place of a call. Where a call has its function, there are zeros. */
enum {
    AT_FUNCTION = 0,
    AT_SIZES = 8,
    AT_COUNTS = 16,
    AT_MEMORY = 24,
    AT_TIME = 30,
    AT_CPUS = 34,
    AT_GPUS = 36,
    AT_NAMED_COUNT = 37,
    AT_NAMED = 38,
    NAMED_SIZE = 6,
};

_Static_assert(AT_NAMED + AMOUNTS_NAMES_MAX * NAMED_SIZE <= WIRE_CALL_SIZE, "needs fit their room");

static uint64_t saturate(uint64_t value, unsigned bits)
{
    return MIN(value, (UINT64_C(1) << bits) - 1);
}

/* Above the amounts that are exact, each doubling has four steps. */
static uint64_t compress(uint32_t amount)
{
    if (amount < EXACT_BELOW)
        return amount;
    unsigned log2 = 31 - (unsigned)__builtin_clz(amount);
    return saturate(EXACT_BELOW + 4 * (log2 - 6) + (amount >> (log2 - 2) & 3), COUNT_BITS);
}

/* As in a count-min sketch, each name has two fields, which hold the largest of their amounts. To
 * understate, they hold the least, and one that is not exact is a step lower. */
static uint64_t pack_counts(const struct amounts *amounts, bool understates)
{
    uint64_t counts = saturate(amounts->gpus, COUNT_BITS);
    unsigned used = 0;
    for (size_t i = 0; i < amounts->named_count; i++) {
        uint32_t id = amounts->named[i].id;
        const uint32_t fields[] = {
            id % NAMED_FIELDS, (id + 1 + id / NAMED_FIELDS % (NAMED_FIELDS - 1)) % NAMED_FIELDS};
        uint64_t code = compress(amounts->named[i].amount);
        code -= understates && code >= EXACT_BELOW;
        for (size_t j = 0; j < 2; j++) {
            unsigned shift = (1 + fields[j]) * (COUNT_BITS + 1);
            uint64_t old = counts >> shift & UINT8_MAX;
            if (!(used >> fields[j] & 1) || understates == (code < old))
                counts += (code - old) << shift;
            used |= 1U << fields[j];
        }
    }
    return counts;
}

static uint64_t pack_sizes(const struct amounts *amounts, bool understates)
{
    uint64_t seconds = saturate((uint64_t)(amounts->time_ns / SECOND), TIME_BITS);
    uint64_t mib = saturate(amounts->memory_bytes >> MIB_LOG2, MEMORY_BITS);
    return amounts->cpus | (seconds - (understates && seconds)) << TIME_SHIFT |
           (mib - (understates && mib)) << MEMORY_SHIFT;
}

struct wire_amounts fit_pack_room(const struct amounts *room)
{
    return (struct wire_amounts){pack_sizes(room, false), pack_counts(room, false)};
}

struct wire_amounts fit_pack_understated(const struct amounts *room)
{
    return (struct wire_amounts){pack_sizes(room, true), pack_counts(room, true)};
}

/* No tag that a user gives has a space. */
uint64_t fit_tags(const struct amounts *amounts)
{
    AUTO(buf_free) struct buf names = {0};
    for (size_t i = 0; amounts && i < amounts->named_count; i++)
        buf_printf(&names, " %s%c", amounts->named[i].name, 0);
    return placement_tags(buf_span(&names));
}

void fit_write_needs(const struct amounts *needs, struct wire_detail *detail)
{
    char *at = memset(detail->call, 0, sizeof detail->call);
    struct amounts taken = *needs;
    int64_t time_ms = (needs->time_ns + MILLISECOND - 1) / MILLISECOND;
    taken.cpus = amounts_cpus_taken(needs);
    taken.time_ns = time_ms * MILLISECOND;
    struct wire_amounts packed = fit_pack_room(&taken);
    bytes_put(at + AT_SIZES, 8, packed.sizes);
    bytes_put(at + AT_COUNTS, 8, packed.counts);
    bytes_put(at + AT_MEMORY, 6, needs->memory_bytes);
    bytes_put(at + AT_TIME, 4, (uint64_t)time_ms);
    bytes_put(at + AT_CPUS, 2, needs->cpus);
    bytes_put(at + AT_GPUS, 1, needs->gpus);
    bytes_put(at + AT_NAMED_COUNT, 1, needs->named_count);
    for (size_t i = 0; i < needs->named_count; i++) {
        bytes_put(at + AT_NAMED + i * NAMED_SIZE, 3, needs->named[i].id);
        bytes_put(at + AT_NAMED + i * NAMED_SIZE + 3, 3, needs->named[i].amount);
    }
}

bool fit_is_sized(const struct wire_detail *detail)
{
    return !bytes_get(detail->call + AT_FUNCTION, 8) && bytes_get(detail->call + AT_SIZES, 8);
}

/* A name that is out of order is dropped. Its submitter then refuses the claim, by the digest. */
void fit_read_needs(const struct wire_detail *detail, struct amounts *needs)
{
    const char *at = detail->call;
    *needs = (struct amounts){.memory_bytes = bytes_get(at + AT_MEMORY, 6),
                              .time_ns = (int64_t)bytes_get(at + AT_TIME, 4) * MILLISECOND,
                              .cpus = (uint16_t)bytes_get(at + AT_CPUS, 2),
                              .gpus = (uint16_t)bytes_get(at + AT_GPUS, 1)};
    size_t count = MIN(bytes_get(at + AT_NAMED_COUNT, 1), AMOUNTS_NAMES_MAX);
    for (at += AT_NAMED; count--; at += NAMED_SIZE) {
        struct amounts_named named = {(uint32_t)bytes_get(at, 3), (uint32_t)bytes_get(at + 3, 3),
                                      ""};
        if (!needs->named_count || named.id > needs->named[needs->named_count - 1].id)
            needs->named[needs->named_count++] = named;
    }
}

static bool has_fields(uint64_t room, uint64_t needs, uint64_t guards)
{
    return (((room | guards) - needs) & guards) == guards;
}

bool fit_matches(const struct wire_detail *detail, struct wire_amounts room)
{
    return has_fields(room.sizes, bytes_get(detail->call + AT_SIZES, 8), SIZES_GUARDS) &&
           has_fields(room.counts, bytes_get(detail->call + AT_COUNTS, 8), COUNTS_GUARDS);
}

uint64_t fit_digest(const struct amounts *needs)
{
    if (!needs)
        return 0;
    struct wire_detail detail;
    fit_write_needs(needs, &detail);
    return placement_hash((struct span){detail.call, sizeof detail.call}) | 1;
}
