#include "falcon/exec/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "falcon/exec/launch.h"
#include "falcon/exec/process_tree.h"
#include "io/file.h"
#include "net/cpu.h"

struct process {
    pid_t pid; /* it is reaped late, so that no other group can get its id */
    struct exit_fd exit_fd;
    struct process_tree tree;
    bool reaped;
    int status;
    struct rusage usage;
    struct process_tree_usage before_signal; /* a signalled shell does not wait for its children */
    const struct task_cgroup *cgroup;        /* or NULL */

    /* What `launch` points to. */
    struct buf paths;
    struct buf argv; /* after an empty word, which makes room for argv[-1] */
    struct buf environment;
    struct buf directory;
    struct buf stdin_path;
    char **argv_room;
    struct launch launch;
};

/* There is only one of these in a process. */
static struct {
    struct rlimit file_limit;
    uint64_t ignored_signals;
    int null_fd;
    int clear_refs_fd; /* or -1 */
    pid_t pid;
    int timer_slack_ns;
} own;

/* A task that asked for a password would be stopped for ever, as it is not in the foreground. With
 * no terminal it fails instead. */
static void leave_terminal(void)
{
    int terminal = getsid(0) == getpid() ? -1 : open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal >= 0)
        ioctl(terminal, TIOCNOTTY);
    file_close(&terminal);
}

bool process_prepare(size_t descriptors, size_t *spare, struct error *error)
{
    own.file_limit = file_raise_limit();
    if (own.file_limit.rlim_max < descriptors)
        return error_system(error,
                            "the slots need %zu open files, and 'ulimit -Hn' allows %zu; raise it, "
                            "or use fewer slots",
                            descriptors, (size_t)own.file_limit.rlim_max);
    *spare = (size_t)own.file_limit.rlim_max - descriptors;
    for (int bit = 0; bit < 64; bit++) {
        /* sigaction() hides the C library's own two signals, which posix_spawn() leaves ignored. */
        sighandler_t action[4] = {SIG_DFL};
        syscall(SYS_rt_sigaction, bit + 1, NULL, action, sizeof own.ignored_signals);
        if (action[0] == SIG_IGN)
            own.ignored_signals |= UINT64_C(1) << bit;
    }
    leave_terminal();
    own.pid = getpid();
    /* The loop would otherwise change it for each short wait, and change it back. */
    own.timer_slack_ns = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, 1UL);
    own.clear_refs_fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    own.null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return own.null_fd >= 0 || error_errno(error, "cannot open /dev/null");
}

void process_restart(char *const *argv)
{
    setrlimit(RLIMIT_NOFILE, &own.file_limit);
    prctl(PR_SET_TIMERSLACK, (unsigned long)own.timer_slack_ns);
    if (cpu_unpinned())
        sched_setaffinity(0, sizeof(cpu_set_t), cpu_unpinned());
    execv("/proc/self/exe", argv);
}

static const char *search_path(struct span environment)
{
    for (struct span entry; words_next(&environment, &entry);)
        if (span_starts_with(entry, "PATH="))
            return entry.data + strlen("PATH=");
    return "/bin:/usr/bin";
}

/* An empty entry in PATH is the current directory. */
static void list_paths(struct buf *paths, const char *program, struct span environment)
{
    const char *entry = !*program || strchr(program, '/') ? "" : search_path(environment);
    for (bool more = true; more;) {
        size_t size = strcspn(entry, ":");
        buf_add(paths, (struct span){entry, size});
        buf_add_text(paths, size ? "/" : "");
        words_add(paths, span_of(program));
        more = entry[size] == ':';
        entry += size + 1;
    }
}

static ino_t inode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

/* At execve(), the kernel counts the peak of the memory that a process leaves as its own, and that
 * memory is the executor's. So the peak is first lowered to the present size; see proc(5). */
static void reset_own_peak(void)
{
    if (own.clear_refs_fd >= 0 && write(own.clear_refs_fd, "5", 1) < 0)
        file_close(&own.clear_refs_fd);
}

static void destroy(struct process *process)
{
    process_tree_free(&process->tree);
    file_close(&process->launch.cgroup_fd);
    exit_fd_close(&process->exit_fd);
    free(process->launch.paths);
    free(process->launch.environment);
    free(process->argv_room);
    buf_free(&process->paths);
    buf_free(&process->argv);
    buf_free(&process->environment);
    buf_free(&process->directory);
    buf_free(&process->stdin_path);
    free(process);
}

static bool apply_allotment(struct process *process, const struct allotment *allotment)
{
    if (CPU_COUNT(&allotment->binding.cpus))
        process->launch.cpus = &allotment->binding.cpus;
    if (!allotment->cgroup.path)
        return true;
    process->cgroup = &allotment->cgroup;
    process->launch.cgroup_fd = task_cgroup_open_entrance(process->cgroup);
    return process->launch.cgroup_fd >= 0;
}

