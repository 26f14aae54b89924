#include "trace/formats/column_map.h"

#include <ctype.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/field.h"

_Static_assert((int)COLUMN_MAP_KEY_COUNT <= (int)TABLE_COLUMNS_MAX, "each key needs a column");

/* Letter case does not count. As in Slurm, a bare K or G is binary. */
static const struct {
    enum column_map_kind kind;
    const char *names;
    long double unit;
} units[] = {
    {COLUMN_MAP_PERIOD, "ns nsec nanos nanoseconds", 1},
    {COLUMN_MAP_PERIOD, "us usec micros microseconds", 1e3L},
    {COLUMN_MAP_PERIOD, "ms msec millis milliseconds", 1e6L},
    {COLUMN_MAP_PERIOD, "s sec secs seconds", 1e9L},
    {COLUMN_MAP_PERIOD, "m min mins minutes", 60e9L},
    {COLUMN_MAP_PERIOD, "h hr hrs hours", 3600e9L},
    {COLUMN_MAP_PERIOD, "d days", 86400e9L},
    {COLUMN_MAP_SIZE, "b bytes", 1},
    {COLUMN_MAP_SIZE, "kb", 1e3L},
    {COLUMN_MAP_SIZE, "mb", 1e6L},
    {COLUMN_MAP_SIZE, "gb", 1e9L},
    {COLUMN_MAP_SIZE, "tb", 1e12L},
    {COLUMN_MAP_SIZE, "k ki kib", 0x1p10L},
    {COLUMN_MAP_SIZE, "m mi mib", 0x1p20L},
    {COLUMN_MAP_SIZE, "g gi gib", 0x1p30L},
    {COLUMN_MAP_SIZE, "t ti tib", 0x1p40L},
    {COLUMN_MAP_COUNT, "m milli millis millicores millicpus", 1e-3L},
    {COLUMN_MAP_COUNT, "% pct percent", 1e-2L},
};

enum column_map_kind column_map_kind_of(size_t key)
{
    switch (key) {
    case ROW_SUBMIT:
    case COLUMN_MAP_ELIGIBLE:
    case COLUMN_MAP_START:
    case COLUMN_MAP_END:
        return COLUMN_MAP_INSTANT;
    case ROW_DURATION:
    case ROW_CPU_TIME:
    case ROW_REQUESTED:
    case ROW_RECORDED_WAIT:
        return COLUMN_MAP_PERIOD;
    case ROW_MEMORY:
    case ROW_MAX_RSS:
    case ROW_INPUT_BYTES:
        return COLUMN_MAP_SIZE;
    case ROW_PRIORITY:
    case ROW_CPUS:
    case ROW_GPUS:
    case ROW_NODES:
        return COLUMN_MAP_COUNT;
    default:
        return COLUMN_MAP_TEXT;
    }
}

static const char *name_of(size_t key)
{
    static const char *const instants[] = {"eligible_s", "start_s", "end_s"};
    return key < ROW_KEY_COUNT ? row_keys[key].data : instants[key - ROW_KEY_COUNT];
}

/* A key's _s may be left out. Returns COLUMN_MAP_KEY_COUNT for no key. */
static size_t find_key(struct span text)
{
    size_t key = 0;
    for (text = scan_trim(text); key < COLUMN_MAP_KEY_COUNT; key++) {
        struct span name = span_of(name_of(key));
        if (csv_is_called(text, name) ||
            (field_take_suffix(&name, "_s") && csv_is_called(text, name)))
            break;
    }
    return key;
}

static bool is_time(enum column_map_kind kind)
{
    return kind == COLUMN_MAP_INSTANT || kind == COLUMN_MAP_PERIOD;
}

bool column_map_parse_unit(struct span name, enum column_map_kind kind, long double *unit)
{
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        for (struct span rest = span_of(units[i].names), known; scan_word(&rest, &known);)
            if (units[i].kind == (is_time(kind) ? COLUMN_MAP_PERIOD : kind) &&
                csv_is_called(name, known)) {
                *unit = units[i].unit;
                return true;
            }
    return false;
}

/* Returns the letters at the end of a heading such as run_ms, runMs or `Run (ms)`, if they are a
 * word of their own. */
static struct span last_word(struct span heading)
{
    while (heading.size && strchr(")] ", heading.data[heading.size - 1]))
        heading.size--;
    size_t start = heading.size;
    while (start &&
           (isalpha((unsigned char)heading.data[start - 1]) || heading.data[start - 1] == '%'))
        start--;
    for (size_t at = 1; !start && at < heading.size; at++)
        if (isupper((unsigned char)heading.data[at]) &&
            islower((unsigned char)heading.data[at - 1]) &&
            heading.size - at <= sizeof "Milliseconds" &&
            column_map_parse_unit(span_skip(heading, at), COLUMN_MAP_PERIOD, &(long double){0}))
            start = at;
    for (size_t size = 3; !start && size >= 2; size--)
        if (heading.size > size && isupper((unsigned char)heading.data[heading.size - size]) &&
            heading.data[heading.size - 1] == 'B')
            start = heading.size - size;
    return span_skip(heading, start);
}

