#include "ocs/plan/urgent.h"

#include <sys/param.h>

#include "ocs/plan/greedy.h"

enum { WIDTH = 16 };

/* What the packet switch takes needs no night. With a tenth of the rate, the bonus is a quarter. */
static const double packet_discount = 30;

static int64_t load_of(const struct greedy *greedy, uint32_t line)
{
    const struct backlog *backlog = &greedy->draft->backlogs[line];
    return backlog->time +
           backlog->count * greedy->bonus[line < greedy->draft->problem->size ? ROW : COLUMN];
}

static void weigh_lines(struct greedy *greedy, double patience)
{
    uint32_t lines = problem_lines(greedy->draft->problem), most_entries = 1;
    int64_t heaviest = 0;
    for (uint32_t line = 0; line < lines; line++) {
        heaviest = MAX(heaviest, load_of(greedy, line));
        if (!greedy->may_share || line >= greedy->draft->problem->size)
            most_entries = MAX(most_entries, greedy->draft->backlogs[line].count);
    }
    double scale = patience * (double)heaviest / most_entries;
    for (uint32_t line = 0; line < lines; line++) {
        double root = scale / (scale + (double)(heaviest - load_of(greedy, line)));
        greedy->urgency[line] = root * root * root * root;
    }
}

/* A shared day cannot be cut short when the packet switch catches up, so it must end by then. */
static void look_ahead(struct greedy *greedy)
{
    const struct draft *draft = greedy->draft;
    int64_t useful = draft_earliest_dusk(draft) - draft->total - draft->problem->optics.night;
    greedy->longest = MIN(draft->problem->longest_day, MAX(1, useful));
}

void urgent_plan(struct draft *draft, const struct urgent_temper *temper)
{
    const struct problem *problem = draft->problem;
    struct greedy *greedy = greedy_create(draft, WIDTH);
    greedy->may_share = temper->may_share;
    greedy->bonus[COLUMN] = (int64_t)(temper->bonus * (double)problem->optics.night /
                                      (1 + packet_discount * problem_packet_share(problem)));
    greedy->bonus[ROW] = temper->may_share ? 0 : greedy->bonus[COLUMN];
    while (greedy_begin(greedy)) {
        weigh_lines(greedy, temper->patience);
        if (temper->may_share && problem->packet_rate)
            look_ahead(greedy);
        if (!draft->day_count)
            greedy_survey(greedy);
        greedy_climb(greedy);
        greedy_commit(greedy);
    }
    greedy_destroy(greedy);
}
