/* In place of the folder nccl, in a build without it. */
#include "transport/nccl_options.h"

static bool survey(const Layer *layer, const Placement *placement, Lanes *lanes, Error *error)
{
    (void)layer, (void)placement, (void)lanes;
    return FAIL(error, "this fabricmap was built without NCCL");
}

const Transport nccl_transport = {.options = &nccl_options, .survey = survey};
