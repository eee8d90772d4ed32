/* What a build without libibverbs's header has of the verbs layer. */
#include "transport/transport.h"
#include "transport/verbs_settings.h"

static bool survey(const Layer *layer, const Placement *placement, Lanes *lanes, Error *error)
{
    (void)layer, (void)placement, (void)lanes;
    return FAIL(error, "this fabricmap was built without libibverbs");
}

const Transport verbs_transport = {.options = &verbs_options, .survey = survey};
