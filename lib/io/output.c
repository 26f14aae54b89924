#include "io/output.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/mem.h"
#include "io/file.h"
#include "io/status_line.h"

enum { BATCH = 128 * 1024, LINKS_MAX = 40 };

struct output {
    char *name;
    char *target;                 /* what the draft replaces, or NULL if there is no draft */
    char draft[PATH_MAX];         /* empty once it is gone */
    struct output *volatile next; /* among those that are open */
    int fd;
    int failure; /* an errno */
    struct buf waiting;
};

static struct output *volatile open_outputs;

static void (*volatile clean_up_hook)(void);

static void remove_drafts(void)
{
    if (clean_up_hook)
        clean_up_hook();
    for (const struct output *output = open_outputs; output; output = output->next)
        if (output->draft[0])
            unlink(output->draft);
}

static void remove_drafts_and_die(int signal_number)
{
    remove_drafts();
    fatal_die_by(signal_number); // NOLINT(bugprone-signal-handler): it is safe
}

static void remove_drafts_at_exit(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGABRT};
    static bool guarded;
    if (guarded)
        return;
    guarded = atexit(remove_drafts) == 0 && at_quick_exit(remove_drafts) == 0;
    for (size_t i = 0; i < ARRAY_LENGTH(fatal); i++) {
        struct sigaction old;
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            signal(fatal[i], remove_drafts_and_die);
    }
}

void output_at_death(void (*clean_up)(void))
{
    clean_up_hook = clean_up;
    remove_drafts_at_exit();
}

static int directory_size(const char *path)
{
    return (int)(basename(path) - path);
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *end = mem_strdup(path);
    char link[PATH_MAX];
    ssize_t size = 0;
    for (int i = 0; i < LINKS_MAX && (size = readlink(end, link, sizeof link)) > 0; i++) {
        char *next =
            mem_printf("%.*s%.*s", link[0] == '/' ? 0 : directory_size(end), end, (int)size, link);
        free(end);
        end = next;
    }
    return end;
}

static int open_draft(char draft[PATH_MAX], const char *target, const struct stat *old)
{
    remove_drafts_at_exit();
    snprintf(draft, PATH_MAX, "%.*s.%s.XXXXXX", directory_size(target), target,
             program_invocation_short_name);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        draft[0] = '\0';
        return -1;
    }
    mode_t mode = old ? old->st_mode & 0777 : 0666 & ~file_umask();
    /* Only root can give a file away. Where even the group cannot stay, it gets others' rights. */
    if (old && fchown(fd, old->st_uid, old->st_gid) < 0 && fchown(fd, (uid_t)-1, old->st_gid) < 0)
        mode = (mode & 0707) | (mode & 07) << 3;
    fchmod(fd, mode);
    return fd;
}

static int open_path(struct output *output, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && !S_ISREG(old.st_mode))
        return open(path, O_WRONLY | O_CLOEXEC);
    output->target = follow_links(path);
    return open_draft(output->draft, output->target, exists ? &old : NULL);
}

struct output *output_open(const char *path, struct error *error)
{
    bool is_stdout = !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    struct output *output = mem_new(struct output);
    output->next = open_outputs;
    open_outputs = output;
    output->name = mem_strdup(is_stdout ? "to stdout" : path);
    output->fd = is_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : open_path(output, path);
    if (output->fd >= 0)
        return output;
    error_errno(error, "cannot write %s", output->name);
    output_finish(output, false, error);
    return NULL;
}

void output_make_private(struct output *output)
{
    if (output->target && fchmod(output->fd, 0600) < 0)
        output->failure = errno;
}

static void flush(struct output *output)
{
    if (!output->failure && !file_write_all(output->fd, buf_span(&output->waiting)))
        output->failure = errno;
    if (output->failure == EPIPE)
        remove_drafts_and_die(SIGPIPE);
    output->waiting.size = 0;
}

struct buf *output_buffer(struct output *output)
{
    if (output->waiting.size >= BATCH)
        flush(output);
    return &output->waiting;
}

static bool publish(struct output *output)
{
    flush(output);
    errno = output->failure;
    if (output->failure || !output->target)
        return !output->failure;
    if (fsync(output->fd) < 0 || rename(output->draft, output->target) < 0)
        return false;
    output->draft[0] = '\0';
    return file_sync_directory_of(output->target);
}

bool output_finish(struct output *output, bool complete, struct error *error)
{
    if (!output)
        return false;
    status_line_clear();
    if (complete && !publish(output))
        complete = error_errno(error, "cannot write %s", output->name);
    if (output->draft[0])
        unlink(output->draft);
    struct output *volatile *link = &open_outputs;
    while (*link != output)
        link = &(*link)->next;
    *link = output->next;
    file_close(&output->fd);
    buf_free(&output->waiting);
    free(output->target);
    free(output->name);
    free(output);
    return complete;
}
