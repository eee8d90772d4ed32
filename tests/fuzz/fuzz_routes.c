/* Whatever the tables say, a route that is known leads from its source to its destination. */
#include "support.h"
#include "topology/files.h"
#include "topology/routes.h"

static void check_route(const Topology *topology, LinkId from, LinkId to)
{
    LinkId route[ROUTE_MOST_LINKS];
    size_t count = topology_trace(topology, from, to, route);
    REQUIRE(!count || (route[0] == from && route[count - 1] == link_reverse(to)));
    for (size_t i = 1; i < count; i++)
        REQUIRE(link_target(topology, route[i - 1]) == link_source(topology, route[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error;
    Topology *topology = topology_read(SEEDS "/topology/ports.txt", &error);
    REQUIRE(topology);
    routes_read(topology, fuzz_file(data, size), &error);
    for (size_t from = 0; from < topology->host_port_count; from++)
        for (size_t to = 0; to < topology->host_port_count; to++)
            check_route(topology, topology->nodes[topology->by_host[from]].links[0],
                        topology->nodes[topology->by_host[to]].links[0]);
    topology_free(topology);
    return 0;
}
