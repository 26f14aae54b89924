#include "falcon/proto/amounts_json.h"

json_t *amounts_to_json(const struct amounts *amounts)
{
    json_t *named = json_object();
    for (size_t i = 0; i < amounts->named_count; i++)
        json_object_set_new(named, amounts->named[i].name, json_integer(amounts->named[i].amount));
    return json_pack("{si sI si so}", "cpus", amounts->cpus, "memory_bytes",
                     (json_int_t)amounts->memory_bytes, "gpus", amounts->gpus, "resources", named);
}
