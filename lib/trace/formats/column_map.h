/* The value of --map: which of a table's columns gives each key of a task, and in what unit. */
#pragma once

#include "io/table.h"
#include "trace/row.h"

/* Beyond the keys of a row, a table may have these instants. */
enum {
    COLUMN_MAP_ELIGIBLE = ROW_KEY_COUNT,
    COLUMN_MAP_START,
    COLUMN_MAP_END,
    COLUMN_MAP_KEY_COUNT,
};

enum column_map_kind {
    COLUMN_MAP_TEXT,
    COLUMN_MAP_INSTANT,
    COLUMN_MAP_PERIOD,
    COLUMN_MAP_SIZE,
    COLUMN_MAP_COUNT,
};

struct column_map {
    struct column_map_key {
        size_t column;    /* in `columns`, or CSV_ABSENT */
        long double unit; /* in nanoseconds, in bytes, or as a factor */
        bool has_unit;    /* the map or the heading states it */
        char *heading;    /* as it was typed, or NULL if the key was not mapped */
        char *name;       /* as the table reader compares it */
    } keys[COLUMN_MAP_KEY_COUNT];
    /* A key that was not mapped is read from a column of its own name, if there is one. */
    struct table_column columns[COLUMN_MAP_KEY_COUNT + 1];
};

/* Parses KEY=COLUMN[:UNIT],... into a zeroed map, which is to be freed even if this fails. */
bool column_map_parse(struct column_map *map, const char *text, struct error *error);
void column_map_free(struct column_map *map);

enum column_map_kind column_map_kind_of(size_t key);

/* Parses the name of a unit of that kind, such as ms, GiB or milli. */
bool column_map_parse_unit(struct span name, enum column_map_kind kind, long double *unit);
