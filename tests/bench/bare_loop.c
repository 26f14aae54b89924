/* Repeats a task's computation with no scheduler, and prints the tasks a second. Each thread has a
 * core of its own, or two that started on the same one would understate what the machine can do.
 *
 *   bare_loop THREADS STEPS SECONDS */

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/mem.h"
#include "cli/program.h"
#include "work.h"

enum { STEPS_BETWEEN_CLOCKS = 100000 }; /* so that reading the clock takes no noticeable share */

struct repeater {
    pthread_t thread;
    size_t number;
    double rate;
};

static const char *volatile argument;
static double seconds;

/* Keeps the calling thread on that one of the cores that it may use. */
static void pin(size_t number)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    number %= (size_t)CPU_COUNT(&cores);
    for (size_t core = 0, seen = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && seen++ != number)
            CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static void *repeat(void *context)
{
    struct repeater *repeater = context;
    pin(repeater->number);
    unsigned long batch = 1 + STEPS_BETWEEN_CLOCKS / (1 + strtoul(argument, NULL, 10));
    volatile uint64_t answers = 0;
    unsigned long count = 0;
    double elapsed = 0;
    for (int64_t start = clock_now(); elapsed < seconds; count += batch) {
        for (unsigned long i = 0; i < batch; i++)
            answers += work_run(argument);
        elapsed = clock_seconds(clock_now() - start);
    }
    repeater->rate = (double)count / elapsed;
    return NULL;
}

int main(int argc, char **argv)
{
    program_start("bare_loop");
    size_t count = argc == 4 ? strtoul(argv[1], NULL, 10) : 0;
    if (!count || (seconds = strtod(argv[3], NULL)) <= 0) {
        program_warn("usage: bare_loop THREADS STEPS SECONDS");
        return STATUS_BAD_INPUT;
    }
    argument = argv[2];
    AUTO_FREE struct repeater *repeaters = mem_array(struct repeater, count);
    for (size_t i = 0; i < count; i++) {
        repeaters[i].number = i;
        if (pthread_create(&repeaters[i].thread, NULL, repeat, &repeaters[i])) {
            program_warn("cannot start a thread");
            exit(STATUS_SURROUNDINGS);
        }
    }
    double rate = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(repeaters[i].thread, NULL);
        rate += repeaters[i].rate;
    }
    printf("%.1f\n", rate);
    return program_finish(STATUS_DONE);
}
