/* Prints two rates of the compiled program with no I/O, in tasks a second. Tasks are queued in
 * lists of 32. First one request takes them all; then each is taken by a request of its own, which
 * rides on a completion that is forwarded. */

#include <stdio.h>

#include "base/program.h"
#include "support/rig.h"

enum { ROUNDS = 50000, TASKS = ROUNDS * WIRE_LIST_MAX };

static void count_reply(void *count, struct span frame)
{
    ++*(uint64_t *)count;
}

static bool measure(const struct wire_packet *request, uint64_t replies_per_task)
{
    struct rig rig;
    rig_start(&rig);
    char rooms[2][FRAME_SIZE_MAX];
    const struct wire_packet submit = {.op = WIRE_SUBMIT, .count = WIRE_LIST_MAX};
    struct span list = rig_frame(rig_host(1), &submit, rooms[0]);
    struct span ask = rig_frame(rig_host(2), request, rooms[1]);
    uint64_t replies = 0;
    struct frame_sink sink = {count_reply, &replies};

    int64_t start = clock_now();
    for (int round = 0; round < ROUNDS; round++) {
        engine_swx.process(rig.engine, list, sink);
        for (int taken = 0; taken < WIRE_LIST_MAX; taken += request->count)
            engine_swx.process(rig.engine, ask, sink);
    }
    printf("%.0f\n", TASKS / clock_seconds(clock_now() - start));

    bool whole = scheduler_read(rig.engine, "dispatched") == TASKS &&
                 replies == replies_per_task * TASKS + ROUNDS;
    rig_stop(&rig);
    return whole;
}

int main(void)
{
    program_start("pipeline_rate");
    if (measure(&(struct wire_packet){.op = WIRE_REQUEST, .count = WIRE_LIST_MAX}, 1) &&
        measure(&(struct wire_packet){.op = WIRE_COMPLETE,
                                      .count = 1,
                                      .tasks = {{.home = rig_host(1)}}},
                2))
        return STATUS_DONE;
    program_warn("the pipeline did not handle every task");
    return STATUS_NO;
}
