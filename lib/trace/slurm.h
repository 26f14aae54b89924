/* Values as Slurm prints them. Each function reads all of `text`. */
#pragma once

#include "base/buf.h"

/* 2024-03-01T09:30:00, taken as UTC, or seconds since 1970; into nanoseconds. */
bool slurm_parse_date(struct span text, int64_t *ns);

/* [[D-]HH:]MM:SS[.fff], into nanoseconds. */
bool slurm_parse_elapsed(struct span text, int64_t *ns);

/* A count such as 12 or 1.50K, where K is 1,024. A bare number counts `unit`s. */
bool slurm_parse_amount(struct span text, double unit, double *amount);

/* The value of `name` in a list such as cpu=12,mem=8G; or nothing. */
struct span slurm_find_resource(struct span list, const char *name);
