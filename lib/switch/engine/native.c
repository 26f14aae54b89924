/* The native engine, which runs the built-in program as compiled C. */

#include "switch/engine/native.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "base/mem.h"

struct native {
    struct engine engine;
    char *registers; /* mapped, so that a cell costs memory only once it is used */
    uint64_t frames;
    char buffer[ENGINE_MARGIN + FRAME_SIZE_MAX + ENGINE_MARGIN];
};

static uint64_t *cell_of(const struct native *native, const struct native_register *array,
                         uint32_t index)
{
    return (uint64_t *)(void *)(native->registers + array->offset + index * array->stride);
}

static struct engine *native_create(const struct spec *spec, struct error *error)
{
    if (!spec->is_builtin) {
        error_input(error, "%s: the native engine runs only the built-in program; use --engine swx",
                    spec->name);
        return NULL;
    }
    void *registers = mmap(NULL, native_program.registers_size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (registers == MAP_FAILED) {
        error_errno(error, "cannot make the switch's registers");
        return NULL;
    }
    struct native *native = mem_new(struct native);
    native->engine.kind = &engine_native;
    native->registers = registers;
    for (const struct native_register *array = native_program.registers; array->name; array++)
        for (uint32_t i = 0; array->initial && i < array->size; i++)
            *cell_of(native, array, i) = array->initial;
    return &native->engine;
}

static void native_destroy(struct engine *engine)
{
    munmap(((struct native *)engine)->registers, native_program.registers_size);
    free(engine);
}

static bool native_process(struct engine *engine, struct span frame, struct frame_sink out)
{
    struct native *native = (struct native *)engine;
    /* A ring outgrows the TLB, but clearing a huge page would delay a short job. */
    enum { FRAMES_BEFORE_HUGE_PAGES = 1000 };
    if (++native->frames == FRAMES_BEFORE_HUGE_PAGES)
        madvise(native->registers, native_program.registers_size, MADV_HUGEPAGE);
    size_t size = MIN(frame.size, FRAME_SIZE_MAX);
    char *copy = memcpy(native->buffer + ENGINE_MARGIN, frame.data, size);
    return native_program.run(native->registers, copy, size, out);
}

static uint64_t *find_cell(const struct engine *engine, const char *name, uint32_t index)
{
    for (const struct native_register *array = native_program.registers; array->name; array++)
        if (array->name[0] == name[0] && strcmp(array->name, name) == 0 && index < array->size)
            return cell_of((const struct native *)engine, array, index);
    return NULL;
}

static bool native_read(struct engine *engine, const char *name, uint32_t index, uint64_t *value)
{
    const uint64_t *cell = find_cell(engine, name, index);
    if (cell)
        *value = *cell;
    return cell != NULL;
}

static bool native_write(struct engine *engine, const char *name, uint32_t index, uint64_t value)
{
    uint64_t *cell = find_cell(engine, name, index);
    if (cell)
        *cell = value;
    return cell != NULL;
}

const struct engine_kind engine_native = {"native",       native_create, native_destroy,
                                          native_process, native_read,   native_write};
