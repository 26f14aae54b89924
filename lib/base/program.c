#include "base/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char *own_name = "falcon";

void program_start(const char *name)
{
    own_name = name;
    /* Read-only, so that writing to a closed stdout still fails. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            _exit(STATUS_SURROUNDINGS);
    /* A parent that ignores SIGCHLD would leave no exit status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    /* A file size limit is then an error to report, as a full disk is. */
    signal(SIGXFSZ, SIG_IGN);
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
    fprintf(stderr, "%s: %s\n", own_name, text);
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
