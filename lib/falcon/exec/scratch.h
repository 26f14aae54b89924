/* The temporary folder that each task gets as $FALCON_SCRATCH. A folder that a task has left
 * untouched is reused for the next, so a task that does not use it costs only one lstat(). */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Start from {0}. It holds no pointer, so that the watchdog can share it. */
struct scratch {
    char suffix[7]; /* the end of its name; empty if there is no folder */
    bool is_in_tmp; /* it is in /tmp, as none could be made in $TMPDIR */
    ino_t inode;
    time_t marked_at; /* a modification time in the past, which any use overwrites */
};

/* Call once, before the others and before any fork. The folders are made in $TMPDIR, or /tmp. */
void scratch_prepare(void);

/* Makes the folder if there is none, and writes its path. If it cannot be made, the path names a
 * folder that does not exist, and only a task that uses it fails. */
void scratch_open(struct scratch *scratch, char path[PATH_MAX]);

static inline bool scratch_exists(const struct scratch *scratch)
{
    return scratch->suffix[0] != '\0';
}

bool scratch_was_used(const struct scratch *scratch);

/* Removes the folder and its contents, which may take long. Any thread may call it. */
void scratch_remove(struct scratch *scratch);
