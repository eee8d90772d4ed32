/* The options as run.json keeps them. */
#pragma once

#include "base/options.h"

#include <jansson.h>

json_t *settings_to_json(const Command *command);
