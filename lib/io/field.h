/* Parsers for the dates, clock times, amounts and lists that logs have in their fields. Each reads
 * all of `text`, and returns false if it has another form. */
#pragma once

#include "base/buf.h"

/* Parses 2024-03-01T09:30:00 into nanoseconds since 1970. A blank may stand for the T, and slashes
 * for the hyphens. A fraction and a zone may follow; without a zone, the date is in UTC. */
bool field_parse_date(struct span text, int64_t *ns);

/* Does the same, but also takes a date that ends after its minutes. */
bool field_parse_coarse_date(struct span text, int64_t *ns);

/* Parses [[D-]HH:]MM:SS[.fff], or D:HH:MM:SS. */
bool field_parse_clock(struct span text, int64_t *ns);

/* Parses an amount such as 12 or 1.50K, where K and k are 1,024. A bare number counts `unit`s. */
bool field_parse_amount(struct span text, double unit, double *amount);

/* Returns the value of `name` in a list such as cpu=12,mem=8G, or empty text. */
struct span field_find(struct span list, char separator, const char *name);

/* A spreadsheet may save a date as its days since 1900, which would pass for seconds. Returns
 * whether that many seconds, as days, fall in the years 2000 to 2099. */
bool field_may_be_days(int64_t ns);

bool field_is_digits(struct span text);
bool field_has(struct span text, char byte);

/* Takes `suffix` off the end of `text`, if it is there. */
bool field_take_suffix(struct span *text, const char *suffix);
