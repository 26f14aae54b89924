#include "falcon/submit/detached/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "falcon/client/lock.h"

/* Waiters hold a read lock for an instant as they wake, so a runner tries again after this time. */
#define TAKE_PAUSE (10 * MILLISECOND)

enum { TAKE_TRIES = 500 };

struct file_path store_path(const struct stored_job *job, const char *name)
{
    return file_path("%s/%s", job->directory, name);
}

/* NFS remembers for up to a minute that a name was missing. Opening its directory makes the client
 * ask the server again. */
static bool revalidate(const char *directory)
{
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && close(fd) == 0;
}

bool store_has(const struct stored_job *job, const char *name)
{
    struct file_path path = store_path(job, name);
    if (access(path.text, F_OK) == 0)
        return true;
    int parent_size = (int)span_find_last(span_of(job->directory), '/');
    if (!revalidate(job->directory))
        revalidate(file_path("%.*s", parent_size, job->directory).text);
    return access(path.text, F_OK) == 0;
}

static void name_job(const char *state_dir, uint64_t id, struct stored_job *job)
{
    job->id = id;
    job->directory = mem_printf("%s/jobs/%" PRIu64, state_dir, id);
    job->lock = -1;
}

void store_release(struct stored_job *job)
{
    file_close(&job->lock);
    free(job->directory);
    job->directory = NULL;
}

/* The last number is kept in a file, so that the number of a pruned job is not used again. */
static bool make_directory(const char *state_dir, int counter, struct stored_job *job)
{
    char digits[24] = "";
    if (read(counter, digits, sizeof digits - 1) < 0)
        return false;
    uint64_t last = strtoull(digits, NULL, 10);
    /* A damaged count must not lead to a number that store_find() refuses. */
    for (uint64_t id = last < INT64_MAX / 2 ? last + 1 : 1;; id++) {
        name_job(state_dir, id, job);
        if (mkdir(job->directory, 0700) == 0)
            return lseek(counter, 0, SEEK_SET) == 0 && dprintf(counter, "%" PRIu64 "\n", id) > 0;
        if (errno != EEXIST)
            return false;
        store_release(job);
    }
}

bool store_create(const char *state_dir, struct stored_job *job, struct error *error)
{
    *job = (struct stored_job){.lock = -1};
    struct file_path jobs = file_path("%s/jobs", state_dir);
    struct file_path last = file_path("%s/last", jobs.text);
    bool made = file_make_directory(jobs.text, 0700, error);
    int counter = made ? open(last.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    made =
        made && (counter < 0 || lock_wait(counter, F_WRLCK, 0) || lock_error_at(last.text, error));
    /* Other submitters need not wait for the disk too. */
    made = made && ((counter >= 0 && make_directory(state_dir, counter, job) &&
                     lock_try(counter, F_UNLCK, 0) && fdatasync(counter) == 0 &&
                     file_sync_directory_of(last.text)) ||
                    error_errno(error, "cannot make a job in %s", jobs.text));
    file_close(&counter);
    return made && store_take(job, error);
}

bool store_find(const char *state_dir, const char *id, struct stored_job *job, struct error *error)
{
    uint64_t number = 0;
    bool is_number = number_parse(id, 1, INT64_MAX, &number, error);
    name_job(state_dir, number, job);
    return (is_number && store_has(job, "job.json")) ||
           error_input(error, "there is no job '%s'; --list shows them", id);
}

bool store_list(const char *state_dir, uint64_t **ids, size_t *count, struct error *error)
{
    struct file_path jobs = file_path("%s/jobs", state_dir);
    struct dirent **entries = NULL;
    int found = scandir(jobs.text, &entries, NULL, versionsort);
    bool listed = found >= 0 || errno == ENOENT || error_errno(error, "cannot read %s", jobs.text);
    for (int i = 0; i < found; i++) {
        struct stored_job job;
        struct error ignored;
        if (store_find(state_dir, entries[i]->d_name, &job, &ignored))
            *mem_append(*ids, *count) = job.id;
        store_release(&job);
        free(entries[i]);
    }
    free(entries);
    return listed;
}

/* This does not take the lock, which would keep a runner from taking it. */
bool store_probe(const struct stored_job *job, bool *is_running, struct error *error)
{
    struct file_path path = store_path(job, "lock");
    AUTO(file_close) int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    *is_running = false;
    return (fd < 0 ? errno == ENOENT : lock_probe(fd, F_RDLCK, 0, is_running)) ||
           lock_error_at(path.text, error);
}

bool store_is_running(const struct stored_job *job)
{
    struct error ignored;
    bool is_running = false;
    return store_probe(job, &is_running, &ignored) && is_running;
}

void store_watch(const struct stored_job *job, struct waiting *waiting)
{
    AUTO(file_close) int fd = open(store_path(job, "lock").text, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        waiting_watch_lock(waiting, fd, F_RDLCK, 0);
}

static bool take_lock(int fd)
{
    for (int tries = 1; !lock_try(fd, F_WRLCK, 0); tries++) {
        bool has_runner = false;
        if (errno != EAGAIN || !lock_probe(fd, F_RDLCK, 0, &has_runner))
            return false;
        errno = EAGAIN;
        if (has_runner || tries == TAKE_TRIES)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = TAKE_PAUSE}, NULL);
    }
    return true;
}

bool store_take(struct stored_job *job, struct error *error)
{
    struct file_path path = store_path(job, "lock");
    job->lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (job->lock >= 0 && take_lock(job->lock))
        return true;
    if (errno == EAGAIN)
        error_system(error, "job %" PRIu64 " is running", job->id);
    else
        lock_error_at(path.text, error);
    file_close(&job->lock);
    return false;
}

static bool remove_file(const struct stored_job *job, const char *name, struct error *error)
{
    struct file_path path = store_path(job, name);
    return unlink(path.text) == 0 || errno == ENOENT ||
           error_errno(error, "cannot remove %s", path.text);
}

bool store_reopen(const struct stored_job *job, struct error *error)
{
    struct file_path end = store_path(job, "end.json");
    return remove_file(job, "cancel", error) && remove_file(job, "stderr", error) &&
           remove_file(job, "end.json", error) &&
           (file_sync_directory_of(end.text) || error_errno(error, "cannot remove %s", end.text));
}

/* job.json goes first, so that a job that is half removed is not listed. */
bool store_remove(const struct stored_job *job, struct error *error)
{
    bool removed = remove_file(job, "job.json", error);
    DIR *directory = opendir(job->directory);
    // cppcheck-suppress readdirCalled ; the stream is this call's own
    for (const struct dirent *entry; removed && directory && (entry = readdir(directory));)
        removed = entry->d_name[0] == '.' || remove_file(job, entry->d_name, error);
    if (directory)
        closedir(directory);
    rmdir(job->directory); /* on NFS the open lock may keep it, empty, which does no harm */
    return removed;
}
