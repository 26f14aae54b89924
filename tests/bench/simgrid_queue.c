/* The peer of trace-replay sim: Falcon's queue and 80 workers in SimGrid, with 1 ms between any
 * two.
 *
 *   simgrid_queue PLATFORM TASKS RATE MEAN [--cfg=...]   prints the mean wait, in seconds
 *
 * Arrivals are Poisson, and run times exponential. The platform's hosts are h0 to h81. */

#include <math.h>
#include <simgrid/actor.h>
#include <simgrid/comm.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/mailbox.h>
#include <stdio.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "base/random.h"

enum { WORKERS = 80, MESSAGE_BYTES = 64 };

/* A task, or a request if it names a worker. */
struct message {
    sg_mailbox_t worker;
    double submitted;
    double duration;
};

static long task_count;
static double rate;
static double mean;
static sg_mailbox_t queue;
static long finished;
static double waited;

static void send(sg_mailbox_t to, struct message *message)
{
    sg_comm_detach(sg_mailbox_put_init(to, message, MESSAGE_BYTES), NULL);
}

static void run_client(int argc, char **argv)
{
    struct random random = {1};
    for (long i = 0; i < task_count; i++) {
        sg_actor_sleep_for(-log(random_unit(&random)) / rate);
        struct message *task = mem_new(struct message);
        *task = (struct message){NULL, simgrid_get_clock(), -log(random_unit(&random)) * mean};
        send(queue, task);
    }
}

static void run_queue(int argc, char **argv)
{
    struct fifo tasks = {0};
    struct fifo requests = {0};
    sg_mailbox_set_receiver("queue");
    for (long given = 0; given < task_count;) {
        struct message *message = sg_mailbox_get(queue);
        fifo_push(message->worker ? &requests : &tasks, struct message *, message);
        if (tasks.count && requests.count) {
            send(fifo_pop(&requests, struct message *)->worker, fifo_pop(&tasks, struct message *));
            given++;
        }
    }
    while (finished < task_count)
        sg_actor_sleep_for(1);
    fifo_free(&tasks);
    fifo_free(&requests);
}

static void run_worker(int argc, char **argv)
{
    struct message request = {.worker = sg_mailbox_by_name(sg_actor_self_get_name())};
    sg_actor_daemonize(sg_actor_self());
    for (;; finished++) {
        send(queue, &request);
        struct message *task = sg_mailbox_get(request.worker);
        waited += simgrid_get_clock() - task->submitted;
        sg_actor_sleep_for(task->duration);
        free(task);
    }
}

int main(int argc, char **argv)
{
    simgrid_init(&argc, argv);
    if (argc != 5)
        return 2;
    simgrid_load_platform(argv[1]);
    task_count = strtol(argv[2], NULL, 10);
    rate = strtod(argv[3], NULL);
    mean = strtod(argv[4], NULL);
    queue = sg_mailbox_by_name("queue");
    for (int i = 0; i < WORKERS + 2; i++) {
        char *name = mem_printf("h%d", i);
        sg_actor_create_(name, sg_host_by_name(name),
                         i == 0   ? run_queue
                         : i == 1 ? run_client
                                  : run_worker,
                         0, NULL);
        free(name);
    }
    simgrid_run();
    printf("%.9f\n", waited / (double)task_count);
    return 0;
}
