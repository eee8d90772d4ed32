/* Links that are narrower or slower than their like. Older hardware is no fault, so it gives a note. */
#include "base/alloc.h"
#include "diagnose/audit/parts.h"
#include "topology/names.h"

#include "base/each.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST = 12, FEWEST_ALIKE = 3 };

/* How many cables run at each width and speed. */
typedef struct {
    size_t counts[WIDEST + 1][SPEED_COUNT], total;
} Census;

typedef struct {
    const Topology *topology;
    Findings *findings;
    bool *accused;   /* for each cable */
    Census usual[2]; /* of the hosts' links, and of those between switches */
} Audit;

static void census_add(Census *census, const Cable *cable)
{
    if (cable->rate > 0) {
        census->counts[cable->width][cable->speed]++;
        census->total++;
    }
}

static size_t census_count(const Census *census, const Cable *grade)
{
    return census->counts[grade->width][grade->speed];
}

/* The commonest width and speed; of two as common, the faster. */
static Cable census_norm(const Census *census)
{
    Cable norm = {0};
    for (uint8_t width = 1; census->total && width <= WIDEST; width++) {
        for (Speed speed = SPEED_SDR; speed < SPEED_COUNT; speed++) {
            Cable grade = {.width = width, .speed = speed, .rate = cable_rate(width, speed)};
            size_t count = census_count(census, &grade), most = census_count(census, &norm);
            if (count > most || (count == most && grade.rate > norm.rate))
                norm = grade;
        }
    }
    return norm;
}

static bool falls_short(const Cable *cable, const Cable *norm)
{
    return cable->rate > 0 && cable->rate < norm->rate;
}

static const Node *lower_end(const Topology *topology, const Cable *cable)
{
    return &topology->nodes[cable->ends[0].node];
}

/* Loopback cables and the links to a switch's own processors carry no host's traffic. */
static bool matters(const Topology *topology, const Cable *cable)
{
    return cable->ends[0].node != cable->ends[1].node && !lower_end(topology, cable)->internal;
}

static char *name_link(const Topology *topology, const Cable *cable)
{
    if (cable_joins_switches(topology, cable))
        return cable_label(topology, cable);
    char *adapter = node_label(topology, cable->ends[0].node), *port = end_label(topology, cable->ends[1]);
    char *name = xformat("the link of %s to %s", adapter, port);
    free(adapter);
    free(port);
    return name;
}

/* `like` ends the sentence "N of M ...". */
static void accuse(Audit *audit, const Cable *cable, const Census *census, const char *like)
{
    const Topology *topology = audit->topology;
    Cable norm = census_norm(census);
    char *name = name_link(topology, cable), *grade = cable_grade(cable), *wanted = cable_grade(&norm);
    Finding finding = {KIND_CABLE,       {0}, PROBLEM_SLOW, DIRECTION_BOTH, cable->rate / norm.rate,
                       .confirmed = true};
    if (cable_joins_switches(topology, cable)) {
        finding.parts = cable_parts(topology, cable);
    } else {
        finding.kind = KIND_ENDPOINT;
        strings_take(&finding.parts, node_part(topology, cable->ends[0].node));
    }
    finding.summary = xformat("%c%s runs at %s instead of %s, %.0f%% of its rate", toupper(*name), name + 1,
                              grade, wanted, 100 * finding.ratio);
    bool maybe_older =
        finding.kind == KIND_ENDPOINT && cable->width == norm.width && !lower_end(topology, cable)->model;
    finding.evidence = xformat("The dump shows %s for it, and %s for %zu of %zu %s.%s", grade, wanted,
                               census_count(census, &norm), census->total, like,
                               maybe_older ? " It does not say whether the adapter is an older model." : "");
    finding.action = xformat("Reseat the cable at both ends. If it comes back at %s, %s.", grade,
                             cable->width < norm.width
                                 ? "replace it: some of its lanes do not work"
                                 : "check the speeds that both ports allow (ibportstate), then replace it");
    findings_add(audit->findings, finding);
    audit->accused[cable - topology->cables] = true;
    free(name);
    free(grade);
    free(wanted);
}

/* The switch's other cables that lead to the same level as this one or, if there are none, all its others. */
static Census census_beside(const Topology *topology, LinkId link)
{
    const Node *node = link_source(topology, link);
    Census alike = {0}, all = {0};
    for (uint32_t i = 0; i < node->link_count; i++) {
        const Cable *other = link_cable(topology, node->links[i]);
        if (node->links[i] == link || !matters(topology, other))
            continue;
        census_add(&all, other);
        if (link_target(topology, node->links[i])->level == link_target(topology, link)->level)
            census_add(&alike, other);
    }
    return alike.total ? alike : all;
}

/* Both switches must show that they can do better. */
static void judge_between_switches(Audit *audit, LinkId link)
{
    const Cable *cable = link_cable(audit->topology, link);
    Census ends[2] = {census_beside(audit->topology, link),
                      census_beside(audit->topology, link_reverse(link))};
    Cable norms[2] = {census_norm(&ends[0]), census_norm(&ends[1])};
    if (!falls_short(cable, &norms[0]) || !falls_short(cable, &norms[1]))
        return;
    int side = norms[1].rate < norms[0].rate;
    char *name = node_label(audit->topology, cable->ends[side].node);
    char *like = xformat("other such cables of %s", name);
    accuse(audit, cable, &ends[side], like);
    free(like);
    free(name);
}

