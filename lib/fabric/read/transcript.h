/* Takes the lines of a dump from the log of a terminal session. It removes escape sequences, time
 * stamps, the label that a parallel shell puts before each line, and the diagnostics of the
 * InfiniBand tools. A file that holds nothing but the dump passes unchanged. */
#pragma once

#include "io/source.h"

/* Start from {.source = ...}. */
struct transcript {
    struct source *source;
    struct buf *included; /* the reader adds the path of each further file that it opens */
    char *label;          /* such as "ufm1:", if the lines of the dump have one */
    bool is_partial;      /* the reader sets this if the current line lacks its end */

    struct buf text;
    struct span line;
    bool is_put_back;
    bool follows_partial;
    char *prompt;     /* the last one that was seen */
    bool is_in_shell; /* a prompt has come since the dump began */
    bool has_begun;
    bool has_skipped, has_unanswered; /* each of these is warned of once */
};

void transcript_free(struct transcript *transcript);

/* Takes the next line that is neither blank nor a comment, without blanks at its ends. */
bool transcript_next_line(struct transcript *transcript, struct span *line);

/* Makes the next call give the current line again. */
static inline void transcript_put_back(struct transcript *transcript)
{
    transcript->is_put_back = true;
}

/* Puts the current line back as the first of the dump. It starts with `label`, which may be empty.
 */
void transcript_begin(struct transcript *transcript, struct span label);

/* Returns what could be a label at the start of `line`, with its colon, or else nothing. */
struct span transcript_label_of(struct span line);

/* Whether the current line is a prompt, or a notice from a program such as ssh, script or less. */
bool transcript_take_notice(struct transcript *transcript);

/* Passes over the current line, which is no part of the dump. Unless it is a notice, there is a
 * warning. After a partial line the source fails, since this may be the rest of that line. */
void transcript_skip(struct transcript *transcript);

/* Like transcript_skip(), for a format that would not show the loss of a line: it passes over only
 * notices and what follows a prompt. Returns whether it did. */
bool transcript_skip_shell(struct transcript *transcript);
