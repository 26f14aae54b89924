#include "ocs/model/request.h"

#include <math.h>

#include "base/clock.h"

static double fragments_in(const struct request_model *model, uint64_t bytes)
{
    uint64_t whole = bytes / model->fragment_size + (bytes % model->fragment_size > 0);
    return (double)whole;
}

double request_fragment_time(const struct request_model *model)
{
    return (double)model->fragment_size * 8 / model->packet_rate;
}

double request_control_delay(const struct request_model *model)
{
    return 2 * request_fragment_time(model) +
           clock_seconds(model->switch_delay + model->schedule_time);
}

double request_packet_time(const struct request_model *model)
{
    double fragments =
        fragments_in(model, model->request_size) + fragments_in(model, model->response_size);
    return model->backends *
           (fragments * request_fragment_time(model) + 2 * clock_seconds(model->switch_delay));
}

static double setup_time(const struct request_model *model)
{
    return clock_seconds(model->night) + request_control_delay(model);
}

double request_circuit_time(const struct request_model *model)
{
    double fragments =
        fmax(fragments_in(model, model->request_size), fragments_in(model, model->response_size));
    double day = fragments * request_fragment_time(model) / model->speedup;
    return 2.0 * model->backends * (day + setup_time(model));
}

/* Returns how many fragments a circuit must carry to gain `seconds` on the packet switch. */
static double fragments_to_gain(const struct request_model *model, double seconds)
{
    if (model->speedup <= 1)
        return INFINITY;
    return seconds / (request_fragment_time(model) * (1 - 1 / model->speedup));
}

double request_break_even(const struct request_model *model)
{
    return fragments_to_gain(model, setup_time(model));
}

double request_crossover(const struct request_model *model)
{
    return fragments_to_gain(model, setup_time(model) - clock_seconds(model->switch_delay));
}
