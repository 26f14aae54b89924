#include "a2a/opensm/plan_keeper.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "a2a/opensm/sm_headers.h"
#include "a2a/opensm/sm_log.h"
#include "base/clock.h"

#define FILE_SYSTEM_WAIT (2 * SECOND)

/* OpenSM reports no event when it hands the subnet over, so its state is polled. */
#define POLL_PERIOD (100 * MILLISECOND)

static struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){ns / SECOND, ns % SECOND};
}

static bool wait_for_change(struct plan_keeper *keeper, int64_t deadline)
{
    struct timespec end = timespec_of(deadline);
    return pthread_cond_clockwait(&keeper->changed, &keeper->mutex, CLOCK_MONOTONIC, &end) == 0;
}

static bool is_master(const struct plan_keeper *keeper)
{
    return __atomic_load_n(&keeper->subnet->sm_state, __ATOMIC_RELAXED) == IB_SMINFO_STATE_MASTER;
}

static bool is_locked(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    file_close(&fd);
    return locked;
}

/* On a full disk, a plan that cannot be renamed can still be deleted. */
static void remove_plan(struct plan_keeper *keeper, enum plan_keeper_removal removal)
{
    const char *path = keeper->paths.plan.text;
    if (keeper->published >= 0)
        flock(keeper->published, LOCK_UN); /* a child may have a copy of the descriptor */
    file_close(&keeper->published);
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        (removal == REMOVE_UNLOCKED && is_locked(path)))
        return;
    if (rename(path, keeper->paths.old.text) == 0 || unlink(path) == 0)
        sm_log_info("the plan is withdrawn");
    else if (errno != ENOENT)
        sm_log_error("cannot remove %s, which is out of date: %s", path, strerror(errno));
}

static bool is_published(const struct plan_keeper *keeper)
{
    struct stat own;
    struct stat found;
    return keeper->published >= 0 && fstat(keeper->published, &own) == 0 &&
           stat(keeper->paths.plan.text, &found) == 0 && own.st_dev == found.st_dev &&
           own.st_ino == found.st_ino;
}

