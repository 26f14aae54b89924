/* The peers of call_load, on loopback: Gearman, and a bare UDP round trip. A task is empty, unless
 * it has STEPS of work. Percentiles are in microseconds.
 *
 *   peer_load port                             a free TCP port
 *   peer_load worker PORT                      serves gearmand
 *   peer_load rate PORT BATCH SECONDS [STEPS]  the tasks done, and the clock's seconds at both ends
 *   peer_load single PORT COUNT                p50 and p99 to the result
 *   peer_load udp COUNT                        p50 and p99 of the round trip */

#include <libgearman/gearman.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/histogram.h"
#include "cli/program.h"
#include "net/address.h"
#include "work.h"

enum { DATAGRAM_SIZE = 168 }; /* as one call's */

static struct histogram times;
static uint64_t completed;
static const char *steps; /* NULL for empty tasks */
static uint64_t answer;

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        program_warn("%s", otherwise);
        exit(STATUS_NO);
    }
}

static void *do_nothing(gearman_job_st *job, void *context, size_t *size, gearman_return_t *status)
{
    *size = 0;
    *status = GEARMAN_SUCCESS;
    return NULL;
}

/* The workload ends with a NUL. Gearman frees the result. */
static void *do_work(gearman_job_st *job, void *context, size_t *size, gearman_return_t *status)
{
    uint64_t *result = malloc(sizeof *result);
    require(result, "no memory");
    *result = work_run(gearman_job_workload(job));
    *size = sizeof *result;
    *status = GEARMAN_SUCCESS;
    return result;
}

static void serve(in_port_t port)
{
    gearman_worker_st *worker = gearman_worker_create(NULL);
    gearman_worker_add_server(worker, "127.0.0.1", port);
    gearman_worker_add_function(worker, "noop", 0, do_nothing, NULL);
    gearman_worker_add_function(worker, "work", 0, do_work, NULL);
    while (gearman_success(gearman_worker_work(worker)))
        continue;
    gearman_worker_free(worker);
}

static gearman_return_t on_complete(gearman_task_st *task)
{
    require(!steps || (gearman_task_data_size(task) == sizeof answer &&
                       memcmp(gearman_task_data(task), &answer, sizeof answer) == 0),
            "a task has a wrong result");
    completed++;
    return GEARMAN_SUCCESS;
}

/* Without unique names, which cost time and which Falcon does not make either. */
static gearman_client_st *open_client(in_port_t port)
{
    gearman_client_st *client = gearman_client_create(NULL);
    gearman_client_add_server(client, "127.0.0.1", port);
    gearman_client_add_options(client, GEARMAN_CLIENT_FREE_TASKS);
    gearman_client_remove_options(client, GEARMAN_CLIENT_GENERATE_UNIQUE);
    gearman_client_set_complete_fn(client, on_complete);
    return client;
}

static void run_batch(gearman_client_st *client, long count)
{
    gearman_return_t status = GEARMAN_SUCCESS;
    uint64_t before = completed;
    size_t size = steps ? strlen(steps) + 1 : 0;
    for (long i = 0; i < count; i++)
        gearman_client_add_task(client, NULL, NULL, steps ? "work" : "noop", NULL, steps, size,
                                &status);
    require(gearman_success(gearman_client_run_tasks(client)) &&
                completed == before + (uint64_t)count,
            "Gearman did not complete its tasks");
}

static void measure_rate(in_port_t port, long batch, double seconds)
{
    gearman_client_st *client = open_client(port);
    int64_t start = clock_now();
    while (clock_seconds(clock_now() - start) < seconds)
        run_batch(client, batch);
    printf("%.0f %.6f %.6f\n", (double)completed, clock_seconds(start), clock_seconds(clock_now()));
    gearman_client_free(client);
}

static void time_each(void (*exchange)(void *context), void *context, long count)
{
    for (long i = -count / 10; i < count; i++) {
        int64_t start = clock_now();
        exchange(context);
        if (i >= 0)
            histogram_add(&times, (uint64_t)(clock_now() - start));
    }
    printf("%.1f %.1f\n", (double)histogram_percentile(&times, 50) / MICROSECOND,
           (double)histogram_percentile(&times, 99) / MICROSECOND);
}

static void run_one(void *client)
{
    run_batch(client, 1);
}

static int bind_loopback(int type)
{
    int fd = socket(AF_INET, type, 0);
    require(fd >= 0 && address_bind(fd, (struct address){INADDR_LOOPBACK, 0}) == 0, "no socket");
    return fd;
}

static void bounce(void *fd)
{
    char datagram[DATAGRAM_SIZE] = {0};
    require(send(*(int *)fd, datagram, sizeof datagram, 0) > 0 &&
                recv(*(int *)fd, datagram, sizeof datagram, 0) > 0,
            "a datagram was lost");
}

static void measure_udp(long count)
{
    int fds[] = {bind_loopback(SOCK_DGRAM), bind_loopback(SOCK_DGRAM)};
    address_connect(fds[0], address_of(fds[1]));
    address_connect(fds[1], address_of(fds[0]));
    pid_t echo = fork();
    require(echo >= 0, "no process");
    if (echo == 0) {
        char datagram[DATAGRAM_SIZE];
        while (recv(fds[1], datagram, sizeof datagram, 0) > 0)
            send(fds[1], datagram, sizeof datagram, 0);
        _exit(0);
    }
    time_each(bounce, &fds[0], count);
    kill(echo, SIGKILL);
    waitpid(echo, NULL, 0);
}

int main(int argc, char **argv)
{
    program_start("peer_load");
    long first = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (argc == 2 && strcmp(argv[1], "port") == 0) {
        printf("%u\n", address_of(bind_loopback(SOCK_STREAM)).port);
    } else if (argc == 3 && strcmp(argv[1], "worker") == 0) {
        serve((in_port_t)first);
    } else if ((argc == 5 || argc == 6) && strcmp(argv[1], "rate") == 0) {
        steps = argv[5];
        answer = steps ? work_run(steps) : 0;
        measure_rate((in_port_t)first, strtol(argv[3], NULL, 10), strtod(argv[4], NULL));
    } else if (argc == 4 && strcmp(argv[1], "single") == 0) {
        time_each(run_one, open_client((in_port_t)first), strtol(argv[3], NULL, 10));
    } else {
        require(argc == 3 && strcmp(argv[1], "udp") == 0, "the arguments are not known");
        measure_udp(first);
    }
    return program_finish(STATUS_DONE);
}
