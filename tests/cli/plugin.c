/* Functions for the tests, some of which misbehave. */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <falcon.h>

static int echo(struct falcon_call *call)
{
    memcpy(call->result, call->argument, call->argument_size);
    call->result[call->argument_size] = '\n';
    call->result_size = call->argument_size + 1;
    return 0;
}

/* Adds a byte to the file that it names, and fails until that has three. */
static int third_time(struct falcon_call *call)
{
    int fd = open(call->argument, O_WRONLY | O_CREAT | O_APPEND, 0600);
    int status = write(fd, "x", 1) == 1 && lseek(fd, 0, SEEK_END) >= 3 ? 0 : 7;
    close(fd);
    return status;
}

/* Adds a byte to the file that it names, and takes a while. */
static int mark(struct falcon_call *call)
{
    third_time(call);
    return usleep(70000);
}

/* Waits for the file that it names, for at most 30 seconds, and heeds no cancelling. */
static int await(struct falcon_call *call)
{
    close(creat("awaiting", 0600));
    for (int tries = 0; tries < 3000 && access(call->argument, F_OK) != 0; tries++)
        usleep(10000);
    return access(call->argument, F_OK) != 0;
}

/* Adds its argument to the file `calls`, as a line. */
static int note(struct falcon_call *call)
{
    int fd = open("calls", O_WRONLY | O_CREAT | O_APPEND, 0600);
    dprintf(fd, "%s\n", call->argument);
    close(fd);
    return usleep(1000);
}

/* By a signal that no sanitizer reports. */
static int crash(struct falcon_call *call)
{
    return raise(SIGKILL);
}

static int overrun(struct falcon_call *call)
{
    call->result_size = FALCON_RESULT_MAX + 1;
    return 0;
}

static int mirror(struct falcon_call *call)
{
    for (size_t i = call->argument_size; i; i--)
        call->result[call->result_size++] = call->argument[i - 1];
    return 0;
}

static int crash_once(struct falcon_call *call)
{
    return mkdir("crashed", 0700) == 0 ? crash(call) : mirror(call);
}

const struct falcon_function falcon_functions[] = {
    {"echo", echo, FALCON_QUICK},
    {"third-time", third_time, 0},
    {"await", await, 0},
    {"crash", crash, 0},
    {"overrun", overrun, 0},
    {"mark", mark, 0},
    {"note", note, 0},
    {"quick-note", note, FALCON_QUICK},
    {"mirror", mirror, FALCON_LARGE},
    {"crash-once", crash_once, FALCON_LARGE},
    {0},
};
