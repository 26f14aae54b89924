/* The interface between the native engine and the C that translate.c generates from a spec: the
 * macros that the generated code uses, and the `native_program` that it defines. */
#pragma once

#include <stddef.h>

#include "base/bytes.h"
#include "switch/engine/engine.h"

enum { NATIVE_DISCARD = 1, NATIVE_MIRROR_SLOTS = 4 };

struct native_register {
    const char *name;
    size_t offset; /* of its first cell, in the program's registers */
    size_t stride;
    uint32_t size;
    uint64_t initial;
};

struct native_program {
    size_t registers_size;
    const struct native_register *registers; /* ends with one that has no name */

    /* Like engine_process(). The frame has ENGINE_MARGIN bytes of room on each side. */
    bool (*run)(void *registers, char *frame, size_t size, struct frame_sink out);
};

/* The translation of p4/falcon.spec. */
extern const struct native_program native_program;

static inline uint64_t native_cut(size_t bytes, uint64_t value)
{
    return value & UINT64_MAX >> (64 - 8 * bytes);
}

/* These are bytes_get() and bytes_put(), with the common widths swapped at their own size. A
 * compiler can then see that a copy from one field to another needs no swap. */
static inline uint64_t native_get(const char *at, size_t bytes)
{
    uint16_t two = 0;
    uint32_t four = 0;
    switch (bytes) {
    case 1:
        return (uint8_t)*at;
    case 2:
        memcpy(&two, at, sizeof two);
        return be16toh(two);
    case 3:
        memcpy(&two, at, sizeof two);
        return (uint64_t)be16toh(two) << 8 | (uint8_t)at[2];
    case 4:
        memcpy(&four, at, sizeof four);
        return be32toh(four);
    default:
        return bytes_get(at, bytes);
    }
}

static inline void native_put(char *at, size_t bytes, uint64_t value)
{
    if (bytes == 1)
        *at = (char)value;
    else if (bytes == 2)
        memcpy(at, &(uint16_t){htobe16((uint16_t)value)}, bytes);
    else if (bytes == 4)
        memcpy(at, &(uint32_t){htobe32((uint32_t)value)}, bytes);
    else
        bytes_put(at, bytes, value);
}

/* This is memmove() to a higher address. The next pass reads its fields at once, and would have to
 * wait for the library's wider stores. */
static inline void native_move_up(char *to, const char *from, size_t size)
{
    for (char piece[16]; size >= sizeof piece; size -= sizeof piece) {
        memcpy(piece, from + size - sizeof piece, sizeof piece);
        memcpy(to + size - sizeof piece, piece, sizeof piece);
    }
    memmove(to, from, size);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NATIVE_REGISTER(id, rows, count, value)                                                    \
    {                                                                                              \
        .name = #id, .offset = offsetof(struct registers, rows[0].r_##id),                         \
        .stride = sizeof((struct registers *)NULL)->rows[0], .size = count, .initial = value       \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define NATIVE_RUN static bool run(void *state, char *frame, size_t size, struct frame_sink out)

/* `rest` is what has not been parsed. */
#define NATIVE_START_FRAME                                                                         \
    struct registers *restrict r = state;                                                          \
    char *rest = frame;                                                                            \
    const char *const end = frame + size;                                                          \
    uint64_t pass = 0;

/* A header lies in the frame once it is extracted, and in its own room once it is validated. As in
 * rte_swx, that room keeps what earlier frames have left there. */
#define NATIVE_HEADER(name, emit)                                                                  \
    enum { emit_of_##name = (emit) };                                                              \
    bool valid_##name = false;                                                                     \
    char *h_##name = r->own_##name;

/* A pass is `intact` while deparsing would put every header back where it was found. */
#define NATIVE_START_PASS                                                                          \
    parse:;                                                                                        \
    char *const start = rest;                                                                      \
    uint64_t port = NATIVE_DISCARD;                                                                \
    unsigned mirrors = 0;                                                                          \
    bool again = false;                                                                            \
    bool intact = true;                                                                            \
    bool uses_room = false;                                                                        \
    int last_emit = 0; /* that of the last header extracted */                                     \
    int emits_left = 0;

#define NATIVE_EXTRACT(name)                                                                       \
    intact &= emit_of_##name > last_emit;                                                          \
    last_emit = emit_of_##name;                                                                    \
    h_##name = rest;                                                                               \
    rest += sizeof r->own_##name;                                                                  \
    valid_##name = true;

#define NATIVE_VALIDATE(name)                                                                      \
    intact = false;                                                                                \
    uses_room = true;                                                                              \
    h_##name = valid_##name ? h_##name : r->own_##name;                                            \
    valid_##name = true;

#define NATIVE_INVALIDATE(name)                                                                    \
    intact = false;                                                                                \
    valid_##name = false;

#define NATIVE_DECLARE_EMIT(n, room)                                                               \
    const char *emitted_##n = NULL;                                                                \
    bool emits_##n = false;                                                                        \
    emits_left++;

#define NATIVE_EMIT(n, name)                                                                       \
    emitted_##n = h_##name;                                                                        \
    emits_##n = valid_##name;                                                                      \
    emits_left--;

/* Deparsing puts the emitted headers in front of the unparsed rest. If they still lie side by side
 * in the frame, they move as one block. */
#define NATIVE_START_DEPARSING                                                                     \
    deparse:;                                                                                      \
    bool has_block = false;                                                                        \
    const char *block = rest;                                                                      \
    const char *block_end = rest;                                                                  \
    if (intact && !emits_left) {                                                                   \
        rest = start;                                                                              \
        goto deparsed;                                                                             \
    }                                                                                              \
    if (uses_room)                                                                                 \
        goto scattered;

#define NATIVE_JOIN(n, room)                                                                       \
    if (emits_##n) {                                                                               \
        if (!has_block)                                                                            \
            block_end = emitted_##n + sizeof(room);                                                \
        else if (block != emitted_##n + sizeof(room))                                              \
            goto scattered;                                                                        \
        block = emitted_##n;                                                                       \
        has_block = true;                                                                          \
    }

#define NATIVE_MOVE_BLOCK                                                                          \
    rest -= block_end - block;                                                                     \
    if (block != rest)                                                                             \
        native_move_up(rest, block, (size_t)(block_end - block));                                  \
    goto deparsed;                                                                                 \
    scattered:;

/* Otherwise they are all copied out (LIFT) before any is copied back (LAY), because
 * one may lie where another belongs. */
#define NATIVE_LIFT(n, room)                                                                       \
    char lifted_##n[sizeof(room)];                                                                 \
    if (emits_##n)                                                                                 \
        memcpy(lifted_##n, emitted_##n, sizeof(room));

#define NATIVE_LAY(n, room)                                                                        \
    if (emits_##n)                                                                                 \
        memcpy(rest -= sizeof(room), lifted_##n, sizeof(room));

#define NATIVE_END_PASS                                                                            \
    deparsed:                                                                                      \
    for (; mirrors && rest <= end; mirrors &= mirrors - 1)                                         \
        out.take(out.context, (struct span){rest, (size_t)(end - rest)});                          \
    if (again && ++pass < ENGINE_PASSES_MAX && rest <= end && rest >= frame - ENGINE_MARGIN / 2)   \
        goto parse;                                                                                \
    if (!again && port == 0 && rest <= end)                                                        \
        out.take(out.context, (struct span){rest, (size_t)(end - rest)});                          \
    return !again;
