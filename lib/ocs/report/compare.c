#include "ocs/report/compare.h"

#include <math.h>
#include <sys/param.h>

#include "base/mem.h"
#include "io/escape.h"
#include "io/status_line.h"
#include "ocs/check/verify.h"
#include "ocs/online/simulator.h"

/* A planner is given a day only if the user gave one, and a packet switch has none. */
static json_t *day_to_json(const struct online_settings *entrant)
{
    int64_t day =
        entrant->algo == ONLINE_PLANNED ? entrant->optics.day : optics_day(&entrant->optics);
    return day && entrant->algo != ONLINE_PACKET ? json_integer(day) : json_null();
}

/* Takes over `figures`, which are NULL if the entrant failed with `error`. */
static void add_result(json_t *results, const struct online_settings *entrant, json_t *figures,
                       const struct error *error)
{
    json_t *result = json_pack("{ss}", "algo", online_algo_name(entrant));
    if (figures) {
        json_object_del(figures, "format");
        json_object_update_new(result, figures);
    } else {
        char *reason = escape_to_name(span_of(error->text));
        json_object_set_new(result, "error", json_string(reason));
        free(reason);
    }
    json_object_set_new(result, "day_ns", day_to_json(entrant));
    json_array_append_new(results, result);
}

static json_t *conclude(const char *mode, uint32_t ports, const struct optics *optics,
                        json_t *results, error_warner *warn)
{
    size_t i = 0;
    const json_t *result = NULL;
    json_array_foreach(results, i, result)
    {
        const char *reason = json_string_value(json_object_get(result, "error"));
        if (!reason)
            continue;
        char *text = mem_printf("%s has no result: %s",
                                json_string_value(json_object_get(result, "algo")), reason);
        warn(NULL, text);
        free(text);
    }
    return json_pack("{ss ss si sI sI sI sb so}", "format", "ocs-compare/1", "mode", mode, "ports",
                     ports, "rate_bps", llround(optics->rate), "night_ns",
                     (json_int_t)optics->night, "packet_rate_bps", llround(optics->packet_rate),
                     "multicast", optics->multicast, "results", results);
}

static json_t *plan_one(const struct demand *demand, const struct online_settings *entrant,
                        struct error *error)
{
    struct schedule *schedule = algo_plan(entrant->planner, demand, &entrant->optics, error);
    struct verify_result result;
    json_t *figures = NULL;
    if (schedule && (verify_schedule(schedule, NULL, demand, &result, error) ||
                     error_context(error, "its schedule is invalid")))
        figures = json_pack("{sI sI sf sI sf sf}", "total_ns", (json_int_t)schedule->total,
                            "lower_bound_ns", (json_int_t)schedule->lower_bound, "ratio",
                            (double)MAX(schedule->total, 1) / (double)MAX(schedule->lower_bound, 1),
                            "day_count", (json_int_t)schedule->day_count, "duty_cycle",
                            result.duty_cycle, "utilization", result.utilization);
    schedule_destroy(schedule);
    return figures;
}

json_t *contest_plan(const struct demand *demand, const struct online_settings *entrants,
                     size_t count, error_warner *warn, struct error *error)
{
    json_t *results = json_array();
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        status_line_show("comparing", i, count);
        json_t *figures = plan_one(demand, &entrants[i], error);
        has_any |= figures != NULL;
        add_result(results, &entrants[i], figures, error);
    }
    if (has_any)
        return conclude("plan", demand->ports, &entrants->optics, results, warn);
    json_decref(results);
    return NULL;
}

static double makespan_of(const json_t *figures)
{
    return json_number_value(json_object_get(figures, "makespan_s"));
}

json_t *contest_simulate(const struct flows *flows, const struct online_settings *entrants,
                         size_t count, error_warner *warn, struct error *error)
{
    json_t *baseline = online_replay(flows, entrants, NULL, error);
    if (!baseline)
        return NULL;
    double to_beat = makespan_of(baseline);
    json_t *results = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *figures = i ? online_replay(flows, &entrants[i], NULL, error) : baseline;
        double makespan = makespan_of(figures);
        if (figures)
            json_object_set_new(figures, "speedup",
                                json_real(makespan > 0 ? to_beat / makespan : 1));
        add_result(results, &entrants[i], figures, error);
    }
    return conclude("sim", flows->ports, &entrants->optics, results, warn);
}
