#include "ocs/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "io/json_document.h"
#include "io/text_table.h"
#include "plot/curves.h"

struct request_result {
    double fragment_time; /* P */
    double control_delay; /* C */
    double packet_time;   /* equation 1 */
    double circuit_time;  /* equation 2 */

    /* These count the fragments of a message, and are infinite unless the speedup is above 1. The
     * crossover is a little lower, since equation 3 keeps S although it is on both sides. */
    double break_even; /* equation 3: from here on, circuits keep up */
    double crossover;  /* here equations 1 and 2 are equal */
};

static double fragments_in(const struct request_model *model, uint64_t bytes)
{
    uint64_t whole = bytes / model->fragment_size + (bytes % model->fragment_size > 0);
    return (double)whole;
}

static struct request_result request_evaluate(const struct request_model *model)
{
    double request = fragments_in(model, model->request_size);
    double response = fragments_in(model, model->response_size);
    double fragment = (double)model->fragment_size * 8 / model->packet_rate;
    double switch_delay = clock_seconds(model->switch_delay);
    double control = 2 * fragment + clock_seconds(model->switch_delay + model->schedule_time);
    double setup = clock_seconds(model->night) + control;
    double day = fmax(request, response) * fragment / model->speedup;
    double gain = fragment * (1 - 1 / model->speedup); /* of a circuit, on each fragment */
    return (struct request_result){
        .fragment_time = fragment,
        .control_delay = control,
        .packet_time = model->backends * ((request + response) * fragment + 2 * switch_delay),
        .circuit_time = 2.0 * model->backends * (day + setup),
        .break_even = model->speedup > 1 ? setup / gain : INFINITY,
        .crossover = model->speedup > 1 ? (setup - switch_delay) / gain : INFINITY,
    };
}

static struct energy_usage usage_for(const struct energy_model *model, double circuit_share,
                                     double efficiency)
{
    double links = model->servers * model->server_rate / model->packet_rate;
    struct energy_usage usage = {
        .packet_ports = links * (1 - circuit_share),
        .circuit_ports = links * circuit_share / model->wavelengths,
    };
    usage.transceivers = links + usage.packet_ports;
    usage.packet_power = usage.packet_ports * model->packet_port_power;
    usage.circuit_power = usage.circuit_ports * model->circuit_port_power;
    usage.transceiver_power = usage.transceivers * model->transceiver_power;
    usage.core_power = usage.packet_power + usage.circuit_power + usage.transceiver_power;
    usage.total_power = usage.core_power + model->servers * model->server_power;
    /* Amdahl's law. */
    usage.seconds = clock_seconds(model->runtime) *
                    (1 - model->network_share + model->network_share / efficiency);
    usage.joules = usage.total_power * usage.seconds;
    return usage;
}

struct energy_result energy_evaluate(const struct energy_model *model)
{
    struct energy_usage packet = usage_for(model, 0, 1);
    struct energy_usage hybrid = usage_for(model, model->circuit_share, model->efficiency);
    /* The share by which the job may grow longer before the saving is lost. */
    double slack = packet.total_power / hybrid.total_power - 1;
    double break_even =
        slack >= 0 ? model->network_share / (model->network_share + slack) : INFINITY;
    return (struct energy_result){packet, hybrid, 1 - hybrid.joules / packet.joules, break_even};
}

/* Formats a value with an SI prefix and its unit, as in "950 kW". */
static struct unit_text measure(double value, const char *unit)
{
    struct unit_text number = unit_format_to(value, UNIT_PLAIN, 4);
    int digits = (int)strspn(number.text, "0123456789.e+-");
    struct unit_text result;
    snprintf(result.text, sizeof result.text, "%.*s %.1s%s", digits, number.text,
             number.text + digits, unit);
    return result;
}

static struct unit_text duration(double seconds)
{
    return unit_format_like(seconds, fmin(seconds, 1), UNIT_SECONDS, 4);
}

static void add_fragments(struct text_table *table, const char *label, double fragments,
                          const struct request_model *model)
{
    if (isfinite(fragments))
        text_table_add(table, "%s\t%.1f fragments, or %s", label, fragments,
                       measure(fragments * (double)model->fragment_size, "B").text);
    else
        text_table_add(table, "%s\tnever, unless --speedup is above 1", label);
}

