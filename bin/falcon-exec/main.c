#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fatal.h"
#include "base/mem.h"
#include "cli/command_line.h"
#include "cli/program.h"
#include "falcon/exec/host.h"
#include "falcon/exec/isolated_call.h"
#include "falcon/proto/placement.h"
#include "io/escape.h"
#include "io/file.h"
#include "net/cpu.h"
#include "net/devargs.h"

static struct host_options host = {
    .target.is_for_executor = true, .cpu = CPU_ANY, .warn = program_warner};
static const char *dpdk_port;
static const char *single_call;
static const char *named_switch;

static bool set_node(void *target, const char *value, struct error *error)
{
    if (!escape_is_utf8(span_of(value)) || strlen(value) > UINT8_MAX)
        return error_input(error, "a name is at most %d bytes of UTF-8", UINT8_MAX);
    return options_set_text(target, value, error);
}

static const struct command_line options = {
    .intro = "Ask Falcon's switch for a task whenever a slot is free, and run it.\n\n"
             "  falcon-exec --switch head:7411 --slots 8\n\n"
             "Usage: falcon-exec [OPTION]...\n",
    .entries =
        (const struct options_entry[]){
            {"slots", 0, "N", "run up to N tasks at once (default: one per cpu)",
             options_set_u16_positive, &host.slots},
            {"cpus", 0, "N", "have N cpus for tasks (default: the slots, or all it may use)",
             amounts_set_cpus, &host.inventory.capacity},
            {"memory", 0, "SIZE", "have this much memory for tasks", amounts_set_memory,
             &host.inventory.capacity},
            {"gpus", 0, "ID,...", "have these GPUs, or none; 2 is the one GPU whose id is 2",
             inventory_set_gpus, &host.inventory},
            {"resource", 0, "NAME=N", "have N of something that tasks ask for by name",
             amounts_add_named, &host.inventory.capacity},
            {"time-limit", 0, "T", "take no task that would run past T, and then drain",
             amounts_set_time, &host.inventory.capacity},
            {"node", 0, "NAME", "the name that results and --prefer use (default: the host's)",
             set_node, &host.node},
            {"rack", 0, "NAME", "the rack that this node is in", set_node, &host.rack},
            {"provide", 0, "NAME", "also take tasks that require this tag", placement_add_tag,
             &host.provided},
            {"plugin", 0, "FILE", "add the functions of this shared object", options_add_word,
             &host.plugins},
            {"idle-timeout", 0, "T", "exit after T without a task", options_set_timeout,
             &host.idle_timeout_ns},
            {"switch", 0, "HOST:PORT,...", "use the first of these switches that answers",
             options_set_text, &named_switch},
            {"dpdk-port", 0, "DEVICE", "reach the switch through this DPDK device",
             devargs_set_option, &dpdk_port},
            {"busy-poll", 0, "T", "spin for T before each sleep", options_set_duration,
             &host.busy_poll_ns},
            {"pin", 0, "CPU", "keep the executor, but not its tasks, on this processor",
             cpu_set_option, &host.cpu},
            {ISOLATED_CALL_OPTION, 0, "NAME:HEX|-",
             "run one function here, print its result, and exit", options_set_text, &single_call},
            {"private", 0, NULL, "serve a parent program until stdin ends", options_set_flag,
             &host.private},
            {0},
        },
};

/* An executor that starts itself again keeps the end that its first start has set. */
static void resume_time_limit(int64_t *left_ns)
{
    static const char variable[] = "FALCON_EXEC_END";
    AUTO_FREE char *own = mem_printf("%d:", getpid());
    const char *noted = getenv(variable);
    int64_t now = clock_now();
    if (noted && span_starts_with(span_of(noted), own)) {
        int64_t end = strtoll(noted + strlen(own), NULL, 10);
        *left_ns = end > now ? end - now : 1;
    }
    AUTO_FREE char *note = mem_printf("%s%" PRId64, own, now + *left_ns);
    setenv(variable, note, true);
}

static void take_inventory(void)
{
    struct amounts *capacity = &host.inventory.capacity;
    capacity->cpus = capacity->cpus ? capacity->cpus : host.slots;
    host.stops_in_time = capacity->time_ns != 0;
    if (host.stops_in_time)
        resume_time_limit(&capacity->time_ns);
    struct error error;
    if (!inventory_find(&host.inventory, !host.private, &error))
        program_warn("%s; no task with a time request will run here, unless you give --time-limit",
                     error.text);
    host.slots = host.slots ? MIN(host.slots, capacity->cpus) : capacity->cpus;
}

static bool serve(int *signal_number, struct error *error)
{
    if (!state_dir_require_switch(NULL, named_switch, "with --switch HOST:PORT", &host.target,
                                  &host.key, error))
        return false;
    take_inventory();
    if (dpdk_port || host.private)
        host.target.dpdk_port = dpdk_port;
    return host_run(&host, signal_number, error);
}

int main(int argc, char **argv)
{
    program_start("falcon-exec");
    /* Parsing reorders the arguments. */
    host.argv = memcpy(mem_array(char *, (size_t)argc + 1), argv, (size_t)argc * sizeof *argv);
    prctl(PR_SET_NAME, program_name()); /* it is "exe" once the executor has started itself again */
    host.node = state_dir_host();
    char **operands = command_line_parse(&options, argc, argv);
    if (*operands)
        command_line_fail("unexpected argument '%s'", *operands);
    struct error error;
    if (single_call) {
        int status = isolated_call_run(buf_span(&host.plugins), single_call, &error);
        return status < 0 ? (int)program_report(&error) : status;
    }
    /* What a private executor inherited is the submitter's, and passes on to its tasks. */
    if (!host.private)
        file_close_from(STDERR_FILENO + 1);

    int signal_number = 0;
    bool served = serve(&signal_number, &error);
    if (signal_number)
        fatal_die_by(signal_number);
    return served ? STATUS_DONE : (int)program_report(&error);
}
