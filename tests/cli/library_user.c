/* Uses libfalcon through its public header alone, and prints what comes of it. */

#include <stdio.h>

#include <falcon.h>

static int print_next(struct falcon *job, int64_t timeout_ns)
{
    const struct falcon_result *result = NULL;
    int got = falcon_next(job, timeout_ns, &result);
    if (got > 0)
        printf("%d %d %s %zu %s", (int)result->id, result->status, result->node, result->size,
               result->data);
    else
        printf("%s\n", got ? falcon_error() : "nothing");
    return got;
}

int main(int argc, char **argv)
{
    struct falcon *job = falcon_open((const char *const *)argv + 1);
    if (!job) {
        fprintf(stderr, "%s\n", falcon_error());
        return 1;
    }
    const char big[FALCON_ARGUMENT_MAX + 1] = "";
    print_next(job, -1);
    falcon_submit(job, 11, "echo", "hello", 5);
    print_next(job, -1);
    falcon_submit(job, 12, "echo", big, sizeof big);
    print_next(job, -1);
    if (falcon_place(job, 4, NULL, NULL) < 0)
        puts(falcon_error());
    falcon_place(job, 3, NULL, (const char *[]){"gpu", NULL});
    falcon_submit(job, 13, "echo", "there", 5);
    print_next(job, -1);
    falcon_place(job, 0, NULL, (const char *[]){"tpu", NULL});
    falcon_submit(job, 14, "noop", NULL, 0);
    const struct falcon_result *result = NULL;
    const char *notice = NULL;
    for (int tries = 0; tries < 300 && !(notice = falcon_notice(job)); tries++)
        falcon_next(job, 100000000, &result);
    puts(notice ? notice : "no notice");
    falcon_close(job);
    return 0;
}
