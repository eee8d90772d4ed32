#include "diagnose/compare/blind.h"

#include "diagnose/facts.h"
#include "topology/names.h"

#include <string.h>

uint32_t find_fabric_part(const Topology *topology, const Finding *finding)
{
    size_t count = finding->kind == KIND_CABLE ? topology->cable_count : topology->node_count;
    for (uint32_t i = 0; i < count; i++) {
        Strings parts = {0};
        if (finding->kind == KIND_CABLE)
            parts = cable_parts(topology, &topology->cables[i]);
        else
            strings_take(&parts, node_part(topology, i));
        bool found = true;
        for (size_t part = 0; part < parts.count; part++)
            found = found && strings_find(&finding->parts, parts.items[part]) >= 0;
        strings_free(&parts);
        if (found)
            return i;
    }
    return NO_PART;
}

static const char *why_blind_to_fabric(const Question *question)
{
    const Finding *finding = question->finding;
    const Topology *own = question->alignment->inquiry[question->side]->topology;
    const Topology *other = question->alignment->inquiry[question->other]->topology;
    if (!own || (finding->kind != KIND_CABLE && finding->kind != KIND_SWITCH))
        return NULL;
    if (!other)
        return "has no topology";
    if (find_fabric_part(own, finding) != NO_PART && find_fabric_part(other, finding) == NO_PART)
        return "has no such part in its topology";
    bool needs_routes = finding->kind == KIND_CABLE && finding->problem != PROBLEM_MISCONFIGURED;
    return needs_routes && own->routed && !other->routed ? "has no routes" : NULL;
}

/* `unknown` is "errors" for all of that group, or as "errors.symbol_error" for one. */
static bool hides_errors(const char *unknown, const json_t *errors)
{
    const char *counter = unknown ? strchr(unknown, '.') : NULL;
    return counter ? json_object_get(errors, counter + 1) != NULL : unknown && strcmp(unknown, "errors") == 0;
}

/* A counter that is stuck at its maximum or cannot be read never counts as healthy. */
static bool counted_traffic(const json_t *own_port, const json_t *other_port)
{
    json_t *counters = json_object_get(other_port, "counters"),
           *received = json_object_get(counters, "received");
    json_t *errors = json_object_get(json_object_get(own_port, "counters"), "errors"), *name;
    size_t i;
    json_array_foreach (json_object_get(counters, "unknown"), i, name) {
        if (hides_errors(json_string_value(name), errors))
            return false;
    }
    return counters && (!received || json_number_value(received) > 0);
}

static bool trained_alike(const json_t *one_port, const json_t *other_port)
{
    return json_equal(json_object_get(one_port, "data_rate"), json_object_get(other_port, "data_rate")) &&
           json_equal(json_object_get(one_port, "pcie"), json_object_get(other_port, "pcie"));
}

bool rests_on_facts(const Finding *finding)
{
    return finding->problem == PROBLEM_ERRORS || finding->problem == PROBLEM_MISCONFIGURED ||
           (!finding->mark_count && finding->problem != PROBLEM_DEAD);
}

static bool lacks_gpus(const Run *run, const Host *host)
{
    return json_object_get(json_object_get(run->extras, "missing_gpus"), host->name);
}

static const char *why_blind_to_node(const Question *question, const char *part)
{
    const char *port;
    const Host *own = part_host(question->alignment->run[question->side], part, &port);
    const Host *other = counterpart_host(question->alignment, question->side, part, &port);
    if (!other || other->excluded)
        return "left that host out";
    if (question->finding->kind == KIND_HOST && question->finding->problem == PROBLEM_DEAD &&
        lacks_gpus(question->alignment->run[question->side], own) &&
        !lacks_gpus(question->alignment->run[question->other], other) &&
        !json_object_get(other->facts, "gpus"))
        return "did not look at that host's GPUs";
    if (!rests_on_facts(question->finding))
        return NULL;
    if (json_object_size(own->facts) && !json_object_size(other->facts))
        return "has no facts about that host";
    if (port_facts(own, port) && !port_facts(other, port))
        return "did not see that port";
    /* With too few peers, a diagnosis is silent on a link that is as narrow as it was. */
    if (question->finding->problem == PROBLEM_SLOW &&
        trained_alike(port_facts(own, port), port_facts(other, port)))
        return "shows the same width and speed for that port";
    bool uncounted = question->finding->problem == PROBLEM_ERRORS && port_facts(own, port) &&
                     !counted_traffic(port_facts(own, port), port_facts(other, port));
    return uncounted ? "has no counters from that port under load" : NULL;
}

static double soak_seconds(const Run *run)
{
    return fmin(json_number_value(json_object_get(run->settings, "duration")), run->seconds);
}

static bool checks_all_data(const Run *run)
{
    return strcmp(fact_text(run->settings, "verify"), "all") == 0;
}

const char *why_blind(const Question *question)
{
    const Finding *finding = question->finding;
    const Run *own = question->alignment->run[question->side],
              *other = question->alignment->run[question->other];
    if (finding->problem == PROBLEM_CORRUPT &&
        (run_is_mpigraph(other) || checks_all_data(own) > checks_all_data(other)))
        return "did not check the data as closely (see --verify)";
    if (finding->problem == PROBLEM_FLAPPING &&
        (run_is_mpigraph(other) || soak_seconds(other) < soak_seconds(own) / 2))
        return "did not watch for long enough (see --duration)";
    const char *why = why_blind_to_fabric(question);
    bool on_hosts = finding_is_on_hosts(finding);
    for (size_t i = 0; !why && on_hosts && i < finding->parts.count; i++)
        why = why_blind_to_node(question, finding->parts.items[i]);
    return why;
}
