/* A schedule as its file states it, whoever wrote that. See ocs-formats(5). */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "ocs/schedule.h"

/* 4,096 days of 4,096 ports are some 80 MB, or three times that if indented. */
#define TIMETABLE_SIZE_MAX ((size_t)1 << 30)

struct timetable {
    struct schedule *schedule; /* its rates are whole, and each sender is a port or -1 */
    char *algo;                /* or NULL */
    char **labels;             /* of the ports; or NULL */
};

/* Each refuses a wrong shape, and leaves it to audit_schedule() to judge what is said. Messages
 * call the text `name`. */
struct timetable *timetable_parse(struct span text, const char *name, struct error *error);
struct timetable *timetable_read(const char *path, struct error *error);

void timetable_destroy(struct timetable *timetable);

/* Whether a file that starts so is meant as a schedule, sound or not. */
bool timetable_recognise(struct span start);
