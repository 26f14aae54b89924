/* Locks on single bytes of a file in the state directory. They are open file description locks, so
 * the kernel releases them however their holder ends, and no process id has to be trusted. */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/clock.h"
#include "base/error.h"

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. These return false with errno set, which lock_try() makes
 * EAGAIN if another lock is in the way. */
bool lock_try(int fd, short type, off_t byte);
bool lock_wait(int fd, short type, off_t byte);

/* Sets `*is_blocked` to whether another lock would be in the way, and takes no lock. */
bool lock_probe(int fd, short type, off_t byte, bool *is_blocked);

/* A timed lock expires unless it is taken again within LOCK_TERM, so a suspended holder loses it.
 * Each `number`, from 1, has a range of the file with one byte for each millisecond of this host's
 * clock, and the holder locks the bytes from now to the end of its term. F_UNLCK releases the
 * range. */
#define LOCK_TERM (2 * SECOND)
bool lock_try_timed(int fd, short type, unsigned number, int64_t now);

/* These return whether another process holds the timed lock now, and whether one has let it
 * expire. */
bool lock_is_current(int fd, unsigned number, int64_t now);
bool lock_has_lapsed(int fd, unsigned number, int64_t now);

/* Fills `error` from errno, with advice if the file system has no locks. Returns false. */
bool lock_error_at(const char *path, struct error *error);