struct process *process_start(const struct process_plan *plan, struct error *error)
{
    const struct message *job = plan->job;
    const struct message *grant = plan->grant;
    struct watchdog_slot *slot = plan->slot;
    struct process *process = mem_new(struct process);
    words_add(&process->argv, span_of(""));
    message_write_argv(grant, plan->slot_number, &process->argv);
    process->environment = plan->environment;
    buf_add(&process->directory, grant->cwd.size ? grant->cwd : job->cwd);
    if (grant->name.size && !grant->number)
        buf_add(&process->stdin_path, grant->name);
    list_paths(&process->paths, process->argv.data + 1, buf_span(&process->environment));
    process->argv_room = words_vector(buf_span(&process->argv));
    process->launch = (struct launch){
        .paths = words_vector(buf_span(&process->paths)),
        .argv = process->argv_room + 1,
        .environment = words_vector(buf_span(&process->environment)),
        .directory = buf_text(&process->directory),
        .stdin_path = process->stdin_path.size ? buf_text(&process->stdin_path) : NULL,
        .umask = (mode_t)job->umask,
        .parent = own.pid,
        .timer_slack_ns = own.timer_slack_ns,
        .standard_fds = {plan->input < 0 ? own.null_fd : plan->input, plan->outputs[0],
                         plan->outputs[1]},
        .cpus = cpu_unpinned(),
        .cgroup_fd = -1,
        .file_limit = {own.file_limit.rlim_cur, own.file_limit.rlim_max},
        .ignored_signals = own.ignored_signals,
        .slot = slot,
    };
    slot->pipes[0] = inode_of(plan->outputs[0]);
    slot->pipes[1] = inode_of(plan->outputs[1]);
    reset_own_peak();
    process->exit_fd.fd = -1;
    if (!plan->allotment || apply_allotment(process, plan->allotment))
        process->pid = launch_start(&process->launch, &process->exit_fd);
    if (process->pid > 0) {
        if (process->cgroup)
            file_close(&process->launch.cgroup_fd);
        watchdog_bind_group(slot, process->pid);
        process->tree.root =
            (struct process_tree_root){process->pid, {slot->pipes[0], slot->pipes[1]}};
        return process;
    }
    error_errno(error, "cannot start a process");
    destroy(process);
    return NULL;
}

int process_fd(const struct process *process)
{
    return process->exit_fd.fd;
}

bool process_has_exited(const struct process *process)
{
    siginfo_t info = {0};
    waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
}

void process_signal(struct process *process, int signal_number)
{
    if (signal_number == SIGTERM)
        process->before_signal = process_tree_measure(&process->tree);
    /* The process may not have made its group yet. */
    bool apart = !process->reaped && getpgid(process->pid) != process->pid;
    process_tree_signal(&process->tree, signal_number);
    if (apart)
        kill(process->pid, signal_number);
}

static uint64_t explain(const struct process *process, struct error *error)
{
    const struct launch *launch = &process->launch;
    const char *program = process->argv.data + 1;
    int stage = launch->slot->launch_stage;
    errno = launch->slot->launch_failure;
    bool missing = stage == LAUNCH_EXEC && errno == ENOENT;
    if (missing)
        error_system(error, "%.900s: command not found%s", program,
                     strchr(program, ' ') ? " (a command line needs --shell)" : "");
    else if (stage == LAUNCH_CGROUP)
        error_errno(error, "cannot enter the cgroup %.900s", process->cgroup->path);
    else if (stage == LAUNCH_CHDIR)
        error_errno(error, "cannot enter the directory %.900s", launch->directory);
    else if (stage == LAUNCH_STDIN && errno == ESPIPE)
        error_system(error, "%.900s cannot be a task's stdin, as it can be read only once",
                     launch->stdin_path);
    else if (stage == LAUNCH_STDIN)
        error_errno(error, "cannot read %.900s, the task's stdin", launch->stdin_path);
    else
        error_errno(error, "%.900s", program);
    return missing ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int reap(struct process *process)
{
    exit_fd_close(&process->exit_fd);
    if (!process->reaped)
        wait4(process->pid, &process->status, 0, &process->usage);
    process->reaped = true;
    return process->status;
}

bool process_has_survivors(struct process *process)
{
    reap(process);
    return process_tree_lives(&process->tree);
}

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)(time.tv_sec * SECOND + time.tv_usec * MICROSECOND);
}

void process_finish(struct process *process, struct message *result, struct error *error)
{
    struct watchdog_slot *slot = process->launch.slot;
    slot->group = 0;
    watchdog_bind_group(slot, 0);
    int status = reap(process);
    if (slot->launch_failure) {
        result->cause = CAUSE_NOT_STARTED;
        result->exit = explain(process, error);
        result->flags |= slot->launch_stage == LAUNCH_EXEC ? MESSAGE_BAD_PROGRAM : 0;
    } else if (WIFSIGNALED(status)) {
        result->cause = CAUSE_SIGNALED;
        result->signal = (uint64_t)WTERMSIG(status);
        result->exit = EXIT_SIGNALED + result->signal;
    } else {
        result->cause = CAUSE_EXITED;
        result->exit = (uint64_t)WEXITSTATUS(status);
    }
    if (result->cause != CAUSE_NOT_STARTED) {
        uint64_t cpu_ns = ns_of(process->usage.ru_utime) + ns_of(process->usage.ru_stime);
        result->cpu_ns = MAX(cpu_ns, process->before_signal.cpu_ns);
        result->max_rss_bytes =
            MAX((uint64_t)process->usage.ru_maxrss * 1024, process->before_signal.max_rss_bytes);
    }
    if (process->cgroup)
        task_cgroup_judge(process->cgroup, result);
    destroy(process);
}
