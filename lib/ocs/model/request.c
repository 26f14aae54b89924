#include "ocs/model/request.h"

#include <math.h>

#include "base/clock.h"

static double fragments_in(const struct request_model *model, uint64_t bytes)
{
    uint64_t whole = bytes / model->fragment_size + (bytes % model->fragment_size > 0);
    return (double)whole;
}

struct request_result request_evaluate(const struct request_model *model)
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
