/* A schedule as its file states it, whoever wrote that. See ocs-formats(5). */
#pragma once

#include "io/input.h"
#include "ocs/schedule.h"

struct timetable {
    struct schedule *schedule; /* its rates are whole, and each sender is a port or -1 */
    char *algo;                /* or NULL */
    char **labels;             /* of the ports; or NULL */
};

/* Takes over `input`, which was opened as text. Refuses a wrong shape, and leaves it to
 * verify_schedule() to judge what is said. */
struct timetable *timetable_read(struct input *input, struct error *error);
void timetable_destroy(struct timetable *timetable);

/* Whether the input is meant as a schedule, sound or not. It only peeks. */
bool timetable_recognise(struct input *input);
