#include "ocs/model/energy.h"

#include <math.h>

#include "base/clock.h"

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
