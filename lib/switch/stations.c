#include "switch/stations.h"

#include "base/mem.h"

/* A key can be in this many places, so no choice of keys makes a search long. */
enum { WAYS = 8 };

struct stations stations_create(size_t capacity)
{
    return (struct stations){mem_array(struct station, capacity), capacity};
}

void stations_free(struct stations *stations)
{
    free(stations->places);
    *stations = (struct stations){0};
}

static struct station *places_for(const struct stations *stations, uint64_t key)
{
    uint64_t hash = (key ^ key >> 24) * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    return stations->places + (hash * WAYS & (stations->capacity - 1));
}

struct station *stations_find(const struct stations *stations, uint64_t key)
{
    struct station *places = places_for(stations, key);
    for (size_t i = 0; key && i < WAYS; i++)
        if (places[i].key == key)
            return &places[i];
    return NULL;
}

static struct station *place_to_take(struct station *places)
{
    struct station *quietest = places;
    for (size_t i = 1; quietest->key && i < WAYS; i++)
        if (!places[i].key || places[i].heard_at < quietest->heard_at)
            quietest = &places[i];
    return quietest;
}

void stations_put(const struct stations *stations, struct station station)
{
    struct station *known = stations_find(stations, station.key);
    *(known ? known : place_to_take(places_for(stations, station.key))) = station;
}
