/* Both forms of ibnetdiscover, and topology.conf. What is read must survive the audit and a run's copy. */
#include "diagnose/audit/audit.h"
#include "support.h"
#include "topology/files.h"

#include <string.h>

static void exercise(const Topology *topology)
{
    Findings findings = audit(topology);
    findings_free(&findings);
    Error error;
    REQUIRE(topology_keep(topology, ".", &error));
    Topology *copy = topology_read(KEPT_TOPOLOGY, &error);
    REQUIRE(copy && copy->cable_count == topology->cable_count);
    topology_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    bool may_leave_folder = strcasestr(text, "include") && strchr(text, '/');
    free(text);
    Topology *topology = may_leave_folder ? NULL : topology_read(fuzz_file(data, size), &(Error){""});
    if (topology)
        exercise(topology);
    topology_free(topology);
    return 0;
}
