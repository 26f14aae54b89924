#include "falcon/exec/scratch.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NAME "/falcon-scratch-"
#define TEMPLATE "XXXXXX"

enum { MARK_AGE_S = 10 }; /* more than any file system rounds a time by */

/* Process-wide by nature. It is absolute, as tasks have other directories. */
static char parent[PATH_MAX - sizeof NAME TEMPLATE] = "/tmp";

void scratch_prepare(void)
{
    const char *named = getenv("TMPDIR");
    char *resolved = named ? realpath(named, NULL) : NULL;
    if (resolved && strlen(resolved) < sizeof parent)
        memcpy(parent, resolved, strlen(resolved) + 1);
    free(resolved);
}

static char *write_path(const char *suffix, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s" NAME "%.6s", parent, suffix);
    return path;
}

void scratch_open(struct scratch *scratch, char path[PATH_MAX])
{
    if (!scratch_exists(scratch) && mkdtemp(write_path(TEMPLATE, path))) {
        const struct timespec mark = {.tv_sec = time(NULL) - MARK_AGE_S};
        struct stat status = {0};
        utimensat(AT_FDCWD, path, (struct timespec[]){mark, mark}, 0);
        lstat(path, &status);
        *scratch = (struct scratch){.inode = status.st_ino, .marked_at = mark.tv_sec};
        memcpy(scratch->suffix, path + strlen(path) - strlen(TEMPLATE), strlen(TEMPLATE));
    }
    if (scratch_exists(scratch))
        write_path(scratch->suffix, path);
    else /* nobody can make a folder there */
        snprintf(path, PATH_MAX, "/dev/null/no-scratch-folder");
}

bool scratch_was_used(const struct scratch *scratch)
{
    char path[PATH_MAX];
    struct stat status;
    return scratch_exists(scratch) &&
           (lstat(write_path(scratch->suffix, path), &status) < 0 ||
            status.st_ino != scratch->inode || status.st_mtime != scratch->marked_at ||
            (status.st_mode & ACCESSPERMS) != S_IRWXU);
}

/* It follows no link, and stays on one file system. */
void scratch_remove(struct scratch *scratch)
{
    char path[PATH_MAX];
    if (scratch_exists(scratch) && rmdir(write_path(scratch->suffix, path)) < 0) {
        FTS *walk = fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
        for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
            if (entry->fts_info != FTS_D)
                remove(entry->fts_accpath);
            else if ((entry->fts_statp->st_mode & S_IRWXU) != S_IRWXU)
                chmod(entry->fts_accpath, S_IRWXU);
        }
        if (walk)
            fts_close(walk);
    }
    scratch->suffix[0] = '\0';
}
