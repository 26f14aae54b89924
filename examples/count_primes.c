/* Counts the primes below ten million in 10,000 tasks, on executors that have primes.c's plug-in.
 *
 *   cc -O2 examples/count_primes.c $(pkg-config --cflags --libs falcon) -o count_primes
 *
 * In a clone that is not installed, the flags are
 * -Ibuild/include -Lbuild/lib -lfalcon -Wl,-rpath,"$PWD/build/lib". */

#include <stdio.h>
#include <stdlib.h>

#include <falcon.h>

enum { TASKS = 10000, RANGE = 1000 };

static int fail(struct falcon *job, const char *why)
{
    fprintf(stderr, "count_primes: %s\n", why);
    falcon_close(job);
    return EXIT_FAILURE;
}

int main(void)
{
    struct falcon *job = falcon_open(NULL);
    if (!job)
        return fail(job, falcon_error());
    for (unsigned task = 0; task < TASKS; task++) {
        char range[FALCON_ARGUMENT_MAX];
        int size = snprintf(range, sizeof range, "%u-%u", task * RANGE, (task + 1) * RANGE);
        falcon_submit(job, task, "primes", range, (size_t)size);
    }

    unsigned long primes = 0;
    const struct falcon_result *result = NULL;
    for (int got; (got = falcon_next(job, -1, &result)) != 0;) {
        if (got < 0 || result->status != 0)
            return fail(job, got < 0        ? falcon_error()
                             : result->size ? result->data
                                            : "a task was lost");
        primes += strtoul(result->data, NULL, 10);
    }
    printf("%lu\n", primes);
    falcon_close(job);
    return EXIT_SUCCESS;
}
