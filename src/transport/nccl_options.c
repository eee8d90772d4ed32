#include "transport/nccl_options.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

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

/* With no "=" in front, NCCL would take mlx5_1 to mean mlx5_10 too. */
static bool set_exact_list(const char *variable, const Lanes *lanes, bool rdma)
{
    char *list = NULL;
    for (size_t i = 0; i < lanes->count; i++) {
        if ((strchr(lanes->items[i].port, ':') != NULL) != rdma)
            continue;
        char *longer = xformat("%s%s%s", list ? list : "", list ? "," : "=", lanes->items[i].port);
        free(list);
        list = longer;
    }
    bool any = list && setenv(variable, list, true) == 0;
    free(list);
    return any;
}

void nccl_follow_rails(const Lanes *named)
{
    if (!set_exact_list("NCCL_IB_HCA", named, true) && set_exact_list("NCCL_SOCKET_IFNAME", named, false))
        setenv("NCCL_IB_DISABLE", "1", true);
}
