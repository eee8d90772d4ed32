/* Where a map's members are plugged in, for blaming failures on parts. */
#pragma once

#include "diagnose/diagnose.h"

typedef struct {
    const Run *run;
    const Topology *topology; /* or NULL */
    size_t index;
    const Map *map;
    uint32_t *adapters; /* for each member, the first member on its host and port */
    LinkId *links;      /* for each member, the link to its leaf, or NO_LINK */
} Scene;

/* Something that went wrong between two members. */
typedef struct {
    Pair pair;
    double seconds; /* on the run's clock; NaN for the map's own result, whose time is not kept */
    double ratio;   /* of the rate then to the pair's best, or NaN */
} Incident;

typedef struct {
    Incident *items;
    size_t count;
} Incidents;

/* False if a scene would show nothing. */
bool map_has_incidents(const Run *run, size_t map);

Scene scene_open(const Inquiry *inquiry, size_t map);
void scene_close(Scene *scene);

/* The member's leaf switch, or NO_NODE. */
uint32_t scene_leaf(const Scene *scene, uint32_t member);

static inline bool scene_crosses_network(const Scene *scene, Pair pair)
{
    return map_crosses_network(scene->run, scene->map, pair.from, pair.to);
}

/* Passes over incidents beyond a number that is ample to name any part. */
void incidents_add(Incidents *incidents, Incident incident);

/* The map's results and observations that were dead, or else corrupt. */
Incidents incidents_of_failure(const Scene *scene, bool dead);

/* " It happened at 12 s to 15 s and at 40 s, counted from ...", or nothing if no time is known. */
char *incidents_when(const Run *run, const Incidents *incidents);
