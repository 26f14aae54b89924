#include "ocs/model.h"
#include "base/clock.h"
#include "base/number.h"
#include "cli/command_line.h"
#include "commands.h"
#include "io/file.h"
#include "io/input.h"
#include "io/json_document.h"
#include "io/output.h"
#include "values.h"

static const char intro[] =
    "Work out when circuits keep up with packets, and what energy a hybrid core saves.\n\n"
    "  ocs-sched model --night 1us --speedup 2\n"
    "  ocs-sched sim flows.csv --json | ocs-sched model --sim - --network-share 100%\n\n"
    "Usage: ocs-sched model [OPTION]...\n";

enum { TO_REPORT, TO_REQUEST_SVG, TO_ENERGY_SVG, TO_COUNT };

struct model_options {
    struct request_model request;
    struct energy_model energy;
    const char *sim_path;
    bool json;
    const char *paths[TO_COUNT];
};

/* The paper's figures. It gives no sizes, but says that most such flows are under 10 KB. */
static const struct model_options defaults = {
    .request = {.packet_rate = 10e9,
                .fragment_size = 1500,
                .speedup = 2,
                .night = 10 * MICROSECOND,
                .switch_delay = 500,
                .schedule_time = MICROSECOND,
                .backends = 88,
                .request_size = 1500,
                .response_size = 10000},
    .energy = {.servers = 65536,
               .server_power = 210,
               .packet_port_power = 12.5,
               .transceiver_power = 1,
               .circuit_share = 0.9,
               .wavelengths = 8,
               .circuit_port_power = 0.24,
               .runtime = 400 * SECOND,
               .network_share = 0.1},
    .paths[TO_REPORT] = "-",
};
static const double default_efficiency = 0.9;

/* Below this, a rate or a ratio could make a result overflow. */
static const double least = 1e-9;

static bool set_factor(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target >= least || error_input(error, "it must be at least %g", least));
}

static bool set_share(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target == 0 || options_set_share(target, value, error));
}

static bool set_efficiency(void *target, const char *value, struct error *error)
{
    return options_set_share(target, value, error) && set_factor(target, value, error);
}

static bool set_fragment_size(void *target, const char *value, struct error *error)
{
    return options_set_size(target, value, error) &&
           (*(uint64_t *)target > 0 || error_input(error, "it must be above 0"));
}

static void add_request_options(struct request_model *model, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"packet-rate", 0, "R", "of a packet switch's port (default 10G)", set_factor,
         &model->packet_rate},
        {"speedup", 0, "X", "a circuit's rate over that, in a request (default 2)", set_factor,
         &model->speedup},
        {"night", 0, "T", "how long it takes to change a circuit (default 10us)", values_set_delay,
         &model->night},
        {"switch-delay", 0, "T", "of a packet switch (default 0.5us)", values_set_delay,
         &model->switch_delay},
        {"schedule-time", 0, "T", "that the controller computes for (default 1us)",
         values_set_delay, &model->schedule_time},
        {"fragment-size", 0, "SIZE", "of a packet (default 1500)", set_fragment_size,
         &model->fragment_size},
        {"backends", 0, "N", "that a request goes to (default 88)", options_set_u32_positive,
         &model->backends},
        {"request-size", 0, "SIZE", "to each (default 1500)", options_set_size,
         &model->request_size},
        {"response-size", 0, "SIZE", "from each (default 10KB)", options_set_size,
         &model->response_size},
        {0},
    };
    options_list_add(list, entries);
}

static void add_energy_options(struct energy_model *model, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"servers", 0, "N", "in the data centre (default 65536)", options_set_u32_positive,
         &model->servers},
        {"server-rate", 0, "R", "of each (default: the packet rate)", set_factor,
         &model->server_rate},
        {"server-power", 0, "W", "of each (default 210W)", values_set_power, &model->server_power},
        {"packet-port-power", 0, "W", "of a packet switch's port (default 12.5W)", values_set_power,
         &model->packet_port_power},
        {"circuit-port-power", 0, "W", "of a circuit switch's port (default 240mW)",
         values_set_power, &model->circuit_port_power},
        {"transceiver-power", 0, "W", "of a transceiver (default 1W)", values_set_power,
         &model->transceiver_power},
        {"wavelengths", 0, "N", "on a circuit switch's port (default 8)", options_set_u32_positive,
         &model->wavelengths},
        {"circuit-share", 0, "SHARE", "of the hybrid core's bandwidth (default 90%)", set_share,
         &model->circuit_share},
        {"runtime", 0, "T", "of the job, with a packet core (default 400s)", options_set_timeout,
         &model->runtime},
        {"network-share", 0, "SHARE", "of that time, spent on the network (default 10%)", set_share,
         &model->network_share},
        {"efficiency", 0, "SHARE", "of the hybrid core (default 90%)", set_efficiency,
         &model->efficiency},
        {0},
    };
    options_list_add(list, entries);
}

