#include "net/dpdk/eal.h"

#include <pthread.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_memory.h>
#include <signal.h>

#include "base/mem.h"
#include "base/words.h"
#include "net/devargs.h"
#include "net/dpdk/dpdk_log.h"
#include "net/dpdk/preflight.h"
#include "net/dpdk_module.h"

DPDK_MODULE_EXPORT const char falcon_dpdk_version[] = DPDK_MODULE_VERSION;

/* Address space only: pages are taken as they are used. A device's buffers are 20 MB. */
enum { MEMORY_BASE_MB = 64, MEMORY_PER_DEVICE_MB = 32 };

static void add_words(struct buf *words, const char *text)
{
    for (struct span rest = span_of(text), word; span_split(&rest, ' ', &word);)
        if (word.size)
            words_add(words, word);
}

static const char *first_card(const char *const *devices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (devargs_is_pci(devices[i]))
            return devices[i];
    return NULL;
}

static bool uses_huge_pages(const char *card, const char *extra)
{
    return (card && !strstr(extra, "--no-huge")) || strstr(extra, "--in-memory") ||
           strstr(extra, "--huge-") || strstr(extra, "--socket-mem") ||
           strstr(extra, "--single-file-segments");
}

/* DPDK chooses between physical and virtual I/O addresses (the IOVA mode) as it starts, from the
 * cards that it is allowed then, and refuses a later card that needs the other kind. Virtual
 * devices are left for later, so that an error can name the one that failed. */
static char **make_arguments(struct buf *words, const char *const *devices, size_t count,
                             const char *extra)
{
    const char *card = first_card(devices, count);
    AUTO(buf_free) struct buf own = {0};
    buf_printf(&own, "falcon --lcores=0@%d --no-telemetry %s", sched_getcpu(),
               card ? "" : "--no-pci");
    if (uses_huge_pages(card, extra))
        buf_add_text(&own, " --in-memory");
    else
        buf_printf(&own, " --no-huge --no-shconf -m %zu",
                   MEMORY_BASE_MB + count * MEMORY_PER_DEVICE_MB);
    add_words(words, buf_text(&own));
    for (size_t i = 0; i < count; i++) {
        if (devargs_is_pci(devices[i])) {
            words_add(words, span_of("-a"));
            words_add(words, span_of(devices[i]));
        }
    }
    add_words(words, extra);
    return words_vector(buf_span(words));
}

/* DPDK would print its help where nobody sees it, and end the process with status 0. */
static bool asks_for_help(char *const *arguments)
{
    for (; *arguments; arguments++)
        if (strcmp(*arguments, "-h") == 0 || span_starts_with(span_of(*arguments), "--he"))
            return true;
    return false;
}

/* Blocks signals while DPDK makes its threads, so that they take none of ours. DPDK pins the caller
 * to a core, where it would queue behind tasks, so that is undone. */
static bool init(char **arguments)
{
    int count = 0;
    while (arguments[count])
        count++;
    cpu_set_t cores;
    bool know_cores = sched_getaffinity(0, sizeof cores, &cores) == 0;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    dpdk_log_begin();
    bool started = rte_eal_init(count, arguments) >= 0;
    dpdk_log_end();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (know_cores)
        sched_setaffinity(0, sizeof cores, &cores);
    return started;
}

static bool refuse_arguments(const char *extra, struct error *error)
{
    return error_input(error, "FALCON_DPDK_ARGS: DPDK does not accept '%s'", extra);
}

static bool explain_failure(const char *card, const char *extra, struct error *error)
{
    int cause = rte_errno;
    if (card && cause == EINVAL && rte_eal_iova_mode() == RTE_IOVA_PA &&
        !rte_eal_using_phys_addrs())
        return error_system(error,
                            "cannot start DPDK: a card on uio, or on vfio-pci without an "
                            "IOMMU, needs physical addresses, which take root and huge pages");
    if (cause == EINVAL && *extra)
        return refuse_arguments(extra, error);
    return error_system(error, "cannot start DPDK: %s; %s", rte_strerror(cause),
                        uses_huge_pages(card, extra)
                            ? "check that huge pages are free, and that this user may have them"
                            : DPDK_LOG_ADVICE);
}

bool eal_start(const char *const *devices, size_t count, struct error *error)
{
    static bool started;
    static struct buf words; /* DPDK keeps pointers into its arguments */
    for (size_t i = 0; i < count; i++)
        if (!preflight_check(devices[i], error))
            return preflight_error_at(devices[i], error);
    if (started)
        return true;
    const char *extra = getenv("FALCON_DPDK_ARGS");
    extra = extra ? extra : "";
    dpdk_log_capture(strstr(extra, "--log-level") != NULL);
    AUTO_FREE char **arguments = make_arguments(&words, devices, count, extra);
    if (asks_for_help(arguments))
        return refuse_arguments(extra, error);
    started = init(arguments);
    return started || explain_failure(first_card(devices, count), extra, error);
}
