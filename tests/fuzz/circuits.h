/* What the fuzzers of ocs-sched share. */
#pragma once

#include <unistd.h>

#include "fuzz.h"

#include "io/input.h"
#include "io/output.h"
#include "ocs/optics.h"

/* Makes a number of any magnitude up to `max` from two bytes. */
static inline uint64_t take_number(struct span *rest, uint64_t max)
{
    if (rest->size < 2)
        return 0;
    uint64_t number = (uint64_t)(uint8_t)rest->data[0] << (uint8_t)rest->data[1] % 56;
    *rest = span_skip(*rest, 2);
    return number % (max + 1);
}

/* Returns any switch that the options allow. */
static inline struct optics take_optics(struct span *rest)
{
    const uint64_t rate_max = 1000000000000000, time_max = 3600 * SECOND;
    struct optics optics = {.rate = (double)(1 + take_number(rest, rate_max - 1))};
    optics.packet_rate = (double)take_number(rest, rate_max);
    optics.night = (int64_t)take_number(rest, time_max);
    optics.day = (int64_t)take_number(rest, time_max);
    return optics;
}

/* Stdout becomes a file in memory, as an output replaces any file that it is given by name. */
static inline struct output *start_writing(void)
{
    int fd = memfd_create("written", 0);
    struct error error;
    REQUIRE(dup2(fd, STDOUT_FILENO) == STDOUT_FILENO);
    file_close(&fd);
    return output_open(NULL, &error);
}

static inline struct input *open_written(struct output *output)
{
    struct error error;
    REQUIRE(output_finish(output, true, &error));
    return input_open_text("/proc/self/fd/1", &error);
}
