/* Books what some hosts lack and others have, in the run's `gaps` (docs/rails.md), for the diagnosis to
 * judge. */
#pragma once

#include "engine/rails.h"

/* `named` says that --rails chose them. Also notes the rails that have no map, or are not for compute. */
void gaps_book_rails(Run *run, const char *layer, const Rails *rails, bool named);

/* The hosts on which a layer failed to start, if it works on others. `reasons` has a text or NULL for each
 * host. */
void gaps_book_hosts(Run *run, const char *layer, char *const *reasons, size_t working);
