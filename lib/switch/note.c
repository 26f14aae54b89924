#include "switch/note.h"

#include "io/json_document.h"

static const char format[] = "falcon-note/1";

json_t *note_of_write(const char *name, uint32_t index, uint64_t value)
{
    return json_pack("{ss ss ss sI sI}", "format", format, "event", "write", "register", name,
                     "index", (json_int_t)index, "value", (json_int_t)value);
}

json_t *note_of_load(uint64_t epoch)
{
    return json_pack("{ss ss sI}", "format", format, "event", "load", "epoch", (json_int_t)epoch);
}

static bool says(const json_t *note, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(note, key));
    return value && strcmp(value, text) == 0;
}

static uint64_t number_of(const json_t *note, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(note, key));
}

json_t *note_read(const struct packet_udp *datagram)
{
    struct error error;
    int line = 0;
    json_t *note = datagram->to.port ? NULL : json_document_parse(datagram->payload, &line, &error);
    if (says(note, "format", format))
        return note;
    json_decref(note);
    return NULL;
}

bool note_is_load(const json_t *note, uint64_t *epoch)
{
    *epoch = number_of(note, "epoch");
    return says(note, "event", "load");
}

void note_apply(const json_t *note, struct engine *engine)
{
    const char *name = json_string_value(json_object_get(note, "register"));
    uint64_t index = number_of(note, "index");
    if (name && says(note, "event", "write") && index <= UINT32_MAX &&
        json_is_integer(json_object_get(note, "value")))
        engine->kind->write(engine, name, (uint32_t)index, number_of(note, "value"));
}
