#include "ocs/check/verify.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/lower_bound.h"
#include "ocs/check/served_bytes.h"

const char *const verify_kind_names[VERIFY_KINDS] = {
    "ports", "range", "self-listening", "shared-sender", "unserved", "total", "lower-bound"};

struct verifier {
    const struct schedule *schedule;
    const struct demand *demand;
    struct verify_result *result;
    struct served_bytes served;
    nanobits days;        /* the sum of their durations, over all switches */
    nanobits own_nights;  /* the time in them that circuits are dark, summed over receivers */
    nanobits longest;     /* the nights and days of the switch that ends last */
    nanobits trimmed;     /* the same, without idle time */
    nanobits left;        /* what the circuits leave unserved */
    nanobits packet_time; /* the time that the packet switch needs for `left` */
};

/* Counts a fault. Only the first of each kind gets a message, since there may be millions. */
#define FAULT(verifier, kind, ...)                                                                 \
    do {                                                                                           \
        struct verify_fault *fault = &(verifier)->result->faults[kind];                            \
        if (fault->count++ == 0)                                                                   \
            snprintf(fault->first, sizeof fault->first, __VA_ARGS__);                              \
    } while (0)

struct port_name {
    char text[96];
};

static struct port_name name_of(const struct verifier *verifier, uint32_t port)
{
    char *const *labels = verifier->demand->labels;
    struct port_name name;
    snprintf(name.text, sizeof name.text, labels ? "%u (%.80s)" : "%u", port,
             labels ? labels[port] : "");
    return name;
}

static struct schedule_day_name day_name(const struct verifier *verifier, uint32_t k, size_t day)
{
    return schedule_day_name(optics_switches(&verifier->schedule->optics) > 1, k, day);
}

static double in_bytes(nanobits amount)
{
    return (double)amount / (double)NANOBITS_PER_BYTE;
}

static bool check_ports(struct verifier *verifier)
{
    const struct demand *demand = verifier->demand;
    char *const *labels = verifier->schedule->labels;
    if (verifier->schedule->ports != demand->ports)
        FAULT(verifier, VERIFY_PORTS, "the schedule has %u ports, and the demand %u",
              verifier->schedule->ports, demand->ports);
    else if (labels && demand->labels)
        for (uint32_t port = 0; port < demand->ports; port++)
            if (strcmp(labels[port], demand->labels[port]) != 0)
                FAULT(verifier, VERIFY_PORTS,
                      "port %u is '%.80s' in the schedule, and '%.80s' in the demand", port,
                      labels[port], demand->labels[port]);
    return !verifier->result->faults[VERIFY_PORTS].count;
}

static void check_day_ranges(struct verifier *verifier, uint32_t k, size_t index)
{
    const struct schedule *schedule = verifier->schedule;
    const struct schedule_day *day = &schedule->switches[k].days[index];
    if (day->duration < 0)
        FAULT(verifier, VERIFY_RANGE, "%s lasts %jd ns", day_name(verifier, k, index).text,
              (intmax_t)day->duration);
    for (uint32_t receiver = 0; receiver < schedule->ports; receiver++)
        if (day->from[receiver] < -1 || day->from[receiver] >= (int)schedule->ports)
            FAULT(verifier, VERIFY_RANGE, "%s: %d is no port", day_name(verifier, k, index).text,
                  day->from[receiver]);
}

static bool check_ranges(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    for (uint32_t k = 0; k < optics_switches(&schedule->optics); k++)
        for (size_t day = 0; day < schedule->switches[k].day_count; day++)
            check_day_ranges(verifier, k, day);
    if (schedule->total < 0)
        FAULT(verifier, VERIFY_RANGE, "total_ns is %jd", (intmax_t)schedule->total);
    return !verifier->result->faults[VERIFY_RANGE].count;
}

