/* The verbs layer's options. A build without verbs has them too, so that one command line suits every build.
 */
#pragma once

#include "base/options.h"

enum { MOST_QUEUE_PAIRS = 16, AUTOMATIC = -1 };

typedef struct {
    int64_t gid_index, pkey; /* or AUTOMATIC */
    int64_t service_level, traffic_class, queue_pairs;
    int mtu; /* an ibv_mtu, or 0 for the port's own */
} VerbsSettings;

extern VerbsSettings verbs_settings;
extern const OptionGroup verbs_options;
