/* What the subcommands of ocs-sched share: their command line, the files that they read, and the
 * output, which must not replace one of those. Start from {0}. */
#pragma once

#include "base/options.h"
#include "io/output.h"
#include "ocs/check/schedule_read.h"
#include "ocs/read/read.h"

struct request {
    struct options_list options;
    char **operands; /* at least one, and then NULL */
    struct read_options reading;
    struct optics given; /* what the options add to a schedule that is read */
    bool json;
    const char *output_path;

    struct demand *demand;
    struct flows *flows;
    struct schedule *schedule;
    struct output *output;
};

struct request_usage {
    const char *intro;   /* what --help prints above the options */
    const char *missing; /* the message if there is no operand */
    size_t operands_max;
    bool reads_nothing; /* so it has no options for reading traffic */
};

/* Frees all but the output. */
void request_free(struct request *request);

/* Adds --multicast and --packet-rate, for a schedule that does not state them. */
void request_add_schedule_options(struct request *request);

/* Adds the options for reading traffic to the others, and parses `argv`. Exits on bad usage. */
void request_parse(struct request *request, const struct request_usage *usage, int argc,
                   char **argv);

/* These read a file of any kind, and warn on stderr of what they leave out. The first sums flows,
 * and the second makes a flow of each entry of a matrix. */
typedef bool request_reader(struct request *request, const char *path, struct error *error);
request_reader request_read_demand, request_read_flows;

/* Reads the schedule from `input`, which is the open first operand and is taken over. Then reads
 * the demand, if there is a second. If both have labels, its ports get the schedule's order. */
bool request_read_schedule(struct request *request, struct input *input, struct error *error);

/* Whether the two paths name the same file. Either may be "-" or NULL. */
bool request_would_replace(const char *output, const char *input);

/* The first opens `path`, which may be NULL for stdout, and the second opens `output`. They fail if
 * that would replace the map or an operand, or if several of those are stdin. */
struct output *request_open(const struct request *request, const char *path, struct error *error);
bool request_open_output(struct request *request, struct error *error);
