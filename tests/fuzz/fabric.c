/* Any file as a fabric. One that is accepted is the same after it has been written and read again.
 */
#include "fuzz.h"

#include "base/mem.h"
#include "fabric/json.h"
#include "fabric/levels.h"
#include "fabric/read/read.h"

static void ignore_warning(void *context, const char *text)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    int fd = -1;
    char *path = fuzz_file((struct span){(const char *)data, size}, &fd);
    struct fabric *fabric = fabric_read(path, ignore_warning, &error);
    file_close(&fd);
    free(path);
    if (!fabric)
        return 0;
    json_t *document = fabric_to_json(fabric);
    struct fabric *again = mem_new(struct fabric);
    REQUIRE(fabric_json_load(again, document, &error) && levels_assign(again, &error));
    json_t *same = fabric_to_json(again);
    REQUIRE(json_equal(document, same));
    json_decref(same);
    fabric_destroy(again);
    json_decref(document);
    fabric_destroy(fabric);
    return 0;
}
