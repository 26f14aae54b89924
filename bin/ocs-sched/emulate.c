#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fatal.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "commands.h"
#include "io/file.h"
#include "ocs/online/emulator.h"
#include "ocs/report/run_report.h"
#include "run_options.h"

/* The default of --small: a TCP acknowledgement, with room for its options. */
enum { SMALL_FRAME = 128 };

struct session {
    struct request *request;
    struct run_options run;
    struct emulator_options options;
    const char *capture_path;
    int64_t length;
    int64_t busy_poll;
    char **command;

    struct loop *loop;
    struct emulator *emulator;
    pid_t child;    /* 0 unless the command is running */
    bool has_group; /* the command leads a process group of its own */
    bool was_cut_off;
    int child_fd; /* receives SIGCHLD */
    struct loop_watch child_watch;
    int child_status;
    int signal_number;
};

/* For clean_up_at_death(). */
static const struct session *running;

static bool is_stdout(const char *path)
{
    return !path || strcmp(path, "-") == 0 || file_paths_are_same(path, "/dev/stdout");
}

static bool captures_to_stdout(const struct session *session)
{
    return session->capture_path && is_stdout(session->capture_path);
}

static void parse(struct session *session, int argc, char **argv)
{
    struct emulator_options *options = &session->options;
    const struct options_entry own[] = {
        {"ports", 0, "N", "how many hosts (default 4)", options_set_u32_positive, &options->ports},
        {"prefix", 0, "NAME", "of their namespaces (default ocs: ocs0, ocs1 and so on)",
         options_set_text, &options->prefix},
        {"buffer", 0, "SIZE", "of each queue (default 1MB)", options_set_size, &options->buffer},
        {"mtu", 0, "N", "of the hosts' devices (default 1500)", options_set_u32_positive,
         &options->mtu},
        {"write", 'w', "FILE", "capture the frames as they are delivered", options_set_text,
         &session->capture_path},
        {"for", 0, "T", "stop after T", options_set_timeout, &session->length},
        {"busy-poll", 0, "T", "spin for T before each sleep, to keep better time",
         options_set_duration, &session->busy_poll},
        {0},
    };
    options_list_add(&session->request->options, own);
    run_options_add(&session->run, session->request);
    session->command = command_line_parse(
        &(struct command_line){
            "Join hosts in network namespaces through an emulated switch. It takes root.\n\n"
            "  ocs-sched emulate --algo scst --rate 100M --night 1ms -- ip netns exec ocs0 ping "
            "-c3 10.77.0.2\n\n"
            "Usage: ocs-sched emulate [OPTION]... [--] [COMMAND [ARG]...]\n",
            session->request->options.entries, true},
        argc, argv);
    struct online_settings *settings = &session->run.settings;
    if (settings->optics.packet_rate && settings->small == RUN_OPTIONS_NO_SIZE)
        settings->small = SMALL_FRAME;
    run_options_resolve(&session->run, false);
    run_options_refuse_unused(&session->run, 1U << settings->algo);
}

static void check_usage(const struct session *session)
{
    const struct emulator_options *options = &session->options;
    const struct optics *optics = &session->run.settings.optics;
    if (options->ports < 2 || options->ports > EMULATOR_PORTS_MAX)
        command_line_fail("--ports must be from 2 to %d", EMULATOR_PORTS_MAX);
    if (options->mtu < 576 || options->mtu > 65000)
        command_line_fail("--mtu must be from 576 to 65000");
    if (options->buffer < options->mtu + 14)
        command_line_fail("--buffer must hold a frame of %u bytes", options->mtu + 14);
    if (strchr(options->prefix, '/') || strlen(options->prefix) > 100)
        command_line_fail("--prefix must be a short name without a slash");
    if (optics->night + optics_day(optics) < 10 * MICROSECOND)
        command_line_fail(
            "a night and a day must last 10us together, or they cannot be run in real time");
    if (file_outputs_clash(session->capture_path, session->request->output_path))
        command_line_fail("--write and -o name one file");
    if (captures_to_stdout(session) && is_stdout(session->request->output_path))
        command_line_fail("the capture goes to stdout, so the report needs -o");
}

static void signal_command(const struct session *session, int signal_number)
{
    if (session->child)
        kill(session->has_group ? -session->child : session->child, signal_number);
}

static void clean_up_at_death(void)
{
    signal_command(running, SIGTERM);
    emulator_remove_names(running->emulator);
}

static void reap_command(struct session *session)
{
    signal_command(session, SIGTERM); /* ends what the command has left running */
    waitpid(session->child, &session->child_status, 0);
    session->child = 0;
    loop_unwatch(session->loop, &session->child_watch);
    file_close(&session->child_fd);
}

