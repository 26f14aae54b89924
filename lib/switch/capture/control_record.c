#include "switch/capture/control_record.h"

#include "io/json_document.h"

static const char format[] = "falcon-note/1";

json_t *control_record_write(const char *name, uint32_t index, uint64_t value)
{
    return json_pack("{ss ss ss sI sI}", "format", format, "event", "write", "register", name,
                     "index", (json_int_t)index, "value", (json_int_t)value);
}

json_t *control_record_load(uint64_t epoch)
{
    return json_pack("{ss ss sI}", "format", format, "event", "load", "epoch", (json_int_t)epoch);
}

static bool says(const json_t *record, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(record, key));
    return value && strcmp(value, text) == 0;
}

static uint64_t number_of(const json_t *record, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(record, key));
}

json_t *control_record_parse(const struct packet_udp *datagram)
{
    struct error error;
    int line = 0;
    json_t *record =
        datagram->to.port ? NULL : json_document_parse(datagram->payload, &line, &error);
    if (says(record, "format", format))
        return record;
    json_decref(record);
    return NULL;
}

bool control_record_is_load(const json_t *record, uint64_t *epoch)
{
    *epoch = number_of(record, "epoch");
    return says(record, "event", "load");
}

void control_record_apply(const json_t *record, struct engine *engine)
{
    const char *name = json_string_value(json_object_get(record, "register"));
    uint64_t index = number_of(record, "index");
    if (name && says(record, "event", "write") && index <= UINT32_MAX &&
        json_is_integer(json_object_get(record, "value")))
        engine_write(engine, name, (uint32_t)index, number_of(record, "value"));
}
