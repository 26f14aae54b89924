/* Helpers for files and descriptors: whole reads and writes, durable stores, and identity. */
#pragma once

#include <limits.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

/* A path that is passed by value, and so needs no free(). One that is too long is cut to a length
 * that every system call still refuses with ENAMETOOLONG. */
struct file_path {
    char text[PATH_MAX + 1];
};

struct file_path file_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Closes `*fd` unless it is -1, and sets it to -1. */
void file_close(int *fd);

/* Closes every descriptor from `first_fd` up, also where close_range() is missing (before Linux
 * 5.9) or refused (in some containers). It is safe between fork() and exec(). */
void file_close_from(int first_fd);

/* Writes all of `bytes`, waiting if it must. False leaves errno set. */
bool file_write_all(int fd, struct span bytes);

/* Waits for poll() `events` until the clock reads `deadline`. False, with ETIMEDOUT, if none came.
 */
bool file_wait(int fd, short events, int64_t deadline);

/* Appends what `fd` yields until it ends. False, with errno set, on an error or at `deadline`. */
bool file_read_all(int fd, struct buf *out, int64_t deadline);

/* Writes to `to` all that `from` yields. False leaves errno set. */
bool file_copy(int from, int to);

/* Syncs the directory that holds `path`, so that a name just made, renamed or removed there
 * survives a power cut. A directory that cannot be synced, because it may not be read or its file
 * system has no such call, counts as done. False leaves errno set. */
bool file_sync_directory_of(const char *path);

/* Makes a directory and its parents. Those it makes have `mode`, less the umask, and survive a
 * power cut. */
bool file_make_directory(const char *path, mode_t mode, struct error *error);

enum file_conflict { FILE_REPLACE, FILE_KEEP_EXISTING };

/* Stores a file of mode 0600. It appears whole or not at all, even in a crash, and is on the disk
 * when this returns. */
bool file_store(const char *path, struct span content, enum file_conflict conflict,
                struct error *error);

/* Whether two descriptors, or two paths, lead to one regular file. */
bool file_is_same(int a, int b);
bool file_paths_are_same(const char *a, const char *b);

/* Whether two outputs would go to one file, which need not exist yet. Either may be NULL. */
bool file_outputs_clash(const char *a, const char *b);

/* Whether `fd` is a terminal on which a line can be redrawn. */
bool file_is_screen(int fd);

mode_t file_umask(void);

/* Lets the process open as many files as it may. Returns the limits from before. */
struct rlimit file_raise_limit(void);
