/* The options that sim, compare and emulate share: the switch, its scheduler and the output. */
#pragma once

#include "ocs/online/settings.h"
#include "request.h"

/* The value of `small` until it is given or resolved. */
#define RUN_OPTIONS_NO_SIZE UINT64_MAX

struct run_options {
    struct online_settings settings;
    const char *algo;
    double beta, oversubscription; /* 0 unless given, since only some algorithms use them */
};

/* Gives `optics` its defaults, and adds --rate, --night, --day and --packet-rate, which plan has
 * too. */
void run_options_add_switch(struct optics *optics, struct options_list *list);

/* These give `run` its defaults, and add its options. The second also adds those that stand in for
 * what real hosts do, which emulate has no use for. */
void run_options_add(struct run_options *run, struct request *request);
void run_options_add_simulation(struct run_options *run, struct request *request);

/* Completes the settings once the options are parsed. Exits if the usage is bad. */
void run_options_resolve(struct run_options *run, bool has_planners);

/* For a --day that none of the chosen planners uses. It exits if --reconfigure was given, and warns
 * if that is only the default. */
void run_options_report_unused_day(const struct optics *given);

/* Exits if an option was given that none of `algos` uses, which has a bit for each online_algo. */
void run_options_refuse_unused(const struct run_options *run, unsigned algos);
