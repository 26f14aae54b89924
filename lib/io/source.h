/* A text file that is being parsed: its current line, and messages that name the file and line. The
 * table reader and the JSON scanner both take their lines from a source. */
#pragma once

#include "base/progress.h"
#include "io/lines.h"

/* The limit on lines in a row that hold no data. A spreadsheet pads to 1,048,576 rows at most. */
enum { SOURCE_SKIPPED_MAX = 2000000 };

/* Start from {0}, and set the members from `size_limit` on if they are wanted. */
struct source {
    char *name;
    struct lines *lines;
    struct error *error;
    bool failed; /* `error` has the first failure, and no more lines are given */

    struct span text; /* the current line */
    uint64_t line;    /* the line that messages name, or 0 for the file as a whole */
    uint64_t skipped; /* blank lines and comments directly before the current line */
    bool is_put_back;
    uint64_t size; /* the bytes read so far, counted only if there is a limit */

    uint64_t size_limit; /* on the whole text, or 0 for none */
    bool is_pipe;        /* and a file would have no such limit */
    bool refuses_nul;    /* in any line, since a name would end there unseen */
    progress_reporter *progress;
    error_warner *warn;
    void *warn_context;
};

/* Opens `path`, where "-" is stdin. Call source_close() even if this fails. */
bool source_open(struct source *source, const char *path, struct error *error);

/* Takes over an open input, and reads it as text. */
void source_start(struct source *source, struct input *input, struct error *error);
void source_close(struct source *source);

/* These move to the next line: any line, one that is not blank, or one that is no comment either. A
 * comment starts with #. They return false at the end, or once the source has failed. */
bool source_next_raw_line(struct source *source);
bool source_next_filled_line(struct source *source);
bool source_next_line(struct source *source);

/* Counts the current line as one without data, and moves to the next one that is not blank. */
bool source_skip_line(struct source *source);

/* Makes the next call give the current line again. */
static inline void source_put_back(struct source *source)
{
    source->is_put_back = true;
}

bool source_is_comment(struct span line);

/* These mark the source as failed, and return false. The first sets the error, unless there is one
 * already. The second takes the error that a callee has set. Both add the file and line to it. */
bool source_fail(struct source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool source_error_at(struct source *source);

/* Passes a warning, with the file and line, to `warn`. */
void source_warn(const struct source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
