#include "diagnose/failures/unconnected.h"

#include "base/alloc.h"

#include <stdlib.h>

/* A cross-rail map's members, by the rails that they come from. */
typedef struct {
    const char **names;
    size_t count;
    size_t *of_member;
    bool *joined; /* [rail][rail]: data got across, in either direction */
} Parts;

/* Each rail's own map comes before the cross-rail map, which lists their members in turn. */
static Parts find_parts(const Scene *scene)
{
    const Map *cross = scene->map;
    Parts parts = {.of_member = xcalloc(map_side(cross), sizeof(size_t))};
    for (size_t member = 0, index = 0;
         cross->role == RAIL_CROSS && member < map_side(cross) && index < scene->index; index++) {
        const Map *rail = &scene->run->maps[index];
        if (!map_side(rail) || rail->role != RAIL_COMPUTE || rail->endpoints[0] != cross->endpoints[member])
            continue;
        for (size_t i = 0; member < map_side(cross) && i < map_side(rail); i++)
            if (rail->endpoints[i] == cross->endpoints[member])
                parts.of_member[member++] = parts.count;
        *APPEND(parts.names, parts.count) = rail->rail;
    }
    if (!parts.count) /* a storage rail is its own only part */
        *APPEND(parts.names, parts.count) = cross->rail;
    return parts;
}

static void find_joined(const Scene *scene, Parts *parts)
{
    parts->joined = xcalloc(parts->count * parts->count, sizeof(bool));
    for (uint32_t from = 0; from < map_side(scene->map); from++) {
        for (uint32_t to = 0; to < map_side(scene->map); to++) {
            size_t one = parts->of_member[from], other = parts->of_member[to];
            if (status_arrived(map_status(scene->map, from, to)) &&
                scene_crosses_network(scene, (Pair){from, to}))
                parts->joined[one * parts->count + other] = parts->joined[other * parts->count + one] = true;
        }
    }
}

static void note_apart(const Scene *scene, const Parts *parts, size_t one, size_t other, Findings *findings)
{
    if (scene->map->role == RAIL_OTHER)
        findings_add_note(findings, "rails",
                          "No pair works on %s, which is not a compute rail: its network may not carry RDMA. "
                          "Name it in --rails to have it judged.",
                          scene->map->rail);
    else
        findings_add_note(
            findings, "rails",
            "Nothing got across between the rails %s and %s: they seem to be separate networks.",
            parts->names[one < other ? one : other], parts->names[one < other ? other : one]);
}

void set_aside_unconnected(const Scene *scene, Incidents *dead, Findings *findings)
{
    if (scene->map->role == RAIL_COMPUTE || !dead->count)
        return;
    Parts parts = find_parts(scene);
    find_joined(scene, &parts);
    bool *noted = xcalloc(parts.count * parts.count, sizeof *noted);
    size_t kept = 0;
    for (size_t i = 0; i < dead->count; i++) {
        size_t one = parts.of_member[dead->items[i].pair.from],
               other = parts.of_member[dead->items[i].pair.to];
        size_t at = one * parts.count + other;
        /* Within a rail, its own map is the better witness. */
        if (scene->map->role == RAIL_CROSS && one == other)
            continue;
        if (parts.joined[at])
            dead->items[kept++] = dead->items[i];
        else if (!noted[at])
            note_apart(scene, &parts, one, other, findings);
        noted[at] = true;
    }
    dead->count = kept;
    free(noted);
    free((void *)parts.names);
    free(parts.of_member);
    free(parts.joined);
}
