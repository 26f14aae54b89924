#include "ocs/plan/best.h"

#include <sys/param.h>

#include "base/mem.h"
#include "ocs/plan/bvn_solstice.h"
#include "ocs/plan/eclipse.h"
#include "ocs/plan/greedy.h"
#include "ocs/plan/local_search.h"
#include "ocs/plan/scst.h"

enum {
    GREEDY_WIDTH = 16, /* the candidates of each port */

    /* No tuning suits every demand. All are tried between these sizes: fewer entries do not need
     * it, and more would take too long. */
    VARIED_ENTRIES_MIN = 40,
    VARIED_ENTRIES_MAX = 1400,

    /* With more entries, eclipse can take many seconds to lose to a nearly perfect schedule. */
    EXHAUSTIVE_ENTRIES_MAX = 4096,
};

struct tuning {
    double slack_scale; /* a port with this many mean entries of slack has priority 1/16 */
    double bonus;       /* for finishing an entry, in nights */
    bool multicast;     /* a sender may have several receivers */
};

static const struct tuning tunings[] = {
    {.slack_scale = 1.5, .bonus = 0.8},
    {.slack_scale = 1.0, .bonus = 0.5},
    {.slack_scale = 2.0, .bonus = 1.0},
    {.slack_scale = 1.2, .bonus = 1.0},
};

static const struct tuning multicast_tunings[] = {
    {.slack_scale = 4, .bonus = 0.5, .multicast = true},
    {.slack_scale = 20, .bonus = 0.8, .multicast = true},
    {.slack_scale = 1, .bonus = 0.3, .multicast = true},
};

/* Traffic that goes by packet needs no night, so a packet switch lowers the bonus. One with a tenth
 * of the rate lowers it to a quarter. */
static const double packet_discount = 30;

static int64_t load_of(const struct greedy *greedy, uint32_t port)
{
    const struct partial_backlog *backlog = &greedy->partial->backlogs[port];
    return backlog->time +
           backlog->count * greedy->bonus[port < greedy->partial->problem->size ? ROW : COLUMN];
}

static void weigh_ports(struct greedy *greedy, double slack_scale)
{
    uint32_t ports = problem_ports(greedy->partial->problem), most_entries = 1;
    int64_t heaviest = 0;
    for (uint32_t port = 0; port < ports; port++) {
        heaviest = MAX(heaviest, load_of(greedy, port));
        if (!greedy->multicast || port >= greedy->partial->problem->size)
            most_entries = MAX(most_entries, greedy->partial->backlogs[port].count);
    }
    double scale = slack_scale * (double)heaviest / most_entries;
    for (uint32_t port = 0; port < ports; port++) {
        double root = scale / (scale + (double)(heaviest - load_of(greedy, port)));
        greedy->priority[port] = root * root * root * root;
    }
}

/* Limits the next day to the time at which the packet switch would catch up, since a multicast day
 * cannot be cut short afterwards. */
static void look_ahead(struct greedy *greedy)
{
    const struct partial_schedule *partial = greedy->partial;
    int64_t useful =
        partial_schedule_next_day_end(partial) - partial->total - partial->problem->optics.night;
    greedy->longest = MIN(partial->problem->longest_day, MAX(1, useful));
}

/* Like Eclipse, this takes the best next day, but it measures progress by the fall in the lower
 * bound of the remaining demand. So finishing an entry saves a night, and a port with less slack
 * has a higher priority. */
static struct partial_schedule *plan_greedily(const struct problem *problem,
                                              const struct tuning *tuning, int64_t cutoff)
{
    struct partial_schedule *partial = partial_schedule_create(problem, cutoff);
    AUTO(greedy_free) struct greedy greedy = greedy_create(partial, GREEDY_WIDTH);
    greedy.multicast = tuning->multicast;
    greedy.bonus[COLUMN] = (int64_t)(tuning->bonus * (double)problem->optics.night /
                                     (1 + packet_discount * problem_packet_share(problem)));
    greedy.bonus[ROW] = tuning->multicast ? 0 : greedy.bonus[COLUMN];
    while (greedy_begin(&greedy)) {
        weigh_ports(&greedy, tuning->slack_scale);
        if (tuning->multicast && problem->packet_rate)
            look_ahead(&greedy);
        if (!partial->day_count)
            greedy_scan(&greedy);
        greedy_climb(&greedy);
        greedy_commit(&greedy);
    }
    return partial;
}

static int64_t total_of(const struct partial_schedule *partial)
{
    return partial && partial->state == PARTIAL_DONE ? partial->total : NEVER;
}

static struct partial_schedule *try_planner(struct partial_schedule *incumbent,
                                            const struct problem *problem, partial_planner *plan)
{
    struct partial_schedule *other = partial_schedule_create(problem, total_of(incumbent));
    plan(other);
    return partial_schedule_keep_better(incumbent, other);
}

static struct partial_schedule *first_schedule(const struct problem *problem, int64_t bound)
{
    struct partial_schedule *best = NULL;
    if (!problem->optics.night) /* without nights, bvn is optimal */
        best = try_planner(best, problem, bvn_plan);
    bool is_varied = problem->count >= VARIED_ENTRIES_MIN && problem->count <= VARIED_ENTRIES_MAX;
    size_t count = is_varied ? ARRAY_LENGTH(tunings) : 1;
    for (size_t i = 0; i < count && !local_search_is_near(total_of(best), bound); i++)
        best =
            partial_schedule_keep_better(best, plan_greedily(problem, &tunings[i], total_of(best)));
    return best;
}

static struct partial_schedule *improve(struct partial_schedule *partial, int64_t bound)
{
    return partial->state == PARTIAL_DONE ? local_search_run(partial, bound) : partial;
}

static bool is_good_enough(const struct partial_schedule *best, int64_t bound)
{
    return total_of(best) == bound || (best->problem->count > EXHAUSTIVE_ENTRIES_MAX &&
                                       local_search_is_near(total_of(best), bound));
}

static struct partial_schedule *plan_unicast(const struct problem *problem, int64_t bound)
{
    partial_planner *const others[] = {bvn_plan, solstice_plan, scst_plan, eclipse_plan};
    struct partial_schedule *best = improve(first_schedule(problem, bound), bound);
    int64_t own = total_of(best);
    for (size_t i = 0; i < ARRAY_LENGTH(others) && !is_good_enough(best, bound); i++)
        best = try_planner(best, problem, others[i]);
    return total_of(best) < own ? improve(best, bound) : best;
}

static struct partial_schedule *plan_multicast(const struct problem *problem)
{
    struct partial_schedule *best = NULL;
    size_t count = problem->count <= VARIED_ENTRIES_MAX ? ARRAY_LENGTH(multicast_tunings) : 1;
    for (size_t i = 0; i < count; i++)
        best = partial_schedule_keep_better(best,
                                            plan_greedily(problem, &multicast_tunings[i], NEVER));
    return best;
}

struct partial_schedule *best_plan(const struct problem *problem)
{
    int64_t unicast_bound = problem_lower_bound(problem, false);
    if (!problem->optics.multicast)
        return plan_unicast(problem, unicast_bound);
    struct partial_schedule *shared = plan_multicast(problem);
    if (total_of(shared) < unicast_bound)
        return shared;
    return partial_schedule_keep_better(plan_unicast(problem, unicast_bound), shared);
}
