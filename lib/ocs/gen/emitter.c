#include "ocs/gen/emitter.h"

#include "base/decimal.h"

void emitter_free(struct emitter *emitter)
{
    buf_free(&emitter->after);
}

void emitter_wait_for(struct emitter *emitter, uint64_t id)
{
    if (!id)
        return;
    buf_add_text(&emitter->after, emitter->after.size ? "," : ",\"after\":[");
    decimal_write(&emitter->after, (int64_t)id, 0);
}

static void write_number(struct buf *out, const char *before, int64_t value, int scale)
{
    buf_add_text(out, before);
    decimal_write(out, value, scale);
}

uint64_t emitter_add(struct emitter *emitter, struct emitter_flow flow)
{
    struct buf *out = output_buffer(emitter->output);
    write_number(out, "{\"id\":", (int64_t)++emitter->count, 0);
    write_number(out, ",\"src\":", flow.src, 0);
    write_number(out, ",\"dst\":", flow.dst, 0);
    write_number(out, ",\"bytes\":", (int64_t)flow.bytes, 0);
    if (flow.start)
        write_number(out, ",\"start_s\":", flow.start, 9);
    if (emitter->after.size) {
        buf_add(out, buf_span(&emitter->after));
        buf_add_byte(out, ']');
        if (flow.compute)
            write_number(out, ",\"compute_s\":", flow.compute, 9);
        emitter->after.size = 0;
    }
    buf_add_text(out, "}\n");
    if (emitter->count % 4096 == 0 && emitter->progress)
        emitter->progress("generating", emitter->count, 0);
    return emitter->count;
}

uint64_t emitter_join(struct emitter *emitter, uint32_t port, int64_t compute)
{
    return emitter_add(emitter,
                       (struct emitter_flow){.src = port, .dst = port, .compute = compute});
}
