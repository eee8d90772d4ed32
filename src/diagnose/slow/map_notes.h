/* What is worth knowing of a map, and needs no action. */
#pragma once

#include "diagnose/slow/residue.h"

/* Generations and tiers of adapters, and how far the hosts are from their links' nominal rate. */
void note_adapters(const Study *study, double expect);
/* Contention and its cost, oversubscription, and routes that do not hold. */
void note_fabric(const Study *study, const Residue *residue);
/* What the map could not test or tell apart, and a ring's slowest hop. */
void note_reach(const Study *study, const Bottlenecks *bottlenecks);
