#include "falcon/exec/variables.h"

#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/proto/environment.h"

enum { CUDA, ROCR, HIP, OPENCL };

static const char *const gpu_variables[] = {[CUDA] = "CUDA_VISIBLE_DEVICES=",
                                            [ROCR] = "ROCR_VISIBLE_DEVICES=",
                                            [HIP] = "HIP_VISIBLE_DEVICES=",
                                            [OPENCL] = "GPU_DEVICE_ORDINAL="};

/* On AMD, ROCr's list chooses the GPUs, and the other three count from 0 within it. HIP reads
 * CUDA's list only if it has none of its own, so the ids there do no harm if the vendor is unknown.
 * Where it is AMD they are left out, as some frameworks want those two lists to agree. */
static void add_gpus(const struct inventory *inventory, uint64_t gpus, struct buf *words)
{
    AUTO(buf_free) struct buf ids = {0};
    AUTO(buf_free) struct buf ordinals = {0};
    unsigned count = 0;
    for (struct span rest = buf_span(&inventory->gpu_ids), id; words_next(&rest, &id); gpus >>= 1) {
        if (!(gpus & 1))
            continue;
        buf_printf(&ids, "%s%s", count ? "," : "", id.data);
        buf_printf(&ordinals, "%s%u", count ? "," : "", count);
        count++;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(gpu_variables); i++) {
        bool takes_ids = i == ROCR || (i == CUDA && inventory->gpu_vendor != GPU_VENDOR_AMD);
        buf_add_text(words, gpu_variables[i]);
        words_add(words, buf_span(takes_ids ? &ids : &ordinals));
    }
}

/* Returns the last entry that starts with `prefix`, or NULL. */
static const char *find(struct span words, const char *prefix)
{
    const char *found = NULL;
    for (struct span entry; words_next(&words, &entry);)
        if (span_starts_with(entry, prefix))
            found = entry.data;
    return found;
}

/* A job has these variables only from --env. An empty list and -1 are the usual ways to name no
 * GPU. */
static void check_gpu_variables(const struct variables_plan *plan, bool has_gpus,
                                struct buf *warning)
{
    for (size_t i = 0; i < ARRAY_LENGTH(gpu_variables) && !warning->size; i++) {
        const char *entry = find(plan->own, gpu_variables[i]);
        entry = entry ? entry : find(plan->job->env, gpu_variables[i]);
        if (!entry)
            continue;
        struct span value = span_of(entry + strlen(gpu_variables[i]));
        int name_size = (int)strlen(gpu_variables[i]) - 1;
        if (has_gpus)
            buf_printf(warning,
                       "falcon-exec: the task's own %.*s is replaced, as it is given GPUs; do not "
                       "set it\n",
                       name_size, entry);
        else if (value.size && !span_is(value, "-1"))
            buf_printf(warning,
                       "falcon-exec: the task sets %.*s, and may use a GPU that another task is "
                       "given; ask for GPUs with --gpus\n",
                       name_size, entry);
    }
}

static bool hides_gpus(const struct runner *runner, const struct variables_plan *plan)
{
    const struct inventory *inventory = runner->inventory;
    return inventory->capacity.gpus &&
           (plan->allotment || plan->is_job_sized || inventory->has_stated_gpus ||
            allotments_have_gpus_taken(&runner->allotments));
}

void variables_make(const struct runner *runner, const struct variables_plan *plan, struct buf *out,
                    struct buf *warning)
{
    const struct binding *binding = plan->allotment ? &plan->allotment->binding : NULL;
    uint64_t gpus = binding ? binding->gpus : 0;
    unsigned cpus = amounts_cpus_taken(binding ? &binding->needs : NULL);
    char path[PATH_MAX];
    scratch_open(plan->scratch, path);
    AUTO(buf_free) struct buf changes = {0};
    if (hides_gpus(runner, plan)) {
        add_gpus(runner->inventory, 0, &changes);
        check_gpu_variables(plan, gpus != 0, warning);
    }
    buf_add(&changes, plan->job->env);
    buf_printf(&changes, "FALCON_NODE=%s%cFALCON_SLOT=%u%cFALCON_CPUS=%u%cFALCON_SCRATCH=%s%c",
               runner->node, 0, (unsigned)plan->slot, 0, cpus, 0, path, 0);
    if (binding && binding->needs.cpus &&
        !find(environment_stated(plan->job->env), "OMP_NUM_THREADS="))
        buf_printf(&changes, "OMP_NUM_THREADS=%u%c", cpus, 0);
    buf_add(&changes, plan->own);
    if (binding)
        host_locks_add_levels(runner->allotments.locks, binding, &changes);
    if (gpus)
        add_gpus(runner->inventory, gpus, &changes);
    words_merge_environment(out, buf_span(&runner->node_environment), buf_span(&changes));
}
