/* The columns of a sacct log, and how a row's text is cut into them. sacct quotes nothing, so the
 * texts that users write may hold its separator. The forms of the other columns then show where
 * such a text ends. */
#pragma once

#include "io/csv.h"

/* The columns that are read. Several headings may give one. */
enum sacct_field {
    SACCT_ID,
    SACCT_RAW_ID,
    SACCT_SUBMIT,
    SACCT_ELIGIBLE,
    SACCT_START,
    SACCT_END,
    SACCT_ELAPSED,
    SACCT_WAIT,
    SACCT_LIMIT,
    SACCT_LIMIT_MINUTES,
    SACCT_STATE,
    SACCT_USER,
    SACCT_CLUSTER,
    SACCT_PARTITION,
    SACCT_PRIORITY,
    SACCT_CPUS,
    SACCT_CPUS_ASKED,
    SACCT_NODES,
    SACCT_NODES_ASKED,
    SACCT_MEMORY_ASKED,
    SACCT_TRES,
    SACCT_TRES_ASKED,
    SACCT_GRES,
    SACCT_GRES_ASKED,
    SACCT_NAME, /* this and the next are texts, of which only the part before a bar is given */
    SACCT_COMMAND,
    SACCT_FIELD_COUNT,
};

/* Start from {0}. */
struct sacct_layout {
    size_t positions[SACCT_FIELD_COUNT]; /* in `columns`, or CSV_ABSENT */
    struct sacct_column *columns;
    size_t width;
    bool has_text; /* some column is text that users write */
    bool is_fixed; /* the columns have fixed widths, and no separator */
};

void sacct_layout_free(struct sacct_layout *layout);

/* Returns whether a cell of `header` is a heading for `field`. */
bool sacct_layout_names(const struct csv *header, enum sacct_field field);

/* Takes the columns from a header, in a log that has `separator` between its cells. */
void sacct_layout_bind(struct sacct_layout *layout, const struct csv *header, char separator);

/* Takes fixed widths from the line of hyphens below the header. Returns false if `ruler` is no such
 * line, or has another number of columns. */
bool sacct_layout_take_ruler(struct sacct_layout *layout, struct span ruler);

static inline bool sacct_layout_has(const struct sacct_layout *layout, enum sacct_field field)
{
    return layout->positions[field] != CSV_ABSENT;
}

enum sacct_fit {
    SACCT_FITS,
    SACCT_AMBIGUOUS,  /* it fits in two ways that give different fields */
    SACCT_BAD_VALUES, /* it has a job's id and a cell for each column, but some have wrong forms */
    SACCT_PARTIAL,    /* it starts as a row does */
    SACCT_NO_ROW,
};

/* Fills `fields` if the row fits or has bad values. A row of fixed widths is taken from `text`, and
 * any other from `cells`, which are the pieces of that text. */
enum sacct_fit sacct_layout_fit(const struct sacct_layout *layout, struct span text,
                                struct csv *cells, struct span fields[SACCT_FIELD_COUNT]);

/* Parses a date, or seconds since 1970, as SLURM_TIME_FORMAT=%s gives. */
bool sacct_layout_parse_date(struct span text, int64_t *ns);

/* Returns whether a cell is empty, or has one of the words that sacct prints for no value. */
bool sacct_layout_is_unset(struct span text);
