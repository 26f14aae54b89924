#include "ocs/check/audit.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "ocs/check/floor.h"
#include "ocs/check/ledger.h"

const char *const audit_kind_names[AUDIT_KINDS] = {
    "ports", "range", "self-listening", "shared-sender", "unserved", "total", "lower-bound"};

struct books {
    const struct schedule *schedule;
    const struct demand *demand;
    struct audit *audit;
    struct ledger *ledger;
    nanobits days;        /* their durations, added up */
    nanobits trimmed;     /* the nights and days, if each day ended with its traffic */
    nanobits left;        /* by the circuits */
    nanobits packet_time; /* for that */
};

/* Only the first of a kind is put into words, as there may be millions. */
#define FAULT(books, kind, ...)                                                                    \
    do {                                                                                           \
        struct audit_fault *fault = &(books)->audit->faults[kind];                                 \
        if (fault->count++ == 0)                                                                   \
            snprintf(fault->first, sizeof fault->first, __VA_ARGS__);                              \
    } while (0)

struct port_name {
    char text[96];
};

static struct port_name name_of(const struct books *books, uint32_t port)
{
    char *const *labels = books->demand->labels;
    struct port_name name;
    snprintf(name.text, sizeof name.text, labels ? "%u (%.80s)" : "%u", port,
             labels ? labels[port] : "");
    return name;
}

static double in_bytes(nanobits amount)
{
    return (double)amount / (double)LEDGER_BYTE;
}

static bool check_ports(struct books *books, char *const *labels)
{
    const struct demand *demand = books->demand;
    if (books->schedule->ports != demand->ports)
        FAULT(books, AUDIT_PORTS, "the schedule has %u ports, and the demand %u",
              books->schedule->ports, demand->ports);
    else if (labels && demand->labels)
        for (uint32_t port = 0; port < demand->ports; port++)
            if (strcmp(labels[port], demand->labels[port]) != 0)
                FAULT(books, AUDIT_PORTS,
                      "port %u is '%.80s' in the schedule, and '%.80s' in the demand", port,
                      labels[port], demand->labels[port]);
    return !books->audit->faults[AUDIT_PORTS].count;
}

static bool check_ranges(struct books *books)
{
    const struct schedule *schedule = books->schedule;
    for (size_t i = 0; i < schedule->day_count; i++) {
        const struct schedule_day *day = &schedule->days[i];
        if (day->duration < 0)
            FAULT(books, AUDIT_RANGE, "day %zu lasts %jd ns", i, (intmax_t)day->duration);
        for (uint32_t receiver = 0; receiver < schedule->ports; receiver++)
            if (day->from[receiver] < -1 || day->from[receiver] >= (int)schedule->ports)
                FAULT(books, AUDIT_RANGE, "day %zu: %d is no port", i, day->from[receiver]);
    }
    if (schedule->total < 0)
        FAULT(books, AUDIT_RANGE, "total_ns is %jd", (intmax_t)schedule->total);
    return !books->audit->faults[AUDIT_RANGE].count;
}

/* `heard_by` has room for each sender. */
static void check_wiring(struct books *books, size_t day, int *heard_by)
{
    const struct schedule *schedule = books->schedule;
    const int16_t *from = schedule->days[day].from;
    memset(heard_by, -1, schedule->ports * sizeof *heard_by);
    for (uint32_t receiver = 0; receiver < schedule->ports; receiver++) {
        if (from[receiver] < 0)
            continue;
        uint32_t sender = (uint32_t)from[receiver];
        if (sender == receiver)
            FAULT(books, AUDIT_SELF, "day %zu: receiver %s listens to itself", day,
                  name_of(books, receiver).text);
        else if (heard_by[sender] >= 0 && !schedule->optics.multicast)
            FAULT(books, AUDIT_SHARED,
                  "day %zu: sender %s has receivers %s and %s, which needs multicast", day,
                  name_of(books, sender).text, name_of(books, (uint32_t)heard_by[sender]).text,
                  name_of(books, receiver).text);
        else
            heard_by[sender] = (int)receiver;
    }
}

static void run_days(struct books *books)
{
    const struct schedule *schedule = books->schedule;
    int *heard_by = mem_array(int, schedule->ports);
    for (size_t day = 0; day < schedule->day_count; day++) {
        check_wiring(books, day, heard_by);
        const int64_t *busy = ledger_run_day(books->ledger, &schedule->days[day]);
        int64_t longest = 0;
        for (uint32_t receiver = 0; receiver < schedule->ports; receiver++)
            longest = MAX(longest, busy[receiver]);
        books->days += (uint64_t)schedule->days[day].duration;
        books->trimmed += longest ? (nanobits)schedule->optics.night + (nanobits)longest : 0;
    }
    free(heard_by);
}

