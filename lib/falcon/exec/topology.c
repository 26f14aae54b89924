#include "falcon/exec/topology.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/scan.h"
#include "io/file.h"

/* A core is named by its first thread, since core_id repeats in each package. */
static uint16_t core_of(const char *cpu, uint16_t id)
{
    AUTO(buf_free) struct buf text = {0};
    AUTO(file_close)
    int fd = open(file_path("%s/topology/thread_siblings_list", cpu).text, O_RDONLY | O_CLOEXEC);
    uint32_t first = id;
    if (fd >= 0 && file_read_all(fd, &text, NEVER))
        scan_number(&(struct span){text.data, text.size}, UINT16_MAX, &first);
    return (uint16_t)first;
}

static uint16_t node_of(const char *cpu)
{
    AUTO(globfree) glob_t found = {0};
    uint32_t node = 0;
    if (glob(file_path("%s/node[0-9]*", cpu).text, 0, NULL, &found) == 0) {
        struct span number = span_skip(span_of(found.gl_pathv[0]), strlen(cpu) + strlen("/node"));
        scan_number(&number, UINT16_MAX, &node);
    }
    return (uint16_t)node;
}

size_t topology_read(const char *directory, const cpu_set_t *affinity,
                     struct binding_cpu cpus[CPU_SETSIZE])
{
    size_t count = 0;
    for (uint16_t id = 0; id < CPU_SETSIZE; id++) {
        if (!CPU_ISSET(id, affinity))
            continue;
        struct file_path cpu = file_path("%s/cpu%u", directory, (unsigned)id);
        cpus[count++] = (struct binding_cpu){id, core_of(cpu.text, id), node_of(cpu.text)};
    }
    return count;
}
