/* Prints the tasks a second that the compiled program handles with no I/O. Each task is queued, in
 * a list of 32, handed out to a request of its own, and its completion forwarded. */

#include <stdio.h>

#include "base/program.h"
#include "support/rig.h"

enum { ROUNDS = 50000 };

static void count_reply(void *count, struct span frame)
{
    ++*(uint64_t *)count;
}

int main(void)
{
    program_start("pipeline_rate");
    struct rig rig;
    rig_start(&rig);
    char rooms[2][FRAME_SIZE_MAX];
    struct span list = rig_frame(
        rig_host(1), &(struct wire_packet){.op = WIRE_SUBMIT, .count = WIRE_LIST_MAX}, rooms[0]);
    struct span done = rig_frame(
        rig_host(2),
        &(struct wire_packet){.op = WIRE_COMPLETE, .count = 1, .tasks = {{.home = rig_host(1)}}},
        rooms[1]);
    uint64_t replies = 0;
    struct frame_sink sink = {count_reply, &replies};

    int64_t start = clock_now();
    for (int round = 0; round < ROUNDS; round++) {
        engine_swx.process(rig.engine, list, sink);
        for (int i = 0; i < WIRE_LIST_MAX; i++)
            engine_swx.process(rig.engine, done, sink);
    }
    double seconds = clock_seconds(clock_now() - start);

    uint64_t tasks = scheduler_read(rig.engine, "dispatched");
    rig_stop(&rig);
    if (tasks != (uint64_t)ROUNDS * WIRE_LIST_MAX || replies != 2 * tasks + ROUNDS) {
        program_warn("the pipeline did not handle every task");
        return STATUS_NO;
    }
    printf("%.0f\n", (double)tasks / seconds);
    return STATUS_DONE;
}