/* `heard_by` is scratch space, with an element for each sender. */
static void check_wiring(struct verifier *verifier, uint32_t k, size_t day, int *heard_by)
{
    const struct schedule *schedule = verifier->schedule;
    const int16_t *from = schedule->switches[k].days[day].from;
    memset(heard_by, -1, schedule->ports * sizeof *heard_by);
    for (uint32_t receiver = 0; receiver < schedule->ports; receiver++) {
        if (from[receiver] < 0)
            continue;
        uint32_t sender = (uint32_t)from[receiver];
        if (sender == receiver)
            FAULT(verifier, VERIFY_SELF, "%s: receiver %s listens to itself",
                  day_name(verifier, k, day).text, name_of(verifier, receiver).text);
        else if (heard_by[sender] >= 0 && !schedule->optics.multicast)
            FAULT(verifier, VERIFY_SHARED,
                  "%s: sender %s has receivers %s and %s, which needs multicast",
                  day_name(verifier, k, day).text, name_of(verifier, sender).text,
                  name_of(verifier, (uint32_t)heard_by[sender]).text,
                  name_of(verifier, receiver).text);
        else
            heard_by[sender] = (int)receiver;
    }
}

/* Where nights outlast days, a shorter day could end a night too early. So only the idle time at
 * the switch's end is trimmed then. */
static void run_switch(struct verifier *verifier, uint32_t k)
{
    const struct schedule *schedule = verifier->schedule;
    const struct schedule_switch *one = &schedule->switches[k];
    AUTO_FREE int *heard_by = mem_array(int, schedule->ports);
    nanobits time = 0, trimmed = 0;
    for (size_t day = 0; day < one->day_count; day++) {
        check_wiring(verifier, k, day, heard_by);
        const struct served_receiver *receivers = served_bytes_run_day(&verifier->served, one, day);
        int64_t busy = 0;
        for (uint32_t receiver = 0; receiver < schedule->ports; receiver++) {
            busy = MAX(busy, receivers[receiver].busy_until);
            verifier->own_nights += (uint64_t)receivers[receiver].dark_until;
        }
        if (busy)
            trimmed = (uint64_t)busy + (optics_keeps_lit(&schedule->optics)
                                            ? time
                                            : trimmed + (uint64_t)schedule->optics.night);
        verifier->days += (uint64_t)one->days[day].duration;
        time += (uint64_t)schedule_day_span(schedule, &one->days[day]);
    }
    verifier->longest = MAX(verifier->longest, time);
    verifier->trimmed = MAX(verifier->trimmed, trimmed);
}

static void check_packet_port(struct verifier *verifier, const char *role, uint32_t port,
                              nanobits left)
{
    double rate = verifier->schedule->optics.packet_rate;
    nanobits room = nanobits_in(verifier->schedule->total, rate);
    verifier->packet_time = MAX(verifier->packet_time, nanobits_time_for(left, rate));
    if (left > room)
        FAULT(verifier, VERIFY_UNSERVED,
              "the circuits leave %.12g bytes of %s %s unserved, and the packet switch carries "
              "only %.12g",
              in_bytes(left), role, name_of(verifier, port).text, in_bytes(room));
}

static void check_rest(struct verifier *verifier)
{
    const struct demand *demand = verifier->demand;
    bool is_hybrid = verifier->schedule->optics.packet_rate > 0;
    AUTO_FREE nanobits *columns = mem_array(nanobits, demand->ports);
    for (uint32_t sender = 0; sender < demand->ports; sender++) {
        nanobits row = 0;
        for (uint32_t receiver = 0; receiver < demand->ports; receiver++) {
            uint64_t bytes = *demand_at(demand, sender, receiver);
            nanobits left = bytes ? served_bytes_left(&verifier->served, sender, receiver) : 0;
            if (left && !is_hybrid)
                FAULT(verifier, VERIFY_UNSERVED,
                      "%.12g of the %ju bytes from sender %s to receiver %s are unserved",
                      in_bytes(left), (uintmax_t)bytes, name_of(verifier, sender).text,
                      name_of(verifier, receiver).text);
            verifier->result->bytes += bytes;
            row += left;
            columns[receiver] += left;
        }
        verifier->left += row;
        if (is_hybrid)
            check_packet_port(verifier, "sender", sender, row);
    }
    for (uint32_t receiver = 0; is_hybrid && receiver < demand->ports; receiver++)
        check_packet_port(verifier, "receiver", receiver, columns[receiver]);
}

