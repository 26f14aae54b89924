/* The expected changes to a room, in order of time: jobs that end, and reservations that begin. The
 * room's ROOM_LATER has the first `applied` of them. */
#pragma once

#include "sim/backfill/room.h"

/* Within an instant, the changes that give room come before those that take it. */
struct calendar_change {
    int64_t time;
    const struct room_booking *booking;
    int sign; /* as for room_take() */
};

/* Start from {.room = ...}, and free `changes`. */
struct calendar {
    struct room *room;
    struct calendar_change *changes;
    size_t count;
    size_t capacity;
    size_t applied;
};

void calendar_add(struct calendar *calendar, struct calendar_change change);
void calendar_remove(struct calendar *calendar, struct calendar_change change);

/* Applies or undoes changes, until ROOM_LATER has exactly those up to and including `time`. */
void calendar_seek(struct calendar *calendar, int64_t time);

/* Seeks the first time at which the watched job fits, and returns it. It must not fit now, and
 * no change may take room. */
int64_t calendar_seek_fit(struct calendar *calendar);

/* Makes ROOM_WINDOW what stays free from `start` until `end`. It gives up and returns false as soon
 * as the watched job does not fit, and is then at that time. */
bool calendar_scan_window(struct calendar *calendar, int64_t start, int64_t end);

/* Returns the time of the first change that is not applied and gives room. There must be one. */
int64_t calendar_next_release(const struct calendar *calendar);
