#include "falcon/exec/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/mem.h"

#define NAME "/falcon-scratch-"
#define TEMPLATE "XXXXXX"

enum { MARK_AGE_S = 10 }; /* more than any file system rounds a time by */

/* The parent of the folders. Its path is absolute, as tasks have other directories. */
static char preferred[PATH_MAX - sizeof NAME TEMPLATE] = "/tmp";

void scratch_prepare(void)
{
    const char *named = getenv("TMPDIR");
    AUTO_FREE char *resolved = named ? realpath(named, NULL) : NULL;
    if (resolved && strlen(resolved) < sizeof preferred)
        memcpy(preferred, resolved, strlen(resolved) + 1);
}

static char *write_path(const struct scratch *scratch, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s" NAME "%.6s", scratch->is_in_tmp ? "/tmp" : preferred,
             scratch->suffix);
    return path;
}

static bool make(struct scratch *scratch, bool is_in_tmp, char path[PATH_MAX])
{
    if (!mkdtemp(write_path(&(struct scratch){TEMPLATE, .is_in_tmp = is_in_tmp}, path)))
        return false;
    const struct timespec mark = {.tv_sec = time(NULL) - MARK_AGE_S};
    struct stat status = {0};
    utimensat(AT_FDCWD, path, (struct timespec[]){mark, mark}, 0);
    lstat(path, &status);
    *scratch =
        (struct scratch){.is_in_tmp = is_in_tmp, .inode = status.st_ino, .marked_at = mark.tv_sec};
    memcpy(scratch->suffix, path + strlen(path) - strlen(TEMPLATE), strlen(TEMPLATE));
    return true;
}

void scratch_open(struct scratch *scratch, char path[PATH_MAX])
{
    if (scratch_exists(scratch))
        write_path(scratch, path);
    else if (!make(scratch, false, path) && !make(scratch, true, path))
        snprintf(path, PATH_MAX, "/dev/null/no-scratch-folder"); /* which nobody can make */
}

bool scratch_was_used(const struct scratch *scratch)
{
    char path[PATH_MAX];
    struct stat status;
    return scratch_exists(scratch) &&
           (lstat(write_path(scratch, path), &status) < 0 || status.st_ino != scratch->inode ||
            status.st_mtime != scratch->marked_at || (status.st_mode & ACCESSPERMS) != S_IRWXU);
}

/* It follows no link, and stays on one file system. */
// NOLINTNEXTLINE(misc-no-recursion): each level takes a descriptor, which bounds the depth
static void remove_tree(int parent, const char *name, dev_t device)
{
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 || unlinkat(parent, name, AT_REMOVEDIR) == 0 ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(status.st_mode) ||
        (device && status.st_dev != device))
        return;
    fchmodat(parent, name, S_IRWXU, 0);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(fd, entry->d_name, status.st_dev);
    if (folder)
        closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void scratch_remove(struct scratch *scratch)
{
    char path[PATH_MAX];
    if (scratch_exists(scratch) && rmdir(write_path(scratch, path)) < 0)
        remove_tree(AT_FDCWD, path, 0);
    scratch->suffix[0] = '\0';
}
