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

/* Sets `*is_blocked` to whether another lock is in the way of such a one, and takes none. */
bool lock_probe(int fd, short type, off_t byte, bool *is_blocked);

/* A timed lock lapses unless it is taken again within LOCK_TERM, so a holder that is suspended
 * loses it. Each `number`, from 1, has a range of the file with a byte for each millisecond of this
 * host's clock, and the holder locks the bytes of its term. F_UNLCK releases the whole range. */
#define LOCK_TERM (2 * SECOND)
bool lock_try_timed(int fd, short type, unsigned number, int64_t now);

/* Whether another holds it now, and whether another has let it lapse without releasing it. */
bool lock_is_current(int fd, unsigned number, int64_t now);
bool lock_has_lapsed(int fd, unsigned number, int64_t now);

/* Fills `error` from errno, with advice if the file system has no locks. Returns false. */
bool lock_error_at(const char *path, struct error *error);
