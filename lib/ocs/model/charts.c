#include "ocs/model/charts.h"

#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "plot/curves.h"

static void add_night(struct curves *curves, struct request_model model, int64_t night)
{
    static const double speedups[] = {1.1, 1.25, 1.5, 2, 3, 4, 6, 8};
    char *name = mem_printf("nights of %s", unit_format(clock_seconds(night), UNIT_SECONDS).text);
    model.night = night;
    for (size_t i = 0; i < ARRAY_LENGTH(speedups); i++) {
        model.speedup = speedups[i];
        curves_add_point(curves, name,
                         (struct curves_point){.x = speedups[i], .y = request_break_even(&model)});
    }
    free(name);
}

static void add_rate(struct curves *curves, struct request_model model, double rate)
{
    static const int64_t nights[] = {10 * MICROSECOND, MICROSECOND, 100};
    char *title = mem_printf("Packet switch of %s", unit_format(rate, UNIT_PLAIN).text);
    curves_add_panel(curves, &(struct curves_panel){
                                 .title = title,
                                 .x = {"circuit's rate over packet's", UNIT_PLAIN, AXIS_LINEAR},
                                 .y = {"fragments in a message", UNIT_PLAIN, AXIS_LOG},
                             });
    free(title);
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
    char *name = mem_printf("%s efficient", unit_format(efficiency, UNIT_SHARE).text);
    model.efficiency = efficiency;
    for (int tenths = 0; tenths <= 10; tenths++) {
        model.network_share = tenths / 10.0;
        curves_add_point(
            curves, name,
            (struct curves_point){.x = model.network_share, .y = energy_saving(&model)});
    }
    free(name);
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
