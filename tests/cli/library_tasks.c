/* Runs each kind of task through libfalcon's public header, and prints what comes of it.
 *
 *   library_tasks [OPTION]... -- STEP...
 *
 * The options are falcon_open()'s, or else worker=SCRIPT, framed=SCRIPT and data=TEXT. Each task
 * but that of `add` is waited for, and only by polling the job's descriptor. */

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <falcon.h>

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* A long text is shown by its size and its last byte. */
static void print_text(const char *text, size_t size)
{
    if (size > 200)
        printf(" [%zu bytes to %c]", size, text[size - 1]);
    else
        printf(" [%.*s]", (int)(size - (size && text[size - 1] == '\n')), text);
}

static int print_result(struct falcon *job)
{
    const struct falcon_result *result = NULL;
    int got = 0;
    while (!got) {
        if (poll(&(struct pollfd){falcon_fd(job), POLLIN, 0}, 1, 30000) != 1)
            exit(3);
        got = falcon_next(job, 0, &result);
    }
    if (got < 0)
        return got;
    printf("%d", result->status);
    print_text(result->data, result->size);
    if (result->errors_size)
        print_text(result->errors, result->errors_size);
    puts(result->flags & FALCON_TRUNCATED ? " truncated" : "");
    return 0;
}

/* `text` is NAME:SIZE. The argument is the alphabet, over and over. */
static int call(struct falcon *job, const char *text)
{
    char name[FALCON_NAME_MAX + 1];
    size_t length = strcspn(text, ":");
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    size_t size = strtoul(text + length + 1, NULL, 10);
    char *argument = malloc(size + 1);
    for (size_t i = 0; i < size; i++)
        argument[i] = (char)('a' + i % 26);
    int status = falcon_submit(job, 1, name, argument, size);
    free(argument);
    return status;
}

/* Prints whether the descriptor stays quiet for a moment, once the job has done its work. */
static int settle(struct falcon *job)
{
    const struct falcon_result *result = NULL;
    int wakes = 0;
    while (wakes++ < 100 && poll(&(struct pollfd){falcon_fd(job), POLLIN, 0}, 1, 20) == 1)
        if (falcon_next(job, 0, &result) < 0)
            return -1;
    puts(wakes < 100 ? "quiet" : "restless");
    return 0;
}

static int take_step(struct falcon *job, const char *step)
{
    const char *text = after(step, "context=");
    if (text)
        return falcon_set_context(job, *text ? text : NULL, strlen(text));
    if (strcmp(step, "finish") == 0)
        return falcon_finish(job);
    if (strcmp(step, "settle") == 0)
        return settle(job);
    if (strcmp(step, "slots") == 0)
        return printf("%u slots\n", falcon_slots(job));
    if (strcmp(step, "add") == 0)
        return falcon_submit(job, 2, "noop", NULL, 0);
    if (strcmp(step, "room") == 0)
        return printf("room for %zu\n", falcon_room(job));
    const char *input = after(step, "input=");
    const char *script = after(step, "sh=");
    int status = input ? falcon_submit_input(job, 1, input, strlen(input))
                 : script
                     ? falcon_submit_command(job, 1, (const char *[]){"sh", "-c", script, NULL})
                     : call(job, step);
    return status < 0 ? status : print_result(job);
}

static void print_messages(struct falcon *job)
{
    size_t size = 0;
    const char *errors = falcon_worker_errors(job, &size);
    if (errors)
        fwrite(errors, 1, size, stderr);
    const char *notice = falcon_notice(job);
    if (notice)
        fprintf(stderr, "%s\n", notice);
}

int main(int argc, char **argv)
{
    const char *options[16] = {0};
    const char *command[] = {"sh", "-c", NULL, NULL};
    struct falcon_worker worker = {.argv = command};
    for (size_t count = 0; strcmp(*++argv, "--") != 0;) {
        if (after(*argv, "worker=") || after(*argv, "framed=")) {
            command[2] = strchr(*argv, '=') + 1;
            worker.flags = after(*argv, "framed=") ? FALCON_FRAMED : 0;
        } else if (after(*argv, "data=")) {
            worker.data = after(*argv, "data=");
            worker.size = strlen(*argv) - strlen("data=");
        } else {
            options[count++] = *argv;
        }
    }
    struct falcon *job = falcon_open_worker(options, command[2] ? &worker : NULL);
    int status = job ? 0 : -1;
    while (status >= 0 && *++argv) {
        status = take_step(job, *argv);
        print_messages(job);
    }
    if (status < 0)
        fprintf(stderr, "%s\n", falcon_error());
    falcon_close(job);
    return status < 0;
}