/* A few slow links among many are faults. More of them are more likely another kind of adapter, unless the
 * dump says that it is the same kind. */
static bool stands_out(const Cable *cable, const Census *like, bool same_model)
{
    Cable norm = census_norm(like);
    size_t usual = census_count(like, &norm), odd = census_count(like, cable);
    return falls_short(cable, &norm) && usual >= FEWEST_ALIKE && 2 * usual > like->total &&
           (odd <= 1 || odd * (same_model ? 3 : 7) <= usual);
}

static int compare_models(const Node *one, const Node *other)
{
    return (int)one->model - (int)other->model;
}

static int compare_builds(const Node *one, const Node *other)
{
    int order = audit_compare_families(one->host, other->host);
    order = order ? order : strcmp(one->device, other->device);
    return order ? order : compare_models(one, other);
}

static int by_build(const void *one, const void *other, void *topology)
{
    return compare_builds(lower_end(topology, *(const Cable *const *)one),
                          lower_end(topology, *(const Cable *const *)other));
}

/* The other adapters on the cable's leaf that compare equal to its own. */
static Census census_on_leaf(const Topology *topology, const Cable *cable,
                             int (*compare)(const Node *, const Node *))
{
    const Node *leaf = &topology->nodes[cable->ends[1].node], *own = lower_end(topology, cable);
    Census census = {0};
    for (uint32_t i = 0; i < leaf->link_count; i++) {
        const Node *other = link_target(topology, leaf->links[i]);
        if (other != own && other->kind == NODE_ADAPTER && !other->internal && compare(own, other) == 0)
            census_add(&census, link_cable(topology, leaf->links[i]));
    }
    return census;
}

static void judge_host_link(Audit *audit, const Cable *cable, const Census *family)
{
    const Topology *topology = audit->topology;
    bool model = lower_end(topology, cable)->model;
    Census beside = census_on_leaf(topology, cable, compare_builds);
    if (!beside.total)
        beside = census_beside(topology, link_reverse(2 * (LinkId)(cable - topology->cables)));
    Cable norm = census_norm(&beside);
    bool older_batch = !model && cable->width == norm.width && census_count(&beside, cable) >= 2;
    if (!falls_short(cable, &norm) || older_batch)
        return;
    if (stands_out(cable, family, model)) {
        accuse(audit, cable, family, "links of such hosts");
    } else if (model && family->total <= FEWEST_ALIKE) {
        Census same_model = census_on_leaf(topology, cable, compare_models);
        if (stands_out(cable, &same_model, true))
            accuse(audit, cable, &same_model, "other adapters of its model on that switch");
    }
}

static void judge_host_links(Audit *audit, const Cable **cables, size_t count)
{
    void *topology = (void *)audit->topology;
    qsort_r(cables, count, sizeof *cables, by_build, topology);
    for (size_t first = 0, end = 0; first < count; first = end) {
        Census family = {0};
        for (; end < count && by_build(&cables[first], &cables[end], topology) == 0; end++)
            census_add(&family, cables[end]);
        for (size_t i = first; i < end; i++)
            judge_host_link(audit, cables[i], &family);
    }
}

/* What no check has accused. Nobody builds with a single lane, though, where the rest has more. */
static void review_the_rest(Audit *audit, bool between_switches)
{
    const Topology *topology = audit->topology;
    const Census *usual = &audit->usual[between_switches];
    const char *kind = between_switches ? "cables between switches" : "links of adapters";
    Cable norm = census_norm(usual);
    Strings slower = {0}, unknown = {0};
    FOR_EACH (const Cable, cable, topology->cables, topology->cable_count) {
        if (!matters(topology, cable) || cable_joins_switches(topology, cable) != between_switches ||
            audit->accused[cable - topology->cables] || cable->rate >= fmax(norm.rate, 1))
            continue;
        char *name = name_link(topology, cable), *grade = cable_grade(cable);
        if (cable->rate == 0)
            strings_add(&unknown, name);
        else if (cable->width == 1 && norm.width > 2 && 3 * census_count(usual, cable) <= usual->total)
            accuse(audit, cable, usual, kind);
        else
            strings_take(&slower, xformat("%s (%s)", name, grade));
        free(name);
        free(grade);
    }
    char *wanted = cable_grade(&norm);
    char *opening =
        xformat("Of the %s, %zu run%s below the usual %s, which may be older hardware or by design:", kind,
                slower.count, slower.count == 1 ? "s" : "", wanted);
    findings_note_list(audit->findings, "generations", opening, &slower, ".");
    findings_note_list(audit->findings, "untested", "The dump gives no width or speed for:", &unknown, ".");
    free(opening);
    free(wanted);
}

void audit_links(const Topology *topology, Findings *findings)
{
    Audit audit = {topology, findings, xcalloc(topology->cable_count, sizeof(bool))};
    const Cable **host_links = xcalloc(topology->cable_count, sizeof *host_links);
    size_t host_link_count = 0;
    for (size_t i = 0; i < topology->cable_count; i++) {
        const Cable *cable = &topology->cables[i];
        bool between_switches = cable_joins_switches(topology, cable);
        if (!matters(topology, cable))
            continue;
        census_add(&audit.usual[between_switches], cable);
        if (between_switches)
            judge_between_switches(&audit, 2 * (LinkId)i);
        else
            host_links[host_link_count++] = cable;
    }
    judge_host_links(&audit, host_links, host_link_count);
    review_the_rest(&audit, false);
    review_the_rest(&audit, true);
    free(host_links);
    free(audit.accused);
}
