/* The regular expression of --colsep, which splits a line into cells.
 *
 * GNU parallel takes one of Perl's. This translates it to a POSIX one, and refuses the syntax that
 * would then mean something else. */
#pragma once

#include "base/error.h"
#include "falcon/submit/input/cells.h"

struct colsep;

/* Returns NULL on failure. */
struct colsep *colsep_create(const char *pattern, struct error *error);
void colsep_destroy(struct colsep *colsep);

/* Appends the cells of `line`, which a NUL must follow. With `trims`, white space at their
 * ends is dropped. */
void colsep_split(const struct colsep *colsep, struct span line, bool trims, struct cells *cells);

/* Reads a pattern that stands for one character, as --csv needs. */
bool colsep_parse_byte(const char *pattern, char *byte, struct error *error);
