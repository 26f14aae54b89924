/* Locks on single bytes of a file in the state directory. They are open file description locks, so
 * the kernel releases them however their holder ends, and no process id has to be trusted. */
#pragma once

#include <fcntl.h>
#include <sys/types.h>

#include "base/error.h"

/* `type` is F_RDLCK, F_WRLCK or F_UNLCK. These return false with errno set, which lock_try() makes
 * EAGAIN if another lock is in the way. */
bool lock_try(int fd, short type, off_t byte);
bool lock_wait(int fd, short type, off_t byte);

/* Sets `*is_blocked` to whether another lock is in the way of such a one, and takes none. */
bool lock_probe(int fd, short type, off_t byte, bool *is_blocked);

/* Fills `error` from errno, with advice if the file system has no locks. Returns false. */
bool lock_blame(const char *path, struct error *error);
