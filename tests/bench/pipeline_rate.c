/* Prints the rates of the compiled program with no I/O, in tasks a second: a line for commands and
 * one for functions, each with the rate on rte_swx and on the native engine.
 *
 * Commands are queued in lists of 32, and each is taken by a request that rides on a forwarded
 * completion. Functions are queued in lists of 11, which a request takes that rides on their
 * results. */

#include <stdio.h>

#include "cli/program.h"
#include "support/rig.h"

enum { TASKS = 3 * WIRE_LIST_MAX * WIRE_FULL_LIST_MAX * 1000, RESULT_SIZE = 25 };

static void count_reply(void *count, struct span frame)
{
    ++*(uint64_t *)count;
}

static bool measure(const struct engine_kind *kind, bool full)
{
    struct rig rig;
    rig_start_on(&rig, kind);
    const struct wire_packet submit = {
        .op = WIRE_SUBMIT, .count = full ? WIRE_FULL_LIST_MAX : WIRE_LIST_MAX, .full = full};
    const struct wire_packet done = {.op = WIRE_COMPLETE,
                                     .count = full ? submit.count : 1,
                                     .tasks = {{.submitter = rig_host(1)}},
                                     .full = full,
                                     .results_size = (size_t)submit.count * RESULT_SIZE};
    char rooms[2][FRAME_SIZE_MAX];
    struct span list = rig_frame(rig_host(1), &submit, rooms[0]);
    struct span ask = rig_frame(rig_host(2), &done, rooms[1]);
    uint64_t replies = 0;
    struct frame_sink sink = {count_reply, &replies};

    int64_t start = clock_now();
    for (int queued = 0; queued < TASKS; queued += submit.count) {
        engine_process(rig.engine, list, sink);
        for (int taken = 0; taken < submit.count; taken += done.count)
            engine_process(rig.engine, ask, sink);
    }
    printf("%.0f%c", TASKS / clock_seconds(clock_now() - start), kind == &engine_swx ? ' ' : '\n');

    bool whole = control_plane_read(rig.engine, "dispatched") == TASKS &&
                 replies == (uint64_t)TASKS + TASKS / submit.count + TASKS / done.count;
    rig_stop(&rig);
    return whole;
}

int main(void)
{
    program_start("pipeline_rate");
    if (measure(&engine_swx, false) && measure(&engine_native, false) &&
        measure(&engine_swx, true) && measure(&engine_native, true))
        return STATUS_DONE;
    program_warn("the pipeline did not handle every task");
    return STATUS_NO;
}
