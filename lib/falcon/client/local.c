#include "falcon/client/local.h"

#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/words.h"
#include "io/file.h"
#include "net/cpu.h"

#define START_TIMEOUT (60 * SECOND)

/* `socket_fd` is connected to the child's stdin and stdout. Each side sees it close as the other
 * ends. */
struct child {
    struct loop *loop;
    pid_t pid;
    int socket_fd;
    struct loop_watch watch;
    bool died;
};

struct local {
    struct child scheduler;
    struct child executor;
    struct local_places places;
    struct address address;
    struct local_executor settings;
    int64_t executor_started_at;
};

static void on_child_gone(void *context)
{
    struct child *child = context;
    loop_unwatch(child->loop, &child->watch);
    child->died = true;
}

/* The child gets its own process group, so Ctrl-C reaches only the submitter, which then ends
 * it. */
static int spawn(const char *path, char *const *argv, char *const *environment, int socket_fd,
                 pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, socket_fd, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int cause = posix_spawn(pid, path, &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static bool start_child(const struct local_places *places, struct child *child, char *const *argv,
                        struct error *error)
{
    char own_path[PATH_MAX] = "";
    int ends[2];
    if (readlink("/proc/self/exe", own_path, sizeof own_path - 1) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot prepare to run %s", argv[0]);
    AUTO_FREE char *path =
        mem_printf("%s/%s", places->programs ? places->programs : dirname(own_path), argv[0]);
    AUTO(buf_free) struct buf own = {0};
    AUTO(buf_free) struct buf changes = {0};
    AUTO(buf_free) struct buf words = {0};
    words_add_all(&own, environ);
    if (places->state_dir)
        buf_printf(&changes, "FALCON_DIR=%s%c", places->state_dir, 0);
    words_merge_environment(&words, buf_span(&own), buf_span(&changes));
    AUTO_FREE char **environment = words_vector(buf_span(&words));
    int cause = spawn(path, argv, environment, ends[1], &child->pid);
    if (cause)
        error_format(error, STATUS_SURROUNDINGS, cause, "cannot run %s, which a local job needs",
                     path);
    close(ends[1]);
    child->socket_fd = ends[0];
    loop_watch(child->loop, &child->watch, child->socket_fd, EPOLLIN, on_child_gone, child);
    return cause == 0;
}

static bool read_address(struct local *local, struct error *error)
{
    struct address_text said = {""};
    ssize_t got = file_wait(local->scheduler.socket_fd, POLLIN, clock_now() + START_TIMEOUT)
                      ? read(local->scheduler.socket_fd, said.text, sizeof said.text)
                      : 0;
    if (got <= 0)
        return error_system(error, "the private switch did not start");
    said.text[got - 1] = '\0';
    return address_parse(said.text, &local->address, error);
}

/* A limit on the slots leaves the host's other cpus to the tasks that ask for several. */
static unsigned count_cpus(uint16_t slots)
{
    unsigned found = cpu_count();
    return MAX(MIN(found, UINT16_MAX), slots);
}

static bool start_executor(struct local *local, struct error *error)
{
    local->executor_started_at = clock_now();
    AUTO(buf_free) struct buf words = {0};
    buf_printf(&words, "falcon-exec%c--private%c--switch=%s%c", 0, 0,
               address_format(local->address).text, 0);
    const struct local_executor *settings = &local->settings;
    if (settings->slots)
        buf_printf(&words, "--slots=%u%c--cpus=%u%c", (unsigned)settings->slots, 0,
                   count_cpus(settings->slots), 0);
    for (size_t i = 0; i < settings->named->named_count; i++)
        buf_printf(&words, "--resource=%s=%" PRIu32 "%c", settings->named->named[i].name,
                   settings->named->named[i].amount, 0);
    for (struct span rest = settings->plugins, path; words_next(&rest, &path);)
        buf_printf(&words, "--plugin=%s%c", path.data, 0);
    AUTO_FREE char **argv = words_vector(buf_span(&words));
    return start_child(&local->places, &local->executor, argv, error);
}

struct local *local_start(struct loop *loop, struct local_places places,
                          struct local_executor executor, struct address *address,
                          struct error *error)
{
    struct local *local = mem_new(struct local);
    local->places = places;
    local->settings = executor;
    local->scheduler = local->executor = (struct child){.loop = loop, .socket_fd = -1};
    if (start_child(
            &local->places, &local->scheduler,
            (char *[]){"falcon-swctl", "start", "--private", "--listen", "127.0.0.1:0", NULL},
            error) &&
        read_address(local, error) && start_executor(local, error)) {
        *address = local->address;
        return local;
    }
    local_stop(local);
    return NULL;
}

/* Closing is not enough if this program has forked, as the copy holds the socket too. */
static void hang_up(struct child *child)
{
    loop_unwatch(child->loop, &child->watch);
    if (child->socket_fd >= 0)
        shutdown(child->socket_fd, SHUT_RDWR);
    file_close(&child->socket_fd);
}

void local_dismiss(struct local *local)
{
    if (local)
        hang_up(&local->executor);
}

void local_stop(struct local *local)
{
    if (!local)
        return;
    if (local->scheduler.pid > 0) /* it has nothing to save */
        kill(local->scheduler.pid, SIGKILL);
    struct child *children[] = {&local->executor, &local->scheduler};
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        hang_up(children[i]);
    for (size_t i = 0; i < ARRAY_LENGTH(children); i++)
        if (children[i]->pid > 0)
            waitpid(children[i]->pid, NULL, 0);
    free(local);
}

static bool has_refused_input(const struct child *child)
{
    siginfo_t end = {0};
    return child->died && waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOWAIT) == 0 &&
           end.si_code == CLD_EXITED && end.si_status == STATUS_BAD_INPUT;
}

bool local_check(struct local *local, int64_t last_start, struct error *error)
{
    struct child *executor = &local->executor;
    if (executor->died && local->settings.plugins.size && last_start > local->executor_started_at) {
        file_close(&executor->socket_fd);
        waitpid(executor->pid, NULL, 0);
        *executor = (struct child){.loop = executor->loop, .socket_fd = -1};
        return start_executor(local, error);
    }
    if (has_refused_input(executor))
        return error_input(error, "the private executor did not start");
    if (local->scheduler.died || local->executor.died)
        return error_system(error, "the private %s has died",
                            local->scheduler.died ? "switch" : "executor");
    return true;
}
