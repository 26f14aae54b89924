#include "ocs/plan/bound_greedy.h"

#include <sys/param.h>

#include "ocs/plan/greedy.h"

enum { WIDTH = 16 };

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

void bound_greedy_plan(struct partial_schedule *partial, const struct bound_greedy_tuning *tuning)
{
    const struct problem *problem = partial->problem;
    struct greedy *greedy = greedy_create(partial, WIDTH);
    greedy->multicast = tuning->multicast;
    greedy->bonus[COLUMN] = (int64_t)(tuning->bonus * (double)problem->optics.night /
                                      (1 + packet_discount * problem_packet_share(problem)));
    greedy->bonus[ROW] = tuning->multicast ? 0 : greedy->bonus[COLUMN];
    while (greedy_begin(greedy)) {
        weigh_ports(greedy, tuning->slack_scale);
        if (tuning->multicast && problem->packet_rate)
            look_ahead(greedy);
        if (!partial->day_count)
            greedy_scan(greedy);
        greedy_climb(greedy);
        greedy_commit(greedy);
    }
    greedy_destroy(greedy);
}