/* Without a unit, that of the heading counts, and otherwise that of the key. */
static bool choose_unit(struct column_map_key *entry, size_t key, struct span unit,
                        struct error *error)
{
    enum column_map_kind kind = column_map_kind_of(key);
    struct span word = last_word(span_of(entry->heading));
    double factor = 0;
    entry->has_unit = unit.size || column_map_parse_unit(word, kind, &entry->unit);
    if (!unit.size && entry->has_unit &&
        (csv_is_called(word, span_of("min")) || csv_is_called(word, span_of("m"))))
        return error_input(error,
                           "--map: the '%.*s' of %s may or may not be a unit; add one, as in "
                           "%s=%s:%.*s or %s:1",
                           SPAN_BRIEF(word), entry->heading, name_of(key), entry->heading,
                           SPAN_BRIEF(word), entry->heading);
    if (!unit.size || column_map_parse_unit(unit, kind, &entry->unit))
        return true;
    if (kind == COLUMN_MAP_TEXT || !decimal_parse_real(unit, &factor) || factor == 0)
        return error_input(
            error, "--map: '%.*s' is no unit for %s; %s", SPAN_BRIEF(unit), name_of(key),
            is_time(kind)              ? "give ns, us, ms, s, m, h, d or a factor"
            : kind == COLUMN_MAP_SIZE  ? "give B, KB, KiB, MB and so on, or a factor"
            : kind == COLUMN_MAP_COUNT ? "give milli, % or a factor"
                                       : "if a heading has a colon, add one after it");
    entry->unit *= factor;
    return true;
}

static bool fail_key(struct span item, struct error *error)
{
    AUTO(buf_free) struct buf names = {0};
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++)
        buf_printf(&names, "%s%s", key ? ", " : "", name_of(key));
    return error_input(error, "--map: '%.*s' is not KEY=COLUMN[:UNIT] with one of the keys %s",
                       SPAN_BRIEF(item), buf_text(&names));
}

static bool parse_item(struct column_map *map, struct span item, struct error *error)
{
    struct span heading = item, name = item;
    span_split(&heading, '=', &name);
    size_t key = find_key(name);
    size_t colon = span_find_last(heading, ':');
    struct span unit = scan_trim(span_skip(heading, colon + (colon < heading.size)));
    heading = scan_trim((struct span){heading.data, colon});
    if (key == COLUMN_MAP_KEY_COUNT || !heading.size)
        return fail_key(item, error);
    struct column_map_key *entry = &map->keys[key];
    if (entry->heading)
        return error_input(error, "--map: %s is given twice", name_of(key));
    entry->heading = mem_strndup(heading.data, heading.size);
    entry->name = mem_strdup(entry->heading);
    for (char *at = entry->name; (at = strpbrk(at, " -"));)
        *at = '_';
    return choose_unit(entry, key, unit, error);
}

/* A comma ends an item only if a word and = follow it, since a heading may have commas. */
static struct span take_item(struct span *rest)
{
    struct span item = *rest;
    for (item.size = 0; item.size < rest->size; item.size++) {
        const char *after = rest->data + item.size + 1;
        if (after[-1] == ',' && after[strspn(after, " _abcdefghijklmnopqrstuvwxyz")] == '=')
            break;
    }
    *rest = span_skip(*rest, item.size + (item.size < rest->size));
    return item;
}

/* Keys may share a column. A column that is mapped no longer gives the key of its own name. */
static void list_columns(struct column_map *map)
{
    size_t count = 0;
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++) {
        struct column_map_key *entry = &map->keys[key];
        entry->column = entry->name ? table_find_column(map->columns, span_of(entry->name)) : 0;
        if (entry->column == CSV_ABSENT)
            map->columns[entry->column = count++] = (struct table_column){
                entry->name, true, column_map_kind_of(key) != COLUMN_MAP_TEXT};
    }
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++) {
        struct column_map_key *entry = &map->keys[key];
        if (entry->name)
            continue;
        bool is_taken = table_find_column(map->columns, span_of(name_of(key))) != CSV_ABSENT;
        entry->column = is_taken ? CSV_ABSENT : count;
        if (!is_taken)
            map->columns[count++].names = name_of(key);
    }
}

bool column_map_parse(struct column_map *map, const char *text, struct error *error)
{
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++)
        map->keys[key].unit = is_time(column_map_kind_of(key)) ? 1e9L : 1;
    for (struct span rest = span_of(text); rest.size;)
        if (!parse_item(map, take_item(&rest), error))
            return false;
    list_columns(map);
    return true;
}

void column_map_free(struct column_map *map)
{
    for (size_t key = 0; key < COLUMN_MAP_KEY_COUNT; key++) {
        free(map->keys[key].heading);
        free(map->keys[key].name);
    }
}
