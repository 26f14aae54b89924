/* Datagrams that bear the token, to a submitter, an executor, the executor_table and decode. */
#include "fuzz.h"

#include <string.h>

#include "base/bytes.h"
#include "falcon/core/executor.h"
#include "falcon/core/submitter.h"
#include "switch/capture/datagram.h"
#include "switch/engine/frame.h"
#include "switch/executor_table.h"

static void poll_both(struct submitter *submitter, struct executor *executor, int64_t now)
{
    char room[WIRE_SIZE_MAX];
    struct wire_packet packet;
    while (executor_next(executor)) {
        struct wire_task task = executor_next(executor)->task;
        executor_unbook(executor, executor_next(executor)->needs);
        executor_take(executor);
        executor_note_success(executor, now, now, 1);
        executor_release(executor, &task,
                         submitter_claim(submitter, task.serial) ? WIRE_RAN : WIRE_REFUSED);
    }
    while (submitter_poll(submitter, now, &packet) || executor_poll(executor, now, &packet))
        REQUIRE(wire_decode(wire_encode(&packet, 0, room), 0, &packet));
}

static void ignore_frame(void *context, struct span frame)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct submitter *submitter = submitter_create(0, 1);
    struct executor *executor = executor_create(2, 0);
    struct executor_table executor_table = {0};
    for (uint64_t serial = 0; serial < 40; serial++)
        submitter_add_placed(submitter, 0, serial, submitter,
                             &(struct placement){.tags = serial % 3, .priority = serial % 2},
                             serial % 5 ? NULL : &(struct amounts){.cpus = (uint16_t)serial});
    int64_t now = 0;
    /* Each is a byte for its length, in fours. */
    for (struct span rest = {(const char *)data, size}; rest.size; now += 30 * MILLISECOND) {
        poll_both(submitter, executor, now);
        size_t length = 4 * (size_t)(uint8_t)rest.data[0];
        rest = span_skip(rest, 1);
        length = length < rest.size ? length : rest.size;
        char *bytes = memcpy(mem_alloc(length, 1), rest.data, length);
        rest = span_skip(rest, length);
        uint64_t token = length >= 16 ? bytes_get(bytes + 8, 8) : 0;
        struct wire_packet packet;
        char room[FRAME_SIZE_MAX];
        if (wire_decode((struct span){bytes, length}, token, &packet)) {
            submitter_receive(submitter, now, &packet);
            executor_receive(executor, now, &packet);
        }
        json_decref(datagram_describe((struct span){bytes, length}));
        executor_table_take(&executor_table,
                            frame_wrap((struct address){1, (uint16_t)length}, (struct address){0},
                                       (struct span){bytes, length}, room),
                            token, now, (struct frame_sink){ignore_frame, NULL});
        free(bytes);
    }
    REQUIRE(submitter_waiting(submitter) + submitter_running(submitter) == 40);
    json_t *status = json_object();
    executor_table_describe(&executor_table, status, now);
    REQUIRE(json_array_size(json_object_get(status, "executors")) +
                json_array_size(json_object_get(status, "refused")) ==
            executor_table.count);
    json_decref(status);
    executor_table_free(&executor_table);
    executor_destroy(executor);
    submitter_destroy(submitter);
    return 0;
}
