#include "switch/engine/dpdk/eal.h"

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "base/buf.h"
#include "base/mem.h"
#include "io/escape.h"

/* Room for two programs, the one that runs and the one being loaded, with a margin. Only what is
 * used is resident. */
#define MEMORY_MB "512"

/* DPDK's remarks are kept, to be shown only if it fails. */
static char remarks[512];

static bool fail(struct error *error)
{
    struct buf said = {0};
    escape_message(&said, span_of(remarks), sizeof remarks);
    error_system(error, "cannot start DPDK: %s: %s", rte_strerror(rte_errno), buf_text(&said));
    buf_free(&said);
    return false;
}

static void on_alarm(int signal_number)
{
}

/* Where the processor does not state its clock rate, DPDK sleeps for 0.1 s to measure it, which is
 * most of the start of a local job. It divides by the time that really passed, so a signal may cut
 * the sleep short. The rate is then less exact, but nothing here uses it. Other system calls are
 * restarted. */
static int init_without_sleep(int count, char **arguments)
{
    const struct timeval period = {.tv_usec = 2000};
    struct sigaction before;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART},
              &before);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
    int result = rte_eal_init(count, arguments);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    signal(SIGALRM, SIG_IGN); /* discards one that is pending */
    sigaction(SIGALRM, &before, NULL);
    return result;
}

bool eal_start(struct error *error)
{
    static bool started;
    if (started)
        return true;

    /* One thread, this one. DPDK pins it to a core, which would make it queue behind tasks. */
    cpu_set_t cores;
    bool know_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    char lcores[32];
    snprintf(lcores, sizeof lcores, "--lcores=0@%d", sched_getcpu());
    char *arguments[] = {"falcon",         lcores, "--no-huge", "--no-pci",           "--no-shconf",
                         "--no-telemetry", "-m",   MEMORY_MB,   "--log-level=*:error"};

    rte_openlog_stream(fmemopen(remarks, sizeof remarks - 1, "w"));
    started = init_without_sleep((int)ARRAY_LENGTH(arguments), arguments) >= 0;
    if (know_cores)
        sched_setaffinity(0, sizeof cores, &cores);
    return started || fail(error);
}
