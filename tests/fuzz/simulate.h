/* A short run of whatever scenario a fuzzer has made up. */
#pragma once

#include "fuzz.h"

#include "sim/result_json.h"
#include "sim/run.h"
#include "sim/scheduler.h"
#include "sim/summary.h"
#include "trace/gen/distribution.h"
#include "trace/gen/generator.h"

enum { SIMULATE_TASKS = 24, SIMULATE_SLOTS_MAX = 300 };

/* The run is refused for a reason that a user can mend, or else gives a result with all tasks. */
static inline void simulate(const struct scenario *scenario)
{
    struct error error;
    struct scenario settled = scenario_settled(scenario);
    if (scenario_slots(&settled) + (uint64_t)settled.grow_to * settled.slots > SIMULATE_SLOTS_MAX)
        return;
    struct trace *trace = generator_open(&(struct generator_options){.tasks = SIMULATE_TASKS,
                                                                     .duration = "exp:1ms",
                                                                     .rate = 5000,
                                                                     .job_size = 4,
                                                                     .users = 2,
                                                                     .input_bytes = 1000,
                                                                     .objects = 5,
                                                                     .data_nodes = 2,
                                                                     .replicas = 1},
                                         &error);
    struct scenario loaded = *scenario;
    struct distribution *delays = distribution_parse(scenario->storage.text, &error);
    loaded.storage.content = delays;
    struct result *result = delays ? run_scenario(&loaded, trace, NULL, NULL, &error) : NULL;
    REQUIRE(result || error.status != STATUS_SURROUNDINGS);
    if (result) {
        REQUIRE(result->figures.tasks == SIMULATE_TASKS);
        REQUIRE(result->figures.wait_s.max >= 0);
        REQUIRE(result->figures.utilization >= 0);
        REQUIRE(result->figures.energy.total_j > -1e-3);
        struct buf text = {0};
        struct result_json parsed;
        result_json_write(&text, result);
        REQUIRE(result_json_parse(buf_span(&text), &parsed, &error) &&
                parsed.figures.tasks == SIMULATE_TASKS);
        json_decref(parsed.document);
        summary_write(&text, result);
        buf_free(&text);
    }
    result_destroy(result);
    distribution_destroy(delays);
    trace_close(trace);
}
