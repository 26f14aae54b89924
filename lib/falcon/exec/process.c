#include "falcon/exec/process.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

/* Process-wide by nature. */
static struct {
    struct rlimit file_limit;
    sigset_t ignored;
    int null_fd;
} own;

struct failure {
    enum { NONE, IN_SETUP, IN_CHDIR, IN_EXEC } stage;
    int cause;
};

/* A task that asked for a password would be stopped for ever, as it is not in the foreground. With
 * no terminal it fails instead. */
static void leave_terminal(void)
{
    int terminal = getsid(0) == getpid() ? -1 : open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal >= 0)
        ioctl(terminal, TIOCNOTTY);
    file_close(&terminal);
}

bool process_prepare(size_t descriptors, struct error *error)
{
    own.file_limit = file_raise_limit();
    if (own.file_limit.rlim_max < descriptors)
        return error_system(error,
                            "the slots need %zu open files, and 'ulimit -Hn' allows %zu; raise it, "
                            "or use fewer slots",
                            descriptors, (size_t)own.file_limit.rlim_max);
    sigemptyset(&own.ignored);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&own.ignored, number);
    }
    leave_terminal();
    own.null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return own.null_fd >= 0 || error_errno(error, "cannot open /dev/null");
}

static bool set_up_child(const struct process_setup *setup)
{
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&own.ignored, number) == 1)
            signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    umask(setup->umask);
    return setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
           dup2(own.null_fd, STDIN_FILENO) >= 0 && dup2(setup->outputs[0], STDOUT_FILENO) >= 0 &&
           dup2(setup->outputs[1], STDERR_FILENO) >= 0 &&
           setrlimit(RLIMIT_NOFILE, &own.file_limit) == 0 &&
           sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static _Noreturn void run_child(const struct process_setup *setup, volatile struct failure *failure)
{
    if (!set_up_child(setup)) {
        failure->stage = IN_SETUP;
    } else if (chdir(setup->directory) < 0) {
        failure->stage = IN_CHDIR;
    } else {
        execvp(setup->argv[0], setup->argv);
        failure->stage = IN_EXEC;
    }
    failure->cause = errno;
    _exit(PROCESS_CANNOT_RUN);
}

/* Making the process is most of what a short task costs. vfork() takes a tenth less time than
 * posix_spawn(), which could not set the umask, the limit or the death signal either. */
static pid_t spawn(const struct process_setup *setup, volatile struct failure *failure)
{
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        run_child(setup, failure); // NOLINT(clang-analyzer-unix.Vfork)
    if (pid < 0)
        *failure = (struct failure){IN_SETUP, errno};
    return pid;
}

static int explain(const struct process_setup *setup, struct failure failure, struct error *error)
{
    const char *program = setup->argv[0];
    errno = failure.cause;
    if (failure.stage == IN_SETUP)
        error_errno(error, "cannot start a process");
    else if (failure.stage == IN_CHDIR)
        error_errno(error, "cannot enter the directory %.900s", setup->directory);
    else if (failure.cause != ENOENT)
        error_errno(error, "%.900s", program);
    else if (strchr(program, ' '))
        error_system(error, "%.900s: command not found (a command line needs --shell)", program);
    else
        error_system(error, "%.900s: command not found", program);
    bool missing = failure.stage == IN_EXEC && failure.cause == ENOENT;
    return missing ? PROCESS_NOT_FOUND : PROCESS_CANNOT_RUN;
}

pid_t process_start(const struct process_setup *setup, int *exit_status, struct error *error)
{
    volatile struct failure failure = {NONE, 0};
    char **own_environment = environ;
    environ = setup->environment; /* execvp() takes PATH from here */
    pid_t pid = spawn(setup, &failure);
    environ = own_environment;
    if (failure.stage == NONE)
        return pid;
    if (pid > 0)
        waitpid(pid, NULL, 0);
    *exit_status = explain(setup, failure, error);
    return -1;
}

uint16_t process_cores(void)
{
    cpu_set_t cores;
    bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
    return (uint16_t)(known ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN));
}
