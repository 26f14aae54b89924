#include "base/intern.h"

#include "base/mem.h"
#include "base/random.h"

/* Open addressing with linear probing, at most half full. */
struct intern_slot {
    uint32_t hash;
    uint32_t ordinal; /* the number plus 1, or 0 in a free slot */
};

void intern_free(struct intern *intern)
{
    buf_free(&intern->texts);
    free(intern->ends);
    free(intern->slots);
    *intern = (struct intern){0};
}

struct span intern_text(const struct intern *intern, uint32_t number)
{
    size_t start = number ? intern->ends[number - 1] + 1 : 0;
    return (struct span){intern->texts.data + start, intern->ends[number] - start};
}

static uint32_t hash_of(struct span text)
{
    uint64_t hash = text.size;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.data[i]) * UINT64_C(0x100000001b3);
    return (uint32_t)random_mix(hash);
}

/* The slot that has `text`, or else the free one where it belongs. */
static struct intern_slot *find(const struct intern *intern, struct span text, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct intern_slot *slot = &intern->slots[at & (intern->capacity - 1)];
        if (!slot->ordinal ||
            (slot->hash == hash && span_equal(intern_text(intern, slot->ordinal - 1), text)))
            return slot;
    }
}

static void grow(struct intern *intern)
{
    size_t capacity = intern->capacity ? 2 * intern->capacity : 64;
    struct intern_slot *slots = mem_array(struct intern_slot, capacity);
    for (size_t i = 0; i < intern->capacity; i++) {
        if (!intern->slots[i].ordinal)
            continue;
        size_t at = intern->slots[i].hash;
        while (slots[at & (capacity - 1)].ordinal)
            at++;
        slots[at & (capacity - 1)] = intern->slots[i];
    }
    free(intern->slots);
    intern->slots = slots;
    intern->capacity = capacity;
}

uint32_t intern_add(struct intern *intern, struct span text)
{
    if (intern->count >= intern->capacity / 2)
        grow(intern);
    uint32_t hash = hash_of(text);
    struct intern_slot *slot = find(intern, text, hash);
    if (!slot->ordinal) {
        buf_add(&intern->texts, text);
        *mem_append(intern->ends, intern->count) = intern->texts.size;
        buf_add_byte(&intern->texts, '\0');
        *slot = (struct intern_slot){hash, intern->count};
    }
    return slot->ordinal - 1;
}

uint32_t intern_find(const struct intern *intern, struct span text)
{
    return intern->count ? find(intern, text, hash_of(text))->ordinal - 1 : INTERN_ABSENT;
}
