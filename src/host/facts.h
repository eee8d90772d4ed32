/* What a node says of itself, for run.json. The facts of a host's ranks are merged key by key. */
#pragma once

#include <jansson.h>

/* `slot` is the rank's number within its host: slot 0 speaks for the node as a whole. */
json_t *facts_collect(int slot);