/* SIGCHLD also comes when the command is stopped or continued. */
static void on_child_signal(void *context)
{
    struct session *session = context;
    struct signalfd_siginfo unused;
    siginfo_t status = {0};
    if (read(session->child_fd, &unused, sizeof unused) > 0 &&
        waitid(P_PID, (id_t)session->child, &status, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        status.si_pid)
        reap_command(session);
}

/* A pidfd would be simpler, but needs Linux 5.3. */
static bool watch_for_sigchld(struct session *session, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    session->child_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (session->child_fd < 0)
        return error_errno(error, "cannot watch %s", session->command[0]);
    loop_watch(session->loop, &session->child_watch, session->child_fd, EPOLLIN, on_child_signal,
               session);
    return true;
}

/* The command must not inherit the signals that the loop has blocked. At a terminal it stays in
 * our process group, so that it can be a shell. */
static bool start_command(struct session *session, struct error *error)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    session->has_group = !isatty(STDIN_FILENO);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK |
                                              (session->has_group ? POSIX_SPAWN_SETPGROUP : 0));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (captures_to_stdout(session) ||
        (session->request->json && is_stdout(session->request->output_path)))
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    int failure = posix_spawnp(&session->child, session->command[0], &actions, &attributes,
                               session->command, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        return true;
    errno = failure;
    session->child = 0;
    return error_input_errno(error, "cannot run %s", session->command[0]);
}

/* Ends the command. The network stays up meanwhile, so that connections can be closed. */
static void end_command(struct session *session)
{
    struct error unused;
    int64_t deadline = clock_now() + 2 * SECOND;
    signal_command(session, SIGTERM);
    for (bool going = true; going && session->child && clock_now() < deadline;)
        going = loop_step(session->loop, deadline, &unused);
    if (session->child) {
        signal_command(session, SIGKILL);
        reap_command(session);
    }
    session->was_cut_off = true;
}

static bool run_network(struct session *session, struct error *error)
{
    const struct emulator_options *options = &session->options;
    bool going = !session->command[0] ||
                 (watch_for_sigchld(session, error) && start_command(session, error));
    if (!session->command[0])
        program_warn("ready: %1$s0 to %1$s%2$u are 10.77.0.1 to 10.77.0.%3$u", options->prefix,
                     options->ports - 1, options->ports);
    prctl(PR_SET_TIMERSLACK, 1);
    loop_prefer_latency();
    loop_set_busy_poll(session->loop, session->busy_poll);
    int64_t end = session->length ? clock_now() + session->length : NEVER;
    while (going && (session->child || !session->command[0]) && clock_now() < end &&
           !session->signal_number) {
        going = loop_step(session->loop, end, error);
        session->signal_number = loop_take_signal(session->loop);
    }
    if (session->child)
        end_command(session);
    return going;
}

static bool emulate(struct session *session, struct emulator_result *result, struct error *error)
{
    struct output **capture = &session->options.capture;
    if (session->capture_path && !(*capture = output_open(session->capture_path, error)))
        return false;
    session->loop = loop_create(error);
    if (session->loop && loop_catch_signals(session->loop, error))
        session->emulator =
            emulator_create(session->loop, &session->run.settings, &session->options, error);
    struct emulator *emulator = session->emulator;
    running = session;
    output_at_death(emulator ? clean_up_at_death : NULL);
    bool done = emulator && run_network(session, error);
    if (done)
        *result = emulator_result(emulator);
    output_at_death(NULL);
    running = NULL;
    emulator_destroy(emulator);
    loop_destroy(session->loop);
    return *capture ? output_finish(*capture, done, error) : done;
}

bool command_emulate(int argc, char **argv, struct request *request, struct error *error)
{
    struct session session = {
        request, .options = {.ports = 4, .prefix = "ocs", .buffer = 1000000, .mtu = 1500}};
    parse(&session, argc, argv);
    check_usage(&session);
    struct output *output = output_open(request->output_path, error);
    struct emulator_result result;
    bool done = output && emulate(&session, &result, error);
    if (done)
        run_report_emulation(output_buffer(output), &session.run.settings, &result, request->json);
    if (!output_finish(output, done, error))
        return false;
    if (session.signal_number)
        fatal_die_by(session.signal_number);
    if (session.was_cut_off)
        return error_no(error, "%s did not end within --for", session.command[0]);
    if (WIFSIGNALED(session.child_status))
        return error_no(error, "%s was killed by signal %d", session.command[0],
                        WTERMSIG(session.child_status));
    return !session.child_status || error_no(error, "%s exited with %d", session.command[0],
                                             WEXITSTATUS(session.child_status));
}
