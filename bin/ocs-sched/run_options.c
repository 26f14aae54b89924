#include "run_options.h"

#include <string.h>

#include "cli/command_line.h"
#include "cli/program.h"
#include "io/status_line.h"
#include "values.h"

#define WINDOW_MAX UINT64_C(1000000000000)

void run_options_add_switch(struct optics *optics, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"rate", 0, "R", "of a circuit, in bits a second (default 10G)", values_set_rate,
         &optics->rate},
        {"night", 0, "T", "how long it takes to change a circuit (default 10us)", values_set_delay,
         &optics->night},
        {"day", 0, "T", "how long a circuit stays (default: nine nights)", values_set_day,
         &optics->day},
        {"packet-rate", 0, "R", "of each port on a packet switch alongside", values_set_packet_rate,
         &optics->packet_rate},
        {"switches", 0, "K", "circuit switches in parallel (default 1)", values_set_switches,
         &optics->switches},
        {"reconfigure", 0, "WHICH", "circuits go dark: all (plan's default) or changed (sim's)",
         values_set_reconfigure, &optics->reconfigure},
        {0},
    };
    *optics = (struct optics){.rate = 10e9, .night = 10 * MICROSECOND};
    options_list_add(list, entries);
}

void run_options_add(struct run_options *run, struct request *request)
{
    struct online_settings *settings = &run->settings;
    const struct options_entry first[] = {
        {"algo", 0, "NAME", "packet, scst, scft or fcft (the default); sim also has plan's",
         options_set_text, &run->algo},
        {0},
    };
    const struct options_entry rest[] = {
        {"small", 0, "SIZE", "the largest flow that takes that packet switch", options_set_size,
         &settings->small},
        {"control-delay", 0, "T", "of a message to or from the controller (default 0)",
         values_set_delay, &settings->control_delay},
        {"beta", 0, "SHARE", "of the queues, above which scft runs scst (default 63%)",
         options_set_share, &run->beta},
        {"oversubscription", 0, "X", "packet's ports get the rate over X (default 1)",
         values_set_ratio, &run->oversubscription},
        {"json", 0, NULL, "print JSON", options_set_flag, &request->json},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &request->output_path},
        {0},
    };
    *run = (struct run_options){.settings = online_settings_for(&(struct optics){0}, ONLINE_FCFT),
                                .algo = "fcft"};
    settings->small = RUN_OPTIONS_NO_SIZE;
    settings->progress = status_line_show;
    options_list_add(&request->options, first);
    run_options_add_switch(&settings->optics, &request->options);
    options_list_add(&request->options, rest);
}

static bool set_window(void *target, const char *value, struct error *error)
{
    uint64_t *window = target;
    return options_set_size(window, value, error) &&
           ((*window && *window <= WINDOW_MAX) ||
            error_input(error, "it must be from 1 byte to 1TB"));
}

void run_options_add_simulation(struct run_options *run, struct request *request)
{
    const struct options_entry entries[] = {
        {"window", 0, "SIZE", "the most that a port sends to another unacknowledged", set_window,
         &run->settings.window},
        {0},
    };
    run_options_add(run, request);
    options_list_add(&request->options, entries);
}

static bool find_algo(struct online_settings *settings, const char *name, bool has_planners)
{
    for (settings->algo = ONLINE_PACKET; settings->algo < ONLINE_PLANNED; settings->algo++)
        if (strcmp(online_algo_name(settings), name) == 0)
            return true;
    for (settings->planner = 0; has_planners && settings->planner < ALGO_COUNT; settings->planner++)
        if (strcmp(online_algo_name(settings), name) == 0)
            return true;
    return false;
}

void run_options_resolve(struct run_options *run, bool has_planners)
{
    struct online_settings *settings = &run->settings;
    if (!find_algo(settings, run->algo, has_planners))
        command_line_fail("--algo: '%s' is not packet, scst, scft%s", run->algo,
                          has_planners ? ", fcft, best, bvn, solstice or eclipse" : " or fcft");
    if (settings->small != RUN_OPTIONS_NO_SIZE && !settings->optics.packet_rate)
        command_line_fail("--small needs --packet-rate");
    settings->optics.reconfigure = settings->optics.reconfigure ?: OPTICS_RECONFIGURE_CHANGED;
    if (settings->algo == ONLINE_PLANNED && !algo_uses_day(settings->planner, &settings->optics))
        settings->optics.day = 0;
    if (settings->small == RUN_OPTIONS_NO_SIZE)
        settings->small = online_settings_for(&settings->optics, settings->algo).small;
    settings->beta = run->beta ?: settings->beta;
    settings->oversubscription = run->oversubscription ?: settings->oversubscription;
}

void run_options_report_unused_day(const struct optics *given)
{
    if (given->reconfigure)
        command_line_fail(
            "best, bvn, solstice and eclipse use --day only with --reconfigure all; leave it out");
    program_warn("--day is ignored: it limits a planner's days only with --reconfigure all");
}

void run_options_refuse_unused(const struct run_options *run, unsigned algos)
{
    bool is_beta = run->beta && !(algos & 1U << ONLINE_SCFT);
    if (is_beta || (run->oversubscription && !(algos & 1U << ONLINE_PACKET)))
        command_line_fail("no chosen algorithm uses --%s; leave it out, or change --algo",
                          is_beta ? "beta" : "oversubscription");
}
