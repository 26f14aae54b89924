/* Any file as a schedule. One that is accepted can be verified and drawn, and no valid one beats
 * the verifier's bound. */
#include "fuzz.h"

#include "ocs/check/schedule_read.h"
#include "ocs/check/verify.h"
#include "ocs/report/picture.h"

/* More would only slow the fuzzer down. */
enum { PORTS_MAX = 40 };

static void use(const struct schedule *schedule, uint64_t bytes)
{
    struct demand *demand = demand_create(schedule->ports);
    for (uint32_t port = 1; port < schedule->ports; port++)
        *demand_at(demand, port / 2, port) = bytes / port;
    struct verify_result result;
    struct error error;
    if (verify_schedule(schedule, demand, &result, &error))
        REQUIRE(schedule->optics.multicast || result.bound <= schedule->total);
    struct buf out = {0};
    picture_draw_schedule(&out, &(struct timeline){schedule,
                                                   demand,
                                                   schedule->labels,
                                                   {0, schedule_most_days(schedule)},
                                                   {0, schedule->ports}});
    buf_free(&out);
    demand_destroy(demand);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct error error;
    struct input *input = input_open_text(path, &error);
    schedule_read_recognise(input);
    struct schedule *schedule = schedule_read(input, &error);
    if (schedule && schedule->ports <= PORTS_MAX)
        use(schedule, UINT64_C(200000000000000000) >> size % 64);
    schedule_destroy(schedule);
    file_close(&fd);
    free(path);
    return 0;
}
