/* A GPU's rail is its position in its host. So where one is missing the later ones are a rail out, and would
 * be measured against the wrong partners. */
#pragma once

#include "engine/offers.h"

/* Drops a layer's offers from the hosts that lack a GPU which their peers have, and books those hosts in the
 * run's `missing_gpus` (docs/gpus.md). */
void missing_gpus_set_aside(const Roster *roster, Offers *offers);

bool missing_gpus_booked(const Run *run, size_t host);
