/* The page's data on maps and sweeps, less the fields themselves. share/page/data.js has the types. */
#pragma once

#include "report/view/atlas.h"

json_t *maps_json(const Atlas *atlas);
json_t *sweeps_json(const Atlas *atlas);
json_t *colours_json(void);
