/* Explains a list of incidents by as few parts as they allow. */
#pragma once

#include "diagnose/failures/scene.h"

typedef struct {
    PartKind kind;
    uint32_t part; /* a member for an endpoint or a host, a node for a switch, else a cable */
    Incidents incidents;
    Strings alternatives;
} Culprit;

typedef struct {
    Culprit *items;
    size_t count;
} Culprits;

typedef struct {
    bool adapters;    /* whether an adapter may be blamed */
    bool return_path; /* whether a fault on the way back would cause the incident too */
} BlameRules;

/* Takes the incidents over. What nothing larger explains is blamed on its pair. */
Culprits blame(const Scene *scene, Incidents incidents, BlameRules rules);

/* Moves the incidents that the part explains to a new culprit. */
void culprits_add(Culprits *culprits, const Scene *scene, Culprit culprit, Incidents *unexplained);
void culprits_free(Culprits *culprits);