static void write_request(struct buf *out, const struct request_model *model)
{
    struct request_result result = request_evaluate(model);
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "a fragment takes\t%s", duration(result.fragment_time).text);
    text_table_add(&table, "control delay\t%s", duration(result.control_delay).text);
    text_table_add(&table, "request by packet (eq. 1)\t%s", duration(result.packet_time).text);
    text_table_add(&table, "request by circuit (eq. 2)\t%s", duration(result.circuit_time).text);
    add_fragments(&table, "break-even message (eq. 3)", result.break_even, model);
    add_fragments(&table, "  where 1 and 2 meet", result.crossover, model);
    text_table_finish(&table, out);
}

static void add_measures(struct text_table *table, const char *label, double packet, double hybrid,
                         const char *unit)
{
    text_table_add(table, "%s\t%s\t%s", label, measure(packet, unit).text,
                   measure(hybrid, unit).text);
}

static void write_usages(struct buf *out, struct energy_usage packet, struct energy_usage hybrid)
{
    struct text_table table = {.layout = "lrr"};
    text_table_add(&table, "core\tpacket\thybrid");
    text_table_add(&table, "packet ports\t%.0f\t%.0f", packet.packet_ports, hybrid.packet_ports);
    add_measures(&table, "  power", packet.packet_power, hybrid.packet_power, "W");
    text_table_add(&table, "circuit ports\t%.0f\t%.0f", packet.circuit_ports, hybrid.circuit_ports);
    add_measures(&table, "  power", packet.circuit_power, hybrid.circuit_power, "W");
    text_table_add(&table, "transceivers\t%.0f\t%.0f", packet.transceivers, hybrid.transceivers);
    add_measures(&table, "  power", packet.transceiver_power, hybrid.transceiver_power, "W");
    add_measures(&table, "core power", packet.core_power, hybrid.core_power, "W");
    add_measures(&table, "with the servers", packet.total_power, hybrid.total_power, "W");
    text_table_add(&table, "runtime\t%s\t%s", duration(packet.seconds).text,
                   duration(hybrid.seconds).text);
    add_measures(&table, "energy", packet.joules, hybrid.joules, "J");
    text_table_finish(&table, out);
}

static void write_saving(struct buf *out, const struct energy_model *model, double saving,
                         double break_even)
{
    struct text_table table = {.layout = "ll"};
    text_table_add(&table, "time on the network\t%s",
                   unit_format(model->network_share, UNIT_SHARE).text);
    text_table_add(&table, "hybrid's efficiency\t%s",
                   unit_format(model->efficiency, UNIT_SHARE).text);
    text_table_add(&table, "energy it %s\t%s", saving < 0 ? "adds" : "saves",
                   unit_format(fabs(saving), UNIT_SHARE).text);
    text_table_add(&table, "break-even efficiency\t%s",
                   isfinite(break_even) ? unit_format(break_even, UNIT_SHARE).text : "none");
    text_table_finish(&table, out);
}

void model_write_table(struct buf *out, const struct request_model *request,
                       const struct energy_model *energy)
{
    struct energy_result result = energy_evaluate(energy);
    write_request(out, request);
    buf_add_byte(out, '\n');
    write_usages(out, result.packet, result.hybrid);
    buf_add_byte(out, '\n');
    write_saving(out, energy, result.saving, result.break_even);
}

static json_t *real_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *request_to_json(const struct request_model *model)
{
    struct request_result result = request_evaluate(model);
    return json_pack("{sf sf sf sf so so so}", "fragment_s", result.fragment_time,
                     "control_delay_s", result.control_delay, "packet_s", result.packet_time,
                     "circuit_s", result.circuit_time, "break_even_fragments",
                     real_or_null(result.break_even), "break_even_bytes",
                     real_or_null(result.break_even * (double)model->fragment_size),
                     "crossover_fragments", real_or_null(result.crossover));
}

