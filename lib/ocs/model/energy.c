#include "ocs/model/energy.h"

#include <math.h>

#include "base/clock.h"

static struct energy_bill bill_for(const struct energy_model *model, double circuit_share,
                                   double efficiency)
{
    double links = model->servers * model->server_rate / model->packet_rate;
    struct energy_bill bill = {
        .packet_ports = links * (1 - circuit_share),
        .circuit_ports = links * circuit_share / model->wavelengths,
    };
    bill.transceivers = links + bill.packet_ports;
    bill.packet_power = bill.packet_ports * model->packet_port_power;
    bill.circuit_power = bill.circuit_ports * model->circuit_port_power;
    bill.transceiver_power = bill.transceivers * model->transceiver_power;
    bill.core_power = bill.packet_power + bill.circuit_power + bill.transceiver_power;
    bill.total_power = bill.core_power + model->servers * model->server_power;
    /* Amdahl's law. */
    bill.seconds = clock_seconds(model->runtime) *
                   (1 - model->network_share + model->network_share / efficiency);
    bill.joules = bill.total_power * bill.seconds;
    return bill;
}

struct energy_bill energy_of_packet_core(const struct energy_model *model)
{
    return bill_for(model, 0, 1);
}

struct energy_bill energy_of_hybrid_core(const struct energy_model *model)
{
    return bill_for(model, model->circuit_share, model->efficiency);
}

double energy_saving(const struct energy_model *model)
{
    return 1 - energy_of_hybrid_core(model).joules / energy_of_packet_core(model).joules;
}

double energy_break_even(const struct energy_model *model)
{
    /* By this share the job may grow longer. */
    double slack =
        energy_of_packet_core(model).total_power / energy_of_hybrid_core(model).total_power - 1;
    return slack >= 0 ? model->network_share / (model->network_share + slack) : INFINITY;
}
