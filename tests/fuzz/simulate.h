/* A short run of whatever scenario a fuzzer has made up. */
#pragma once

#include "fuzz.h"

#include "sim/scenario.h"
#include "sim/summary.h"
#include "study/outcome.h"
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
    json_t *result = scenario_run(scenario, trace, NULL, &error);
    REQUIRE(result || error.status != STATUS_SURROUNDINGS);
    if (result) {
        REQUIRE(outcome_value(result, "tasks") == SIMULATE_TASKS);
        REQUIRE(outcome_value(result, "wait_s.max") >= 0);
        REQUIRE(outcome_value(result, "utilization") >= 0);
        REQUIRE(outcome_value(result, "energy.total_j") > -1e-3);
        struct buf text = {0};
        summary_write(&text, result);
        buf_free(&text);
    }
    json_decref(result);
    trace_close(trace);
}
