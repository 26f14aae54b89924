#include "falcon/submit/input/batch_file.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/mem.h"
#include "io/file.h"
#include "io/json_document.h"

#define FORMAT "falcon-batches/1"

bool batch_file_read(const char *path, struct batch_limits *limits, struct error *error)
{
    if (access(path, F_OK) < 0)
        return true;
    json_auto_t *saved = json_document_read(path, FORMAT, error);
    if (!saved)
        return false;
    json_int_t slots = json_integer_value(json_object_get(saved, "slots"));
    json_int_t bytes = json_integer_value(json_object_get(saved, "command_bytes"));
    *limits = (struct batch_limits){(uint64_t)slots, (uint64_t)bytes};
    return (slots > 0 && slots <= UINT32_MAX && bytes > 0) ||
           error_input(error, "%s is damaged: it needs numbers in slots and command_bytes", path);
}

bool batch_file_write(const char *path, struct batch_limits limits, struct error *error)
{
    AUTO_FREE char *text = mem_printf("{\"format\":\"" FORMAT "\",\"slots\":%" PRIu64
                                      ",\"command_bytes\":%" PRIu64 "}\n",
                                      limits.slots, limits.bytes);
    return file_store(path, span_of(text), FILE_REPLACE, error);
}
