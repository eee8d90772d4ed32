#include "report/page/fabric_json.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/facts.h"
#include "topology/names.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NODES_DRAWN = 100000, MOST_BUNDLES = 40000 };

typedef struct {
    const Report *report;
    const Topology *topology;
    json_t *blamed; /* from a part's name to the first finding that names it */
    int *places;    /* for each node that is a switch, its position among the switches */
    int *verdicts;  /* for each node, the finding on it, or -1 */
} Drawing;

/* Either end may come first. */
static char *cable_key(const Strings *parts)
{
    bool swap = strcmp(parts->items[0], parts->items[1]) > 0;
    return xformat("%s\n%s", parts->items[swap], parts->items[!swap]);
}

/* Takes the key over. */
static void blame(json_t *blamed, char *key, size_t finding)
{
    if (!json_object_get(blamed, key))
        json_object_set_new(blamed, key, json_integer((json_int_t)finding));
    free(key);
}

static json_t *index_findings(const Findings *findings)
{
    json_t *blamed = json_object();
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if (finding->kind == KIND_CABLE && finding->parts.count == 2)
            blame(blamed, cable_key(&finding->parts), i);
        else if (finding->kind != KIND_PAIR && finding->kind != KIND_RAIL)
            for (size_t part = 0; part < finding->parts.count; part++)
                blame(blamed, xstrdup(finding->parts.items[part]), i);
    }
    return blamed;
}

/* Takes the key over. */
static int finding_on(const Drawing *drawing, char *key, int otherwise)
{
    json_t *finding = json_object_get(drawing->blamed, key);
    free(key);
    return finding ? (int)json_integer_value(finding) : otherwise;
}

static int finding_on_cable(const Drawing *drawing, const Cable *cable, int otherwise)
{
    if (!json_object_size(drawing->blamed))
        return otherwise;
    Strings parts = cable_parts(drawing->topology, cable);
    int finding = finding_on(drawing, cable_key(&parts), otherwise);
    strings_free(&parts);
    return finding;
}

/* A run may know an adapter by another name than the topology does. */
static void place_endpoints(Drawing *drawing, json_t *endpoints)
{
    const Run *run = drawing->report->run;
    for (size_t i = 0; i < run->endpoint_count; i++) {
        const Endpoint *endpoint = &run->endpoints[i];
        const char *host = run->hosts[endpoint->host].name;
        Match match = endpoint_match(run, endpoint, drawing->topology);
        if (match.kind == MATCH_NONE || link_target(drawing->topology, match.link)->kind != NODE_SWITCH)
            continue;
        json_object_set_new(json_array_get(endpoints, i), "leaf",
                            json_integer(drawing->places[link_to(drawing->topology, match.link).node]));
        int *verdict = &drawing->verdicts[link_from(drawing->topology, match.link).node];
        *verdict =
            finding_on(drawing, endpoint_part(run, endpoint), finding_on(drawing, xstrdup(host), *verdict));
    }
}

static json_t *owned_string(char *text)
{
    json_t *json = json_string(text);
    free(text);
    return json;
}

static json_t *switch_json(const Drawing *drawing, uint32_t index)
{
    const Topology *topology = drawing->topology;
    const Node *node = &topology->nodes[index];
    json_t *adapters = json_array();
    FOR_EACH (const LinkId, link, node->links, node->link_count) {
        uint32_t far = link_to(topology, *link).node;
        if (topology->nodes[far].kind != NODE_ADAPTER || topology->nodes[far].internal)
            continue;
        int finding = finding_on_cable(drawing, link_cable(topology, *link), drawing->verdicts[far]);
        json_array_append_new(adapters, json_pack("[oii]", owned_string(node_label(topology, far)),
                                                  link_from(topology, *link).port, finding));
    }
    return json_pack("{so si si so}", "name", owned_string(node_label(topology, index)), "level", node->level,
                     "finding", drawing->verdicts[index], "adapters", adapters);
}

/* Healthy cables between the same two switches are one line. */
static void add_cables(const Drawing *drawing, json_t *fabric)
{
    const Topology *topology = drawing->topology;
    json_t *bundles = json_array(), *faulty = json_array(), *seen = json_object();
    size_t count = 0;
    FOR_EACH (const Cable, cable, topology->cables, topology->cable_count) {
        if (!cable_joins_switches(topology, cable))
            continue;
        count++;
        int lower = drawing->places[cable->ends[0].node], upper = drawing->places[cable->ends[1].node];
        int finding = finding_on_cable(drawing, cable, -1);
        char *key = xformat("%d %d", lower, upper);
        if (finding >= 0) {
            json_array_append_new(faulty, json_pack("[iii]", lower, upper, finding));
        } else if (!json_object_get(seen, key) && json_array_size(bundles) < MOST_BUNDLES) {
            json_object_set_new(seen, key, json_null());
            json_array_append_new(bundles, json_pack("[ii]", lower, upper));
        }
        free(key);
    }
    json_object_update_new(
        fabric, json_pack("{so so sI}", "bundles", bundles, "faulty", faulty, "cables", (json_int_t)count));
    json_decref(seen);
}

void fabric_add_json(const Report *report, json_t *data)
{
    const Topology *topology = report->topology;
    if (!topology || topology->node_count > MOST_NODES_DRAWN)
        return;
    Drawing drawing = {report, topology, index_findings(report->findings),
                       xcalloc(topology->node_count, sizeof(int)),
                       xcalloc(topology->node_count, sizeof(int))};
    int count = 0;
    for (uint32_t node = 0; node < topology->node_count; node++) {
        drawing.places[node] = topology->nodes[node].kind == NODE_SWITCH ? count++ : -1;
        drawing.verdicts[node] = finding_on(&drawing, node_part(topology, node), -1);
    }
    place_endpoints(&drawing, json_object_get(data, "endpoints"));
    json_t *switches = json_array();
    for (uint32_t node = 0; node < topology->node_count; node++)
        if (drawing.places[node] >= 0)
            json_array_append_new(switches, switch_json(&drawing, node));
    json_t *fabric = json_pack("{so sb}", "switches", switches, "implied", topology->implied);
    add_cables(&drawing, fabric);
    json_object_set_new(data, "fabric", fabric);
    free(drawing.verdicts);
    free(drawing.places);
    json_decref(drawing.blamed);
}
