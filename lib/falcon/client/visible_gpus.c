#include "falcon/client/visible_gpus.h"

#include <ctype.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"
#include "base/words.h"
#include "falcon/proto/amounts.h"
#include "io/file.h"
#include "net/slurm.h"

enum { ID_SIZE_MAX = 64 };

struct id_list {
    struct span ids[AMOUNTS_GPUS_MAX];
    size_t count;
};

/* access() obeys a cgroup's device rules. open() would also start the GPU, which can take
 * seconds. */
static bool may_open(const char *path)
{
    return access(path, R_OK | W_OK) == 0;
}

/* CUDA numbers the devices that it can open from 0, whatever their files are called. */
static size_t count_nvidia(const char *root)
{
    AUTO(globfree) glob_t found = {0};
    size_t count = 0;
    if (may_open(file_path("%s/dev/nvidiactl", root).text) &&
        glob(file_path("%s/dev/nvidia[0-9]*", root).text, GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            count += may_open(found.gl_pathv[i]);
    return count;
}

/* Returns a number from the lines NAME VALUE of a node in AMD's topology, or 0. */
static uint32_t property(struct span lines, const char *name)
{
    uint32_t value = 0;
    for (struct span line, word; span_split(&lines, '\n', &line);)
        if (scan_word(&line, &word) && span_is(word, name))
            scan_number(&line, UINT32_MAX, &value);
    return value;
}

/* The topology has nodes for cpus too. ROCm numbers the GPUs whose render device it can open. */
static size_t count_amd(const char *root)
{
    AUTO(globfree) glob_t found = {0};
    if (!may_open(file_path("%s/dev/kfd", root).text) ||
        glob(file_path("%s/sys/class/kfd/kfd/topology/nodes/*/properties", root).text, GLOB_NOSORT,
             NULL, &found) != 0)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO(buf_free) struct buf text = {0};
        AUTO(file_close) int fd = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0 || !file_read_all(fd, &text, NEVER) || !property(buf_span(&text), "simd_count"))
            continue;
        uint32_t minor = property(buf_span(&text), "drm_render_minor");
        count += may_open(file_path("%s/dev/dri/renderD%u", root, minor).text);
    }
    return count;
}

static bool parse_index(struct span id, uint32_t *index)
{
    return scan_number(&id, UINT16_MAX, index) && !id.size;
}

/* An id is an index, GPU-UUID, MIG-UUID, or MIG-GPU-UUID/N/N. */
static bool is_id(struct span id)
{
    bool is_uuid = (span_starts_with(id, "GPU-") || span_starts_with(id, "MIG-")) && id.size > 4;
    for (size_t i = 0; is_uuid && i < id.size; i++)
        is_uuid = isalnum((unsigned char)id.data[i]) || id.data[i] == '-' || id.data[i] == '/';
    return id.size <= ID_SIZE_MAX && (is_uuid || parse_index(id, &(uint32_t){0}));
}

/* 01 is 1, so that a GPU cannot be listed under both. */
static struct span tidy(struct span id)
{
    id = scan_trim(id);
    while (id.size > 1 && id.data[0] == '0')
        id = span_skip(id, 1);
    return id;
}

static bool has(const struct id_list *list, struct span id)
{
    for (size_t i = 0; i < list->count; i++)
        if (span_equal(list->ids[i], id))
            return true;
    return false;
}

/* As in CUDA, a list ends before the first entry that is no GPU, such as -1 or NoDevFiles. If no
 * `devices` were found, every index is believed. */
static struct id_list read_list(const char *text, size_t devices)
{
    struct id_list list = {0};
    for (struct span rest = span_of(text), id; span_split(&rest, ',', &id);) {
        id = tidy(id);
        uint32_t index = 0;
        if (!is_id(id) || (devices && parse_index(id, &index) && index >= devices))
            break;
        if (!has(&list, id) && list.count < AMOUNTS_GPUS_MAX)
            list.ids[list.count++] = id;
    }
    return list;
}

static void add_list(struct buf *ids, const struct id_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        words_add(ids, list->ids[i]);
}

/* HIP's list counts within ROCr's, unless it is a copy, as Slurm makes. */
static struct id_list read_lists(const char *rocr, const char *hip, size_t devices)
{
    struct id_list outer = read_list(rocr ? rocr : hip, devices);
    if (!rocr || !hip || strcmp(rocr, hip) == 0)
        return outer;
    struct id_list inner = read_list(hip, 0);
    for (size_t i = 0; i < inner.count; i++) {
        uint32_t index = 0;
        if (!parse_index(inner.ids[i], &index))
            continue;
        if (index < outer.count)
            inner.ids[i] = outer.ids[index];
        else
            inner.count = i;
    }
    return inner;
}

/* Slurm's numbers are those of the whole node, and so do not hold if a cgroup hides the others. */
static void add_devices(struct buf *ids, size_t devices)
{
    struct id_list granted = read_list(slurm_gpus(), 0);
    if (slurm_is_in_job() && (!devices || devices > granted.count))
        add_list(ids, &granted);
    else
        for (size_t i = 0; i < devices && i < AMOUNTS_GPUS_MAX; i++)
            buf_printf(ids, "%zu%c", i, 0);
}

enum gpu_vendor visible_gpus_find(const char *root, struct buf *ids)
{
    const char *cuda = getenv("CUDA_VISIBLE_DEVICES");
    const char *rocr = getenv("ROCR_VISIBLE_DEVICES");
    const char *hip = getenv("HIP_VISIBLE_DEVICES");
    /* Slurm may set the variables of both vendors, and HIP obeys CUDA's too. */
    bool names_amd = !cuda && ((rocr && *rocr) || (hip && *hip));
    size_t nvidia = count_nvidia(root);
    size_t amd = nvidia && !names_amd ? 0 : count_amd(root);
    enum gpu_vendor vendor = amd         ? GPU_VENDOR_AMD
                             : nvidia    ? GPU_VENDOR_NVIDIA
                             : names_amd ? GPU_VENDOR_AMD
                                         : GPU_VENDOR_UNKNOWN;
    if (vendor == GPU_VENDOR_NVIDIA)
        rocr = hip = NULL;
    size_t devices = amd ? amd : nvidia;
    if (cuda || rocr || hip) {
        struct id_list list = read_lists(rocr, hip ? hip : cuda, devices);
        add_list(ids, &list);
    } else {
        add_devices(ids, devices);
    }
    return vendor;
}

bool visible_gpus_parse(const char *list, struct buf *ids, struct error *error)
{
    if (strcmp(list, "none") == 0)
        return true;
    struct id_list given = {0};
    struct span rest = span_of(list);
    do {
        struct span id = rest;
        span_split(&rest, ',', &id);
        id = tidy(id);
        if (!is_id(id))
            return error_input(error,
                               "'%.*s' is not a GPU's index or UUID; give a list such as 0,1, "
                               "or none",
                               SPAN_BRIEF(id));
        if (has(&given, id))
            return error_input(error, "GPU %.*s is listed twice", SPAN_BRIEF(id));
        if (given.count == AMOUNTS_GPUS_MAX)
            return error_input(error, "an executor has at most %d GPUs", AMOUNTS_GPUS_MAX);
        given.ids[given.count++] = id;
    } while (rest.size);
    add_list(ids, &given);
    return true;
}
