#include "base/program.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/mem.h"

static const char *own_name = "falcon";
static bool progress_shown;

static void *allocate_for_json(size_t size)
{
    return mem_check(malloc(size ?: 1));
}

static ssize_t write_patiently(void *cookie, const char *bytes, size_t size)
{
    return file_write_all(STDOUT_FILENO, (struct span){bytes, size}) ? (ssize_t)size : 0;
}

/* A parent may have left its pipe non-blocking, and stdio takes a full one for an error. */
static void make_stdout_wait(void)
{
    if (fcntl(STDOUT_FILENO, F_GETFL) & O_NONBLOCK)
        stdout =
            mem_check(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_patiently}));
}

void program_start(const char *name)
{
    own_name = name;
    /* Read-only, so that writing to a closed stdout still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            _exit(STATUS_SURROUNDINGS);
    make_stdout_wait();
    /* A parent that ignores SIGCHLD would leave no exit status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    /* A file size limit is then an error to report, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);
    /* Short of memory, jansson would leave out parts of what it builds, and call good input bad. */
    json_set_alloc_funcs(allocate_for_json, free);
}

const char *program_name(void)
{
    return own_name;
}

void program_warn(const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    escape_in_place(text, strlen(text));
    program_progress_end();
    fprintf(stderr, "%s: %s\n", own_name, text);
}

void program_progress(const char *stage, uint64_t done, uint64_t total)
{
    static int64_t due;
    if (!due) /* short work shows nothing */
        due = file_is_screen(STDERR_FILENO) ? clock_now() + 500 * MILLISECOND : NEVER;
    if (due == NEVER || clock_now() < due)
        return;
    due = clock_now() + 100 * MILLISECOND;
    progress_shown = true;
    if (total)
        fprintf(stderr, "\r%s: %s, %" PRIu64 "%%\033[K", own_name, stage, 100 * done / total);
    else
        fprintf(stderr, "\r%s: %s\033[K", own_name, stage);
}

void program_progress_end(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

void program_warner(void *context, const char *text)
{
    program_warn("%s", text);
}

enum status program_report(const struct error *error)
{
    program_warn("%s", error->text);
    return error->status;
}

enum status program_finish(enum status status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno == EPIPE)
        program_die_by(SIGPIPE);
    struct error error;
    error_errno(&error, "cannot write to stdout");
    return program_report(&error);
}

enum status program_conclude(bool done, const struct error *error)
{
    program_progress_end();
    return program_finish(done ? STATUS_DONE : program_report(error));
}

void program_die_by(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    signal(signal_number, SIG_DFL);
    kill(getpid(), signal_number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + signal_number); /* the first process of a container cannot die by its own signal */
}
