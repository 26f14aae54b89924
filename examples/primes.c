/* A plug-in: functions that an executor runs without starting a process.
 *
 *   cc -O2 -shared -fPIC $(pkg-config --cflags falcon) examples/primes.c -o primes.so
 *   falcon-submit --local --plugin primes.so -k --function primes ::: 0-1000 1000-2000
 *
 * In a clone that is not installed, the flag is -Ibuild/include. */

#include <stdio.h>
#include <stdlib.h>

#include <falcon.h>

static int is_prime(unsigned long n)
{
    for (unsigned long divisor = 2; divisor <= n / divisor; divisor++)
        if (n % divisor == 0)
            return 0;
    return n >= 2;
}

/* Counts the primes from FIRST up to, and without, LAST. */
static int count_primes(struct falcon_call *call)
{
    char *end = NULL;
    unsigned long first = strtoul(call->argument, &end, 10);
    unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || last <= first) {
        call->result_size =
            (size_t)snprintf(call->result, FALCON_RESULT_MAX, "expected FIRST-LAST\n");
        return 2;
    }
    unsigned long count = 0;
    for (unsigned long n = first; n < last && !*call->cancelled; n++)
        count += (unsigned long)is_prime(n);
    call->result_size = (size_t)snprintf(call->result, FALCON_RESULT_MAX, "%lu\n", count);
    return 0;
}

const struct falcon_function falcon_functions[] = {
    {"primes", count_primes, 0},
    {0},
};
