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
    problem->longest_day = optics->day ?: OPTICS_TIME_MAX;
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

static int largest_first(const void *first, const void *second)
{
    const nanobits *a = first, *b = second;
    return (*a < *b) - (*a > *b);
}

/* If k amounts get a circuit, it is best to choose the largest. Then k nights pass, the packet
 * switch must carry all other amounts, and the two switches together must carry the sum. */
static int64_t hybrid_bound(const struct problem *problem, nanobits *amounts, uint32_t count,
                            nanobits sum)
{
    qsort(amounts, count, sizeof *amounts, largest_first);
    int64_t least = nanobits_time(sum, problem->packet_rate), nights = 0;
    nanobits others = sum;
    for (uint32_t k = 0; k < count && nights < least; k++) {
        nights += problem->optics.night;
        others -= amounts[k];
        int64_t apart = nanobits_time(others, problem->packet_rate);
        int64_t together = nanobits_time(sum + (nanobits)nights * problem->rate,
                                         problem->rate + problem->packet_rate);
        least = MIN(least, MAX(nights, MAX(apart, together)));
    }
    return least;
}

static int64_t port_bound(const struct problem *problem, uint32_t port, bool multicast,
                          nanobits *amounts)
{
    uint32_t count = problem->first[port + 1] - problem->first[port];
    nanobits sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += amounts[i] =
            nanobits_of(problem->entries[problem->by_port[problem->first[port] + i]].bytes);
    if (multicast && port < problem->size && count) { /* one night may serve all receivers */
        amounts[0] = sum;
        count = 1;
    }
    return problem->packet_rate ? hybrid_bound(problem, amounts, count, sum)
                                : nanobits_time(sum, problem->rate) + count * problem->optics.night;
}

int64_t problem_lower_bound(const struct problem *problem, bool multicast)
{
    AUTO_FREE nanobits *amounts = mem_array(nanobits, problem->size);
    int64_t bound = 0;
    for (uint32_t port = 0; port < problem_ports(problem); port++) {
        int64_t own = port_bound(problem, port, multicast, amounts);
        bound = MAX(bound, own);
    }
    return bound;
}
