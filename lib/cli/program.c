#include "cli/program.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fatal.h"
#include "base/mem.h"
#include "io/escape.h"
#include "io/file.h"
#include "io/status_line.h"

static void *allocate_for_json(size_t size)
{
    return mem_check(malloc(size ?: 1));
}

static ssize_t write_blocking(void *cookie, const char *bytes, size_t size)
{
    return file_write_all(STDOUT_FILENO, (struct span){bytes, size}) ? (ssize_t)size : 0;
}

/* A parent may have left its pipe non-blocking, and stdio takes a full one for an error. */
static void make_stdout_wait(void)
{
    if (fcntl(STDOUT_FILENO, F_GETFL) & O_NONBLOCK)
        stdout =
            mem_check(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_blocking}));
}

void program_start(const char *name)
{
    program_invocation_short_name = (char *)name;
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
    return program_invocation_short_name;
}

void program_warn(const char *format, ...)
{
    char text[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    escape_in_place(text, strlen(text));
    status_line_clear();
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text);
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
        fatal_die_by(SIGPIPE);
    struct error error;
    error_errno(&error, "cannot write to stdout");
    return program_report(&error);
}

enum status program_conclude(bool done, const struct error *error)
{
    status_line_clear();
    return program_finish(done ? STATUS_DONE : program_report(error));
}
