/* The nccl layer's options. Every build knows them, so that one job script serves all. */
#pragma once

#include "transport/transport.h"

typedef struct {
    unsigned collectives; /* a bit for each CollectiveKind */
    Series collective_sizes;
} NcclChoices;

/* Holds NCCL to the lanes that --rails names, through its variables. */
void nccl_follow_rails(const Lanes *named);

extern NcclChoices nccl_choices;
extern const OptionGroup nccl_options;
extern const char *const collective_names[]; /* by CollectiveKind */
