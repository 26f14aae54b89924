/* Uses libfalcon with pauses that outlast each of its timeouts, and prints what comes of it. */

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <falcon.h>

enum { TASKS = 40 };

static long runs(void)
{
    struct stat status;
    return stat("marks", &status) == 0 ? status.st_size : 0;
}

int main(void)
{
    struct falcon *job = falcon_open((const char *[]){"queue-timeout=2", NULL});
    int failed = !job;
    for (uint64_t id = 0; !failed && id < TASKS; id++) {
        failed = falcon_submit(job, id, "mark", "marks", 5) || falcon_flush(job);
        usleep(id ? 60000 : 3200000);
    }
    for (int tries = 0; !failed && tries < 300 && runs() < TASKS; tries++)
        failed = falcon_flush(job) || usleep(60000);
    long early = runs();
    int results = 0;
    for (const struct falcon_result *result; !failed && falcon_next(job, -1, &result) > 0;)
        results += result->status == 0;
    if (failed)
        puts(falcon_error());
    else
        printf("%ld before the first wait, %d results, %ld runs\n", early, results, runs());
    falcon_close(job);
    return failed;
}
