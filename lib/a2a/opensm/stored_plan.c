#include "a2a/opensm/stored_plan.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "a2a/check/check.h"
#include "a2a/opensm/child.h"
#include "a2a/opensm/routed.h"
#include "a2a/plan_file.h"
#include "a2a/planners/planner.h"
#include "a2a/tables/routing.h"
#include "base/clock.h"
#include "base/mem.h"

enum { NICENESS = 10 };

struct stored {
    struct plan *plan; /* or NULL */
    struct fabric *fabric;
};

static void stored_free(struct stored *stored)
{
    plan_destroy(stored->plan);
    fabric_destroy(stored->fabric);
}

struct stored_plan_paths stored_plan_paths_of(const char *path, uint64_t port_guid)
{
    return (struct stored_plan_paths){file_path("%s", path), file_path("%s.old", path),
                                      file_path("%s.new-%016" PRIx64, path, port_guid)};
}

static struct stored read_valid(const char *path)
{
    struct stored stored = {0};
    struct error error;
    stored.plan = plan_file_read(path, &stored.fabric, &error);
    if (stored.plan &&
        (check_plan(stored.plan, stored.fabric, &error) || error_context(&error, "%s", path)))
        return stored;
    if (access(path, F_OK) == 0)
        child_complain(&error, "it is not used");
    stored_free(&stored);
    return (struct stored){0};
}

bool stored_plan_recall(const struct stored_plan_paths *paths, struct buf *out, struct error *error)
{
    AUTO(stored_free) struct stored stored = read_valid(paths->plan.text);
    if (!stored.plan)
        stored = read_valid(paths->old.text);
    if (stored.plan && stored.plan->tables)
        routed_write(out, stored.plan->tables);
    return true;
}

/* Makes stdout the draft. Whatever OpenSM's umask is, all users can read it. */
static bool open_draft(const struct stored_plan_paths *paths, struct error *error)
{
    struct stat status;
    if (lstat(paths->plan.text, &status) == 0 && !S_ISREG(status.st_mode))
        return error_input(error, "%s is not a regular file", paths->plan.text);
    umask(022);
    struct file_path copy = paths->plan;
    if (!file_make_directory(dirname(copy.text), 0755, error))
        return false;
    unlink(paths->draft.text);
    int fd = open(paths->draft.text, O_WRONLY | O_CREAT | O_EXCL, 0644);
    bool done = (fd >= 0 && dup2(fd, STDOUT_FILENO) >= 0) ||
                error_errno(error, "cannot write %s", paths->draft.text);
    file_close(&fd);
    return done;
}

static bool write_draft(const struct stored *stored, const char *path, struct error *error)
{
    struct output *output = output_open(NULL, error);
    if (output)
        plan_file_write(stored->plan, stored->fabric, output);
    if (!output_finish(output, true, error))
        return error_context(error, "%s", path);
    return fsync(STDOUT_FILENO) == 0 || error_errno(error, "cannot write %s", path);
}

static bool has_grown(const struct fabric *old, const struct fabric *new)
{
    AUTO(match_free) struct match match = match_fabrics(old, new);
    return new->rank_count > old->rank_count ||
           routing_change_of(&match, old, new) == ROUTING_GROWN;
}

/* Takes over both. `fresh` may be NULL. */
static struct plan *keep_shorter(struct plan *kept, struct plan *fresh)
{
    bool is_shorter = fresh && fresh->phase_count < kept->phase_count;
    plan_destroy(is_shorter ? kept : fresh);
    return is_shorter ? fresh : kept;
}

/* The tables have no credit loop, so where they take detours, those are safe. */
static struct plan *plan_phases(const struct routed *routed, const struct stored *old,
                                struct error *error)
{
    struct network *network = network_create(routed->fabric, true, error);
    if (!network)
        return NULL;
    struct tables *tables = tables_resize(routed->tables, 0);
    struct planner_options options = {.method = METHOD_OPTIMAL,
                                      .tables = tables,
                                      .keep_tables = true,
                                      .old = old->plan,
                                      .old_fabric = old->fabric};
    struct planner_context context = {.random = {1},
                                      .time_limit_ns = 20 * SECOND,
                                      .warn = child_warn,
                                      .progress = planner_context_ignore_progress};
    struct plan *plan = planner_run(network, &options, context, error);
    /* Otherwise the phases that each failure or reboot adds would stay for good. */
    if (plan && !plan->optimal && old->plan && has_grown(old->fabric, routed->fabric)) {
        options.old = NULL;
        plan = keep_shorter(plan, planner_run(network, &options, context, error));
    }
    tables_destroy(tables);
    network_destroy(network);
    return plan;
}

static bool check_rank_count(const struct fabric *fabric, struct error *error)
{
    if (fabric->rank_count > FABRIC_HOSTS_MAX)
        return error_input(error,
                           "there are %u hosts, and the limit is 8,192; pick some with a2a-hosts",
                           fabric->rank_count);
    return fabric->rank_count || error_no(error, "no host takes part");
}

bool stored_plan_draft(const struct stored_plan_paths *paths, struct span bytes,
                       struct error *error)
{
    setpriority(PRIO_PROCESS, 0, NICENESS);
    AUTO(routed_free) struct routed routed = {0};
    if (!routed_read(&routed, bytes, error) || !check_rank_count(routed.fabric, error) ||
        !open_draft(paths, error))
        return false;
    AUTO(stored_free) struct stored old = read_valid(paths->old.text);
    struct stored new = {plan_phases(&routed, &old, error), routed.fabric};
    bool done = new.plan &&check_plan(new.plan, new.fabric, error) &&
                write_draft(&new, paths->draft.text, error);
    if (done)
        child_tell("planned %u hosts in %u phases; the lower bound is %u", new.fabric->rank_count,
                   new.plan->phase_count, new.plan->proof.phases);
    plan_destroy(new.plan);
    return done;
}
