#include "ocs/check/verify.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/served_bytes.h"

const char *const verify_kind_names[VERIFY_KINDS] = {
    "ports", "range", "self-listening", "shared-sender", "unserved", "total", "lower-bound"};

struct verifier {
    const struct schedule *schedule;
    const struct demand *demand;
    struct verify_result *result;
    struct served_bytes served;
    nanobits days;        /* the sum of their durations */
    nanobits trimmed;     /* the nights and days, if each day ended with its traffic */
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

static bool check_ranges(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    for (size_t i = 0; i < schedule->switches[0].day_count; i++) {
        const struct schedule_day *day = &schedule->switches[0].days[i];
        if (day->duration < 0)
            FAULT(verifier, VERIFY_RANGE, "day %zu lasts %jd ns", i, (intmax_t)day->duration);
        for (uint32_t receiver = 0; receiver < schedule->ports; receiver++)
            if (day->from[receiver] < -1 || day->from[receiver] >= (int)schedule->ports)
                FAULT(verifier, VERIFY_RANGE, "day %zu: %d is no port", i, day->from[receiver]);
    }
    if (schedule->total < 0)
        FAULT(verifier, VERIFY_RANGE, "total_ns is %jd", (intmax_t)schedule->total);
    return !verifier->result->faults[VERIFY_RANGE].count;
}

/* `heard_by` is scratch space, with an element for each sender. */
static void check_wiring(struct verifier *verifier, size_t day, int *heard_by)
{
    const struct schedule *schedule = verifier->schedule;
    const int16_t *from = schedule->switches[0].days[day].from;
    memset(heard_by, -1, schedule->ports * sizeof *heard_by);
    for (uint32_t receiver = 0; receiver < schedule->ports; receiver++) {
        if (from[receiver] < 0)
            continue;
        uint32_t sender = (uint32_t)from[receiver];
        if (sender == receiver)
            FAULT(verifier, VERIFY_SELF, "day %zu: receiver %s listens to itself", day,
                  name_of(verifier, receiver).text);
        else if (heard_by[sender] >= 0 && !schedule->optics.multicast)
            FAULT(verifier, VERIFY_SHARED,
                  "day %zu: sender %s has receivers %s and %s, which needs multicast", day,
                  name_of(verifier, sender).text,
                  name_of(verifier, (uint32_t)heard_by[sender]).text,
                  name_of(verifier, receiver).text);
        else
            heard_by[sender] = (int)receiver;
    }
}

static void run_days(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    AUTO_FREE int *heard_by = mem_array(int, schedule->ports);
    for (size_t day = 0; day < schedule->switches[0].day_count; day++) {
        check_wiring(verifier, day, heard_by);
        const int64_t *busy =
            served_bytes_run_day(&verifier->served, &schedule->switches[0].days[day]);
        int64_t longest = 0;
        for (uint32_t receiver = 0; receiver < schedule->ports; receiver++)
            longest = MAX(longest, busy[receiver]);
        verifier->days += (uint64_t)schedule->switches[0].days[day].duration;
        verifier->trimmed += longest ? (nanobits)schedule->optics.night + (nanobits)longest : 0;
    }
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
    nanobits sum =
        verifier->days + (nanobits)schedule->optics.night * schedule->switches[0].day_count;
    nanobits total = (nanobits)schedule->total;
    if (sum > total || (sum < total && !schedule->optics.packet_rate))
        FAULT(verifier, VERIFY_TOTAL, "total_ns is %jd, and the nights and days add up to %.0Lf",
              (intmax_t)schedule->total, (long double)sum);
}

/* Only a shorter schedule refutes a stated bound. This tries the given one, less idle time. */
static void check_bound(struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    nanobits needed = MAX(verifier->trimmed, verifier->packet_time);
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

static int by_size_downward(const void *left, const void *right)
{
    const nanobits *a = left, *b = right;
    return (*a < *b) - (*a > *b);
}

/* Returns the least time in which one port can move `amounts`. With k nights it has circuits to k
 * partners, at best its largest. The packet switch must then carry the bytes of the other partners,
 * and the two switches together all the bytes. */
static nanobits least_time(nanobits *amounts, uint32_t count, const struct optics *optics)
{
    nanobits all = 0;
    for (uint32_t i = 0; i < count; i++)
        all += amounts[i];
    if (!optics->packet_rate)
        return nanobits_time_for(all, optics->rate) + (nanobits)optics->night * count;
    qsort(amounts, count, sizeof *amounts, by_size_downward);
    nanobits others = all;
    nanobits least = nanobits_time_for(all, optics->packet_rate);
    for (uint32_t k = 1; k <= count; k++) {
        others -= amounts[k - 1];
        nanobits together = nanobits_time_for(all + k * nanobits_in(optics->night, optics->rate),
                                              optics->rate + optics->packet_rate);
        nanobits by_packet = nanobits_time_for(others, optics->packet_rate);
        least = MIN(least, MAX(together, by_packet));
    }
    return least;
}

/* Fills `amounts` with a port's traffic for each partner, and returns their number. A sender that
 * multicasts reaches all its partners after one night, so they count as one. */
static uint32_t list_amounts(nanobits *amounts, const struct demand *demand, uint32_t port,
                             bool sends, bool multicast)
{
    uint32_t count = 0;
    for (uint32_t other = 0; other < demand->ports; other++) {
        uint64_t bytes = sends ? *demand_at(demand, port, other) : *demand_at(demand, other, port);
        if (bytes && count && sends && multicast)
            amounts[0] += bytes * NANOBITS_PER_BYTE;
        else if (bytes)
            amounts[count++] = bytes * NANOBITS_PER_BYTE;
    }
    return count;
}

/* Returns a time that no schedule can beat: the longest that any one port needs, as a sender or as
 * a receiver. This repeats problem_lower_bound() on purpose, so as to test it. */
static int64_t find_lower_bound(const struct demand *demand, const struct optics *optics)
{
    AUTO_FREE nanobits *amounts = mem_array(nanobits, demand->ports);
    nanobits longest = 0;
    for (uint32_t port = 0; port < demand->ports; port++) {
        for (int sends = 0; sends < 2; sends++) {
            uint32_t count = list_amounts(amounts, demand, port, sends, optics->multicast);
            nanobits time = least_time(amounts, count, optics);
            longest = MAX(longest, time);
        }
    }
    return (int64_t)MIN(longest, OPTICS_TIME_MAX);
}

static void sum_up(const struct verifier *verifier)
{
    const struct schedule *schedule = verifier->schedule;
    struct verify_result *result = verifier->result;
    double room = in_bytes(nanobits_in(schedule->total, schedule->optics.rate)) * schedule->ports;
    result->duty_cycle = schedule->total ? (double)verifier->days / (double)schedule->total : 0;
    result->packet_bytes = (uint64_t)((verifier->left + NANOBITS_PER_BYTE / 2) / NANOBITS_PER_BYTE);
    result->utilization =
        room > 0 ? in_bytes(result->bytes * NANOBITS_PER_BYTE - verifier->left) / room : 0;
    result->bound = find_lower_bound(verifier->demand, &schedule->optics);
    result->ratio = (double)MAX(schedule->total, 1) / (double)MAX(result->bound, 1);
}

bool verify_schedule(const struct schedule *schedule, const struct demand *demand,
                     struct verify_result *result, struct error *error)
{
    struct verifier verifier = {.schedule = schedule, .demand = demand, .result = result};
    *result = (struct verify_result){0};
    if (check_ports(&verifier) && check_ranges(&verifier)) {
        verifier.served = served_bytes_create(demand, &schedule->optics);
        run_days(&verifier);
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
