#include "a2a/opensm/routed.h"

#include <string.h>

#include "base/mem.h"
#include "fabric/json.h"

/* The topology follows in JSON, and then the entries of the tables. */
struct head {
    size_t lmc;
    size_t topology_size;
    size_t entries_size;
};

void routed_write(struct buf *out, const struct tables *tables)
{
    json_auto_t *document = fabric_to_json(tables->fabric);
    AUTO_FREE char *topology = mem_check(json_dumps(document, JSON_COMPACT));
    size_t count = (size_t)tables_destination_count(tables) * tables->fabric->switch_count;
    struct head head = {tables->lmc, strlen(topology), count * sizeof *tables->entries};
    buf_add(out, (struct span){(const char *)&head, sizeof head});
    buf_add_text(out, topology);
    buf_add(out, (struct span){(const char *)tables->entries, head.entries_size});
}

static struct head head_of(struct span bytes)
{
    struct head head;
    memcpy(&head, bytes.data, sizeof head);
    return head;
}

struct span routed_rest(struct span bytes)
{
    struct head head = head_of(bytes);
    return span_skip(bytes, sizeof head + head.topology_size + head.entries_size);
}

bool routed_read(struct routed *routed, struct span bytes, struct error *error)
{
    struct head head = head_of(bytes);
    const char *topology = bytes.data + sizeof head;
    json_auto_t *document = mem_check(json_loadb(topology, head.topology_size, 0, NULL));
    routed->fabric = mem_new(struct fabric);
    if (!fabric_json_load(routed->fabric, document, error))
        return false;
    routed->tables = tables_create(routed->fabric, (uint32_t)head.lmc);
    memcpy(routed->tables->entries, topology + head.topology_size, head.entries_size);
    return true;
}

void routed_free(struct routed *routed)
{
    tables_destroy(routed->tables);
    fabric_destroy(routed->fabric);
}
