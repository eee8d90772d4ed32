#include "transport/nccl_options.h"

const char *const collective_names[] = {
    "all-reduce", "all-gather", "reduce-scatter", "broadcast", "all-to-all", "none", NULL};

static const Option options[] = {
    {"collectives", "LIST", OPTION_CHOICES, offsetof(NcclChoices, collectives),
     "To time across all GPUs: all-reduce, all-gather, reduce-scatter, broadcast, all-to-all, or none",
     "all-reduce", OPTION_SAVED, .choices = collective_names},
    {"collective-size", "BYTES", OPTION_SIZES, offsetof(NcclChoices, collective_sizes),
     "Their size, as nccl-tests counts it; a list or a range sweeps", "32M", OPTION_SAVED, 4, 64ULL << 30},
    {0},
};

NcclChoices nccl_choices;
const OptionGroup nccl_options = {"The nccl layer", options, &nccl_choices};
