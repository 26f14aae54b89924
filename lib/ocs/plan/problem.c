#include "ocs/plan/problem.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"

/* Until number_ports() runs, the entries hold the switch's port numbers. */
static void gather_entries(struct problem *problem, const struct demand *demand)
{
    for (uint16_t sender = 0; sender < demand->ports; sender++) {
        for (uint16_t receiver = 0; receiver < demand->ports; receiver++) {
            uint64_t bytes = *demand_at(demand, sender, receiver);
            if (bytes && sender != receiver)
                *mem_append(problem->entries, problem->count) = (struct problem_entry){
                    bytes, nanobits_time(nanobits_of(bytes), problem->rate), {sender, receiver}};
        }
    }
}

static void number_ports(struct problem *problem)
{
    /* By port of the switch: its place among those with traffic, from 1, or 0 if it is idle. */
    uint16_t(*rank)[SIDES] = mem_alloc(problem->switch_ports, sizeof *rank);
    uint16_t used[SIDES] = {0};
    for (uint32_t i = 0; i < problem->count; i++)
        for (int side = 0; side < SIDES; side++)
            rank[problem->entries[i].port[side]][side] = 1;
    for (uint32_t number = 0; number < problem->switch_ports; number++)
        for (int side = 0; side < SIDES; side++)
            rank[number][side] = rank[number][side] ? ++used[side] : 0;
    problem->size = MAX(used[ROW], used[COLUMN]);
    problem->switch_port = mem_array(uint16_t, problem_ports(problem));
    for (uint32_t i = 0; i < problem->count; i++) {
        for (uint32_t side = 0; side < SIDES; side++) {
            uint16_t *port = &problem->entries[i].port[side], number = *port;
            *port = (uint16_t)(side * problem->size + rank[number][side] - 1);
            problem->switch_port[*port] = number;
        }
    }
    free(rank);
}

static void index_ports(struct problem *problem)
{
    uint32_t *first = problem->first = mem_array(uint32_t, problem_ports(problem) + 1);
    problem->by_port = mem_array(uint32_t, (size_t)SIDES * problem->count);
    for (uint32_t i = 0; i < problem->count; i++)
        for (int side = 0; side < SIDES; side++)
            first[problem->entries[i].port[side]]++;
    for (uint32_t port = 0; port < problem_ports(problem); port++)
        first[port + 1] += first[port];
    for (uint32_t i = problem->count; i--;)
        for (int side = 0; side < SIDES; side++)
            problem->by_port[--first[problem->entries[i].port[side]]] = i;
}

static bool check_port(const struct problem *problem, uint32_t port, struct error *error)
{
    int64_t room = OPTICS_TIME_MAX;
    for (uint32_t at = problem->first[port]; at < problem->first[port + 1] && room >= 0; at++)
        room -= problem->entries[problem->by_port[at]].time;
    return room >= 0 ||
           error_input(error, "port %u would %s for over 30 years; check the demand and --rate",
                       problem->switch_port[port], port < problem->size ? "send" : "receive");
}

bool problem_init(struct problem *problem, const struct demand *demand, const struct optics *optics,
                  struct error *error)
{
    problem->switch_ports = demand->ports;
    problem->optics = *optics;
    problem->rate = (uint64_t)(problem->optics.rate = round(optics->rate));
    problem->packet_rate = (uint64_t)(problem->optics.packet_rate = round(optics->packet_rate));
    problem->switches = optics_switches(optics);
    problem->longest_day = optics->day && !optics_keeps_lit(optics) ? optics->day : OPTICS_TIME_MAX;
    gather_entries(problem, demand);
    number_ports(problem);
    index_ports(problem);
    for (uint32_t port = 0; port < problem_ports(problem); port++)
        if (!check_port(problem, port, error))
            return false;
    return true;
}

void problem_free(struct problem *problem)
{
    free(problem->switch_port);
    free(problem->entries);
    free(problem->first);
    free(problem->by_port);
}

struct problem problem_in_series(const struct problem *problem)
{
    struct problem series = *problem;
    series.packet_rate /= problem->switches;
    series.switches = 1;
    return series;
}