static bool publish_draft(struct plan_keeper *keeper, struct error *error)
{
    const struct stored_plan_paths *paths = &keeper->paths;
    file_close(&keeper->published);
    keeper->published = open(paths->draft.text, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    flock(keeper->published, LOCK_EX | LOCK_NB); /* not every file system has locks */
    if (keeper->published < 0 || rename(paths->draft.text, paths->plan.text) < 0)
        return error_errno(error, "cannot write %s", paths->plan.text);
    sm_log_info(file_path("the plan is in %s", paths->plan.text).text);
    return true;
}

struct planning {
    const struct stored_plan_paths *paths;
    struct span routed;
};

static bool plan_in_child(const void *context, struct buf *result, struct error *error)
{
    const struct planning *planning = context;
    return stored_plan_draft(planning->paths, planning->routed, error);
}

/* Returns whether it has started one. A removal that was asked for meanwhile comes first. */
static bool start_planner(struct plan_keeper *keeper, struct child *child)
{
    pthread_mutex_lock(&keeper->mutex);
    if (!keeper->removal) {
        struct planning planning = {&keeper->paths, keeper->routed};
        struct error error;
        if (!child_start(child, (struct child_job){"a2a-planner", plan_in_child, &planning},
                         &error))
            sm_log_error("there is no plan: %s", error.text);
        keeper->routed = (struct span){0};
        keeper->planner = child->pid;
    }
    pthread_mutex_unlock(&keeper->mutex);
    return child->pid;
}

/* If the plan is withdrawn just as it is published, plan_keeper_withdraw() waits for both. */
static void run_planner(struct plan_keeper *keeper)
{
    struct child child = {0};
    if (!start_planner(keeper, &child))
        return;
    struct error error;
    bool done = child_listen(&child, NEVER, &error);
    pthread_mutex_lock(&keeper->mutex);
    keeper->planner = 0;
    bool is_overtaken = keeper->removal || !is_master(keeper);
    pthread_mutex_unlock(&keeper->mutex);
    child_finish(&child, &error);
    if (is_overtaken)
        sm_log_info("planning is abandoned");
    else if (!done || !publish_draft(keeper, &error))
        sm_log_error("there is no plan: %s", error.text);
    unlink(keeper->paths.draft.text);
}

/* These two are called with the mutex, and release it while they work. */
static void serve_removal(struct plan_keeper *keeper)
{
    enum plan_keeper_removal removal = keeper->removal;
    pthread_mutex_unlock(&keeper->mutex);
    remove_plan(keeper, removal);
    pthread_mutex_lock(&keeper->mutex);
    if (keeper->removal == removal)
        keeper->removal = REMOVE_NOTHING;
    pthread_cond_broadcast(&keeper->changed);
}

static void serve_planning(struct plan_keeper *keeper)
{
    pthread_mutex_unlock(&keeper->mutex);
    bool is_done = is_published(keeper);
    if (!is_done)
        run_planner(keeper);
    pthread_mutex_lock(&keeper->mutex);
    if (is_done && !keeper->removal)
        keeper->routed = (struct span){0};
}

/* The caller has the mutex. */
static void request_removal(struct plan_keeper *keeper, enum plan_keeper_removal removal)
{
    keeper->routed = (struct span){0};
    if (removal > keeper->removal)
        keeper->removal = removal;
    if (keeper->planner)
        kill(keeper->planner, SIGKILL);
    pthread_cond_broadcast(&keeper->changed);
}

static void *serve(void *context)
{
    struct plan_keeper *keeper = context;
    pthread_mutex_lock(&keeper->mutex);
    for (bool was_master = true;;) {
        bool master = is_master(keeper);
        if (was_master && !master)
            request_removal(keeper, REMOVE_UNLOCKED);
        was_master = master;
        if (keeper->removal)
            serve_removal(keeper);
        else if (keeper->routed.size)
            serve_planning(keeper);
        else if (keeper->is_stopping)
            break;
        else
            wait_for_change(keeper, clock_now() + POLL_PERIOD);
    }
    pthread_mutex_unlock(&keeper->mutex);
    file_close(&keeper->published);
    return NULL;
}

bool plan_keeper_start(struct plan_keeper *keeper, const char *path, const struct osm_subn *subnet,
                       struct error *error)
{
    *keeper = (struct plan_keeper){.subnet = subnet,
                                   .published = -1,
                                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                                   .changed = PTHREAD_COND_INITIALIZER};
    keeper->paths = stored_plan_paths_of(path, cl_ntoh64(subnet->sm_port_guid));
    errno = pthread_create(&keeper->thread, NULL, serve, keeper);
    return !errno || error_errno(error, "cannot start a thread");
}

void plan_keeper_publish(struct plan_keeper *keeper, struct span routed)
{
    pthread_mutex_lock(&keeper->mutex);
    keeper->routed = routed;
    pthread_cond_broadcast(&keeper->changed);
    pthread_mutex_unlock(&keeper->mutex);
}

/* While a planner runs there is no plan, and so nothing to wait for. */
void plan_keeper_withdraw(struct plan_keeper *keeper)
{
    pthread_mutex_lock(&keeper->mutex);
    request_removal(keeper, REMOVE_ANY);
    int64_t deadline = clock_now() + FILE_SYSTEM_WAIT;
    while (keeper->removal && !keeper->planner && wait_for_change(keeper, deadline)) {
    }
    if (keeper->removal && !keeper->planner)
        sm_log_error("the file system of %s does not answer; the plan is removed when it does",
                     keeper->paths.plan.text);
    pthread_mutex_unlock(&keeper->mutex);
}

bool plan_keeper_stop(struct plan_keeper *keeper, bool leave_plan)
{
    pthread_mutex_lock(&keeper->mutex);
    if (!leave_plan)
        request_removal(keeper, REMOVE_UNLOCKED);
    keeper->is_stopping = true;
    pthread_cond_broadcast(&keeper->changed);
    pthread_mutex_unlock(&keeper->mutex);
    struct timespec end = timespec_of(clock_date() + FILE_SYSTEM_WAIT);
    return pthread_timedjoin_np(keeper->thread, NULL, leave_plan ? NULL : &end) == 0;
}