static json_t *usage_to_json(struct energy_usage usage)
{
    return json_pack("{sf sf sf sf sf sf sf sf sf sf}", "packet_ports", usage.packet_ports,
                     "circuit_ports", usage.circuit_ports, "transceivers", usage.transceivers,
                     "packet_ports_w", usage.packet_power, "circuit_ports_w", usage.circuit_power,
                     "transceivers_w", usage.transceiver_power, "core_w", usage.core_power,
                     "total_w", usage.total_power, "runtime_s", usage.seconds, "energy_j",
                     usage.joules);
}

void model_write_json(struct buf *out, const struct request_model *request,
                      const struct energy_model *energy)
{
    struct energy_result result = energy_evaluate(energy);
    json_auto_t *document = json_pack(
        "{ss so so so sf sf sf so}", "format", "ocs-model/1", "request", request_to_json(request),
        "packet", usage_to_json(result.packet), "hybrid", usage_to_json(result.hybrid),
        "network_share", energy->network_share, "efficiency", energy->efficiency, "saving",
        result.saving, "break_even_efficiency", real_or_null(result.break_even));
    json_document_write(out, document);
}

static void add_night(struct curves *curves, struct request_model model, int64_t night)
{
    static const double speedups[] = {1.1, 1.25, 1.5, 2, 3, 4, 6, 8};
    AUTO_FREE char *name =
        mem_printf("nights of %s", unit_format(clock_seconds(night), UNIT_SECONDS).text);
    model.night = night;
    for (size_t i = 0; i < ARRAY_LENGTH(speedups); i++) {
        model.speedup = speedups[i];
        curves_add_point(
            curves, name,
            (struct curves_point){.x = speedups[i], .y = request_evaluate(&model).break_even});
    }
}

static void add_rate(struct curves *curves, struct request_model model, double rate)
{
    static const int64_t nights[] = {10 * MICROSECOND, MICROSECOND, 100};
    AUTO_FREE char *title = mem_printf("Packet switch of %s", unit_format(rate, UNIT_PLAIN).text);
    curves_add_panel(curves, &(struct curves_panel){
                                 .title = title,
                                 .x = {"circuit's rate over packet's", UNIT_PLAIN, AXIS_LINEAR},
                                 .y = {"fragments in a message", UNIT_PLAIN, AXIS_LOG},
                             });
    model.packet_rate = rate;
    add_night(curves, model, model.night);
    for (size_t i = 0; i < ARRAY_LENGTH(nights); i++)
        if (nights[i] != model.night)
            add_night(curves, model, nights[i]);
}

void model_draw_request(struct buf *out, const struct request_model *model)
{
    struct curves *curves = curves_create("The message at which circuits keep up with packets");
    add_rate(curves, *model, model->packet_rate);
    add_rate(curves, *model, 10 * model->packet_rate);
    curves_finish(curves, 0, out);
}

static void add_efficiency(struct curves *curves, struct energy_model model, double efficiency)
{
    AUTO_FREE char *name = mem_printf("%s efficient", unit_format(efficiency, UNIT_SHARE).text);
    model.efficiency = efficiency;
    for (int tenths = 0; tenths <= 10; tenths++) {
        model.network_share = tenths / 10.0;
        double saving = energy_evaluate(&model).saving;
        curves_add_point(curves, name,
                         (struct curves_point){.x = model.network_share, .y = saving});
    }
}

void model_draw_energy(struct buf *out, const struct energy_model *model)
{
    static const double efficiencies[] = {1, 0.9, 0.7, 0.5};
    struct curves *curves = curves_create("The energy that a hybrid core saves");
    curves_add_panel(curves, &(struct curves_panel){
                                 .x = {"share of the time on the network", UNIT_SHARE, AXIS_LINEAR},
                                 .y = {"saving, of servers and core", UNIT_SHARE, AXIS_LINEAR},
                             });
    add_efficiency(curves, *model, model->efficiency);
    /* An efficiency whose label would equal that of the model's own is left out. */
    for (size_t i = 0; i < ARRAY_LENGTH(efficiencies); i++)
        if (strcmp(unit_format(efficiencies[i], UNIT_SHARE).text,
                   unit_format(model->efficiency, UNIT_SHARE).text) != 0)
            add_efficiency(curves, *model, efficiencies[i]);
    curves_finish(curves, 0, out);
}