static void check_total(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    nanobits sum = verifier->longest;
    nanobits total = (nanobits)schedule->total;
    if (sum > total || (sum < total && !schedule->optics.packet_rate))
        FAULT(verifier, VERIFY_TOTAL, "total_ns is %jd, and the %s%s add up to %.0Lf",
              (intmax_t)schedule->total,
              optics_keeps_lit(&schedule->optics) ? "days" : "nights and days",
              optics_switches(&schedule->optics) > 1 ? " of the switch that ends last" : "",
              (long double)sum);
}

/* Only a shorter schedule refutes a stated bound. This tries the given one, less idle time. */
static void check_bound(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    nanobits needed = MAX(verifier->trimmed, verifier->packet_time);
    /* Multicast forgives a pair its last fraction of a bit, which the trimmed days may leave out.
     */
    if (schedule->optics.multicast && schedule->lower_bound > (__int128)needed) {
        nanobits proven = (nanobits)lower_bound_find(verifier->demand, &schedule->optics);
        needed = MAX(needed, proven);
    }
    if (schedule->lower_bound > schedule->total)
        FAULT(verifier, VERIFY_BOUND, "lower_bound_ns is %jd, which is above total_ns, %jd",
              (intmax_t)schedule->lower_bound, (intmax_t)schedule->total);
    else if (schedule->lower_bound > (__int128)needed &&
             !verifier->result->faults[VERIFY_UNSERVED].count &&
             !verifier->result->faults[VERIFY_SHARED].count)
        FAULT(verifier, VERIFY_BOUND,
              "lower_bound_ns is %jd, and these very days take only %jd without their idle time",
              (intmax_t)schedule->lower_bound, (intmax_t)needed);
}

static void sum_up(const struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    struct verify_result *result = verifier->result;
    double switches = optics_switches(&schedule->optics);
    double room =
        in_bytes(nanobits_in(schedule->total, schedule->optics.rate)) * schedule->ports * switches;
    double lit = (double)verifier->days - (double)verifier->own_nights / MAX(schedule->ports, 1);
    result->duty_cycle = schedule->total ? lit / (double)schedule->total / switches : 0;
    result->packet_bytes = (uint64_t)((verifier->left + NANOBITS_PER_BYTE / 2) / NANOBITS_PER_BYTE);
    result->utilization =
        room > 0 ? in_bytes(result->bytes * NANOBITS_PER_BYTE - verifier->left) / room : 0;
    result->bound = lower_bound_find(verifier->demand, &schedule->optics);
    result->ratio = (double)MAX(schedule->total, 1) / (double)MAX(result->bound, 1);
}

bool verify_schedule(const struct schedule *schedule, const struct demand *demand,
                     struct verify_result *result, struct error *error)
{
    struct verifier verifier = {.schedule = schedule, .demand = demand, .result = result};
    *result = (struct verify_result){0};
    if (check_ports(&verifier) && check_ranges(&verifier)) {
        verifier.served = served_bytes_create(demand, &schedule->optics);
        for (uint32_t k = 0; k < optics_switches(&schedule->optics); k++)
            run_switch(&verifier, k);
        check_rest(&verifier);
        served_bytes_free(&verifier.served);
        check_total(&verifier);
        check_bound(&verifier);
    }
    for (enum verify_kind kind = 0; kind < VERIFY_KINDS; kind++)
        if (result->faults[kind].count)
            return error_no(error, "%s", result->faults[kind].first);
    sum_up(&verifier);
    return true;
}
