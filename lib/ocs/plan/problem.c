#include "ocs/plan/problem.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

/* Until number_lines(), an entry's lines are its ports. */
static void gather_entries(struct problem *problem, const struct demand *demand)
{
    for (uint16_t sender = 0; sender < demand->ports; sender++) {
        for (uint16_t receiver = 0; receiver < demand->ports; receiver++) {
            uint64_t bytes = *demand_at(demand, sender, receiver);
            if (bytes && sender != receiver)
                *mem_append(problem->entries, problem->count) = (struct entry){
                    bytes, nanobits_time(nanobits_of(bytes), problem->rate), {sender, receiver}};
        }
    }
}

static void number_lines(struct problem *problem)
{
    uint16_t(*rank)[SIDES] = mem_alloc(problem->ports, sizeof *rank); /* from 1, if it is used */
    uint16_t used[SIDES] = {0};
    for (uint32_t i = 0; i < problem->count; i++)
        for (int side = 0; side < SIDES; side++)
            rank[problem->entries[i].line[side]][side] = 1;
    for (uint32_t port = 0; port < problem->ports; port++)
        for (int side = 0; side < SIDES; side++)
            rank[port][side] = rank[port][side] ? ++used[side] : 0;
    problem->size = MAX(used[ROW], used[COLUMN]);
    problem->port_of = mem_array(uint16_t, problem_lines(problem));
    for (uint32_t i = 0; i < problem->count; i++) {
        for (uint32_t side = 0; side < SIDES; side++) {
            uint16_t *line = &problem->entries[i].line[side], port = *line;
            *line = (uint16_t)(side * problem->size + rank[port][side] - 1);
            problem->port_of[*line] = port;
        }
    }
    free(rank);
}

static void index_lines(struct problem *problem)
{
    uint32_t *first = problem->first = mem_array(uint32_t, problem_lines(problem) + 1);
    problem->by_line = mem_array(uint32_t, (size_t)SIDES * problem->count);
    for (uint32_t i = 0; i < problem->count; i++)
        for (int side = 0; side < SIDES; side++)
            first[problem->entries[i].line[side]]++;
    for (uint32_t line = 0; line < problem_lines(problem); line++)
        first[line + 1] += first[line];
    for (uint32_t i = problem->count; i--;)
        for (int side = 0; side < SIDES; side++)
            problem->by_line[--first[problem->entries[i].line[side]]] = i;
}

static bool check_line(const struct problem *problem, uint32_t line, struct error *error)
{
    int64_t room = OPTICS_TIME_MAX;
    for (uint32_t at = problem->first[line]; at < problem->first[line + 1] && room >= 0; at++)
        room -= problem->entries[problem->by_line[at]].time;
    return room >= 0 ||
           error_input(error, "port %u would %s for over 30 years; check the demand and --rate",
                       problem->port_of[line], line < problem->size ? "send" : "receive");
}

struct problem *problem_create(const struct demand *demand, const struct optics *optics,
                               struct error *error)
{
    struct problem *problem = mem_new(struct problem);
    problem->ports = demand->ports;
    problem->optics = *optics;
    problem->rate = (uint64_t)(problem->optics.rate = round(optics->rate));
    problem->packet_rate = (uint64_t)(problem->optics.packet_rate = round(optics->packet_rate));
    problem->longest_day = optics->day ?: OPTICS_TIME_MAX;
    gather_entries(problem, demand);
    number_lines(problem);
    index_lines(problem);
    for (uint32_t line = 0; line < problem_lines(problem); line++) {
        if (!check_line(problem, line, error)) {
            problem_destroy(problem);
            return NULL;
        }
    }
    return problem;
}

void problem_destroy(struct problem *problem)
{
    if (!problem)
        return;
    free(problem->port_of);
    free(problem->entries);
    free(problem->first);
    free(problem->by_line);
    free(problem);
}