static void check_packet_port(struct books *books, const char *role, uint32_t port, nanobits left)
{
    double rate = books->schedule->optics.packet_rate;
    nanobits room = ledger_volume(books->schedule->total, rate);
    books->packet_time = MAX(books->packet_time, ledger_time_for(left, rate));
    if (left > room)
        FAULT(books, AUDIT_UNSERVED,
              "the circuits leave %.12g bytes of %s %s unserved, and the packet switch carries "
              "only %.12g",
              in_bytes(left), role, name_of(books, port).text, in_bytes(room));
}

static void check_rest(struct books *books)
{
    const struct demand *demand = books->demand;
    bool is_hybrid = books->schedule->optics.packet_rate > 0;
    nanobits *columns = mem_array(nanobits, demand->ports);
    for (uint32_t sender = 0; sender < demand->ports; sender++) {
        nanobits row = 0;
        for (uint32_t receiver = 0; receiver < demand->ports; receiver++) {
            uint64_t bytes = *demand_at(demand, sender, receiver);
            nanobits left = bytes ? ledger_left(books->ledger, sender, receiver) : 0;
            if (left && !is_hybrid)
                FAULT(books, AUDIT_UNSERVED,
                      "%.12g of the %ju bytes from sender %s to receiver %s are unserved",
                      in_bytes(left), (uintmax_t)bytes, name_of(books, sender).text,
                      name_of(books, receiver).text);
            books->audit->bytes += bytes;
            row += left;
            columns[receiver] += left;
        }
        books->left += row;
        if (is_hybrid)
            check_packet_port(books, "sender", sender, row);
    }
    for (uint32_t receiver = 0; is_hybrid && receiver < demand->ports; receiver++)
        check_packet_port(books, "receiver", receiver, columns[receiver]);
    free(columns);
}

static void check_total(struct books *books)
{
    const struct schedule *schedule = books->schedule;
    nanobits sum = books->days + (nanobits)schedule->optics.night * schedule->day_count;
    nanobits total = (nanobits)schedule->total;
    if (sum > total || (sum < total && !schedule->optics.packet_rate))
        FAULT(books, AUDIT_TOTAL, "total_ns is %jd, and the nights and days add up to %.0Lf",
              (intmax_t)schedule->total, (long double)sum);
}

/* Only a shorter schedule refutes a bound. One is at hand: this one, without its idle time. */
static void check_bound(struct books *books)
{
    const struct schedule *schedule = books->schedule;
    nanobits needed = MAX(books->trimmed, books->packet_time);
    if (schedule->lower_bound > schedule->total)
        FAULT(books, AUDIT_BOUND, "lower_bound_ns is %jd, which is above total_ns, %jd",
              (intmax_t)schedule->lower_bound, (intmax_t)schedule->total);
    else if (schedule->lower_bound > (__int128)needed &&
             !books->audit->faults[AUDIT_UNSERVED].count &&
             !books->audit->faults[AUDIT_SHARED].count)
        FAULT(books, AUDIT_BOUND,
              "lower_bound_ns is %jd, and these very days take only %jd without their idle time",
              (intmax_t)schedule->lower_bound, (intmax_t)needed);
}

static void sum_up(const struct books *books)
{
    const struct schedule *schedule = books->schedule;
    struct audit *audit = books->audit;
    double room = in_bytes(ledger_volume(schedule->total, schedule->optics.rate)) * schedule->ports;
    audit->duty_cycle = schedule->total ? (double)books->days / (double)schedule->total : 0;
    audit->packet_bytes = (uint64_t)((books->left + LEDGER_BYTE / 2) / LEDGER_BYTE);
    audit->utilization = room > 0 ? in_bytes(audit->bytes * LEDGER_BYTE - books->left) / room : 0;
    audit->bound = floor_find(books->demand, &schedule->optics);
}

bool audit_schedule(const struct schedule *schedule, char *const *labels,
                    const struct demand *demand, struct audit *audit, struct error *error)
{
    struct books books = {.schedule = schedule, .demand = demand, .audit = audit};
    *audit = (struct audit){0};
    if (check_ports(&books, labels) && check_ranges(&books)) {
        books.ledger = ledger_create(demand, &schedule->optics);
        run_days(&books);
        check_rest(&books);
        ledger_destroy(books.ledger);
        check_total(&books);
        check_bound(&books);
    }
    for (enum audit_kind kind = 0; kind < AUDIT_KINDS; kind++)
        if (audit->faults[kind].count)
            return error_no(error, "%s", audit->faults[kind].first);
    sum_up(&books);
    return true;
}