static void parse(struct model_options *options, struct request *request, int argc, char **argv)
{
    const struct options_entry entries[] = {
        {"sim", 0, "FILE", "take the efficiency from a result of sim --json", options_set_text,
         &options->sim_path},
        {"request-svg", 0, "FILE", "draw the break-even message against the speedup",
         options_set_text, &options->paths[TO_REQUEST_SVG]},
        {"energy-svg", 0, "FILE", "draw the saving against the network's share", options_set_text,
         &options->paths[TO_ENERGY_SVG]},
        {"json", 0, NULL, "print JSON", options_set_flag, &options->json},
        {"output", 'o', "FILE", "write to FILE, replacing it only on success", options_set_text,
         &options->paths[TO_REPORT]},
        {0},
    };
    add_request_options(&options->request, &request->options);
    add_energy_options(&options->energy, &request->options);
    options_list_add(&request->options, entries);
    char **operands = command_line_parse(
        &(struct command_line){intro, request->options.entries, false}, argc, argv);
    if (operands[0])
        command_line_fail("'%s' is one argument too many; a result of sim goes after --sim",
                          operands[0]);
    if (options->sim_path && options->energy.efficiency)
        command_line_fail("give --efficiency or --sim, not both");
}

static void check_paths(const struct model_options *options)
{
    for (size_t i = 0; i < TO_COUNT; i++) {
        const char *path = options->paths[i];
        if (request_would_replace(path, options->sim_path))
            command_line_fail("writing %s would replace the input", path);
        for (size_t k = 0; k < i; k++)
            if (file_outputs_clash(path, options->paths[k]))
                command_line_fail("%s is named for two outputs", path);
    }
}

static bool read_efficiency(const char *path, double *efficiency, struct error *error)
{
    json_auto_t *result = json_document_read(path, "ocs-sim/1", error);
    if (!result)
        return false;
    *efficiency = json_number_value(json_object_get(result, "efficiency"));
    return *efficiency >= least ||
           error_input(error,
                       "%s: \"efficiency\" is not a number from %g up; give what sim --json prints",
                       input_name_of(path), least);
}

static bool write_all(const struct model_options *options, struct error *error)
{
    struct output *outputs[TO_COUNT] = {0};
    bool done = true;
    for (size_t i = 0; done && i < TO_COUNT; i++)
        if (options->paths[i])
            done = (outputs[i] = output_open(options->paths[i], error)) != NULL;
    if (outputs[TO_REPORT])
        (options->json ? model_write_json : model_write_table)(output_buffer(outputs[TO_REPORT]),
                                                               &options->request, &options->energy);
    if (outputs[TO_REQUEST_SVG])
        model_draw_request(output_buffer(outputs[TO_REQUEST_SVG]), &options->request);
    if (outputs[TO_ENERGY_SVG])
        model_draw_energy(output_buffer(outputs[TO_ENERGY_SVG]), &options->energy);
    for (size_t i = TO_COUNT; i--;)
        if (outputs[i])
            done = output_finish(outputs[i], done, error);
    return done;
}

bool command_model(int argc, char **argv, struct request *request, struct error *error)
{
    struct model_options options = defaults;
    struct energy_model *energy = &options.energy;
    parse(&options, request, argc, argv);
    check_paths(&options);
    energy->packet_rate = options.request.packet_rate;
    energy->server_rate = energy->server_rate ?: energy->packet_rate;
    energy->efficiency = energy->efficiency ?: default_efficiency;
    if (energy_evaluate(energy).packet.total_power < least)
        command_line_fail(
            "the servers and the packet core take no power, so there is none to save");
    if (options.sim_path && !read_efficiency(options.sim_path, &energy->efficiency, error))
        return false;
    return write_all(&options, error);
}
