#include "diagnose/failures/absences.h"

#include "base/alloc.h"
#include "diagnose/census.h"
#include "diagnose/facts.h"

#include <stdlib.h>
#include <string.h>

/* More ports than this do not fail one by one. */
enum { MOST_SEPARATE_FAULTS = 8, PEERS_FOR_EACH_ODD_HOST = 3, PARTS_NAMED = 8 };

/* One member of the run's `gaps`. With no rail, it is about the whole layer. */
typedef struct {
    const char *layer, *rail;
    bool compute, named;
    size_t working;
    const json_t *absent;
} Gap;

static Gap read_gap(const json_t *json)
{
    json_int_t working = json_integer_value(json_object_get(json, "working"));
    return (Gap){fact_text(json, "layer"),
                 fact_text(json, "rail"),
                 strcmp(fact_text(json, "rail_role"), rail_role_names[RAIL_COMPUTE]) == 0,
                 json_is_true(json_object_get(json, "named")),
                 working > 0 ? (size_t)working : 0,
                 json_object_get(json, "absent")};
}

static bool is_in_state(const json_t *absent, const char *state)
{
    return strcmp(fact_text(absent, "state"), state) == 0;
}

/* Many hosts that lack the same adapter are another kind of node, and a spare port that a few have cabled is
 * no rail. A compute port that is there and has no link is seldom meant to be so. */
static bool is_fault(const Gap *gap, const json_t *absent)
{
    size_t lacking = json_array_size(gap->absent);
    if (gap->named ||
        (gap->compute && *gap->rail && !is_in_state(absent, "missing") && gap->working >= lacking))
        return true;
    return gap->working >= PEERS_FOR_EACH_ODD_HOST * lacking || (lacking == 1 && gap->working > 1);
}

/* The text may come from any file. */
static char *printable(char *text)
{
    char *plain = text_printable(text);
    free(text);
    return plain;
}

static char *part_of(const json_t *absent)
{
    const char *port = fact_text(absent, "port");
    return printable(xformat("%s%s%s", fact_text(absent, "host"), *port ? "/" : "", port));
}

static Finding seen_directly(PartKind kind, Problem problem, const char *part)
{
    Finding finding = {
        .kind = kind, .problem = problem, .direction = DIRECTION_BOTH, .ratio = 0, .confirmed = true};
    strings_add(&finding.parts, part);
    return finding;
}

static void accuse_host(const Gap *gap, const json_t *absent, Findings *findings)
{
    char *host = part_of(absent);
    Finding finding = seen_directly(KIND_HOST, PROBLEM_MISCONFIGURED, host);
    finding.ratio = NAN;
    finding.summary = printable(xformat("The %s layer cannot run on %s", gap->layer, host));
    finding.evidence = printable(
        xformat("It runs on %zu other hosts. On %s: %s.", gap->working, host, fact_text(absent, "reason")));
    finding.action = xstrdup("Give it the drivers, libraries and limits that its peers have.");
    findings_add(findings, finding);
    free(host);
}

static void accuse_port(const Gap *gap, const json_t *absent, Findings *findings)
{
    bool down = is_in_state(absent, "down"), missing = is_in_state(absent, "missing");
    char *part = part_of(absent);
    Finding finding =
        seen_directly(KIND_ENDPOINT, down || missing ? PROBLEM_DEAD : PROBLEM_MISCONFIGURED, part);
    finding.summary = xformat("%s %s", part, down ? "is down" : missing ? "is missing" : "cannot be used");
    finding.evidence =
        printable(xformat("The rail %s has a working port on %zu other host%s. Here, %s.", gap->rail,
                          gap->working, text_plural(gap->working), fact_text(absent, "reason")));
    finding.action = xstrdup(
        down ? "Check its cable and the switch's port. An InfiniBand port in the state init lacks a subnet "
               "manager."
        : missing ? "Look for the adapter in lspci and the kernel's log; reseat it if it is not there."
                  : "Give the port the address, partition and MTU that its peers have.");
    findings_add(findings, finding);
    free(part);
}

static void accuse_rail(const Gap *gap, const Strings *parts, Findings *findings)
{
    char *rail = text_printable(gap->rail), *named = strings_join(parts, PARTS_NAMED);
    Finding finding = seen_directly(KIND_RAIL, PROBLEM_DEAD, rail);
    finding.summary = xformat("The rail %s has no working port on %zu hosts", rail, parts->count);
    finding.evidence = xformat("It works on %zu hosts, and not at %s.", gap->working, named);
    finding.action = xstrdup("Look for what these ports share, such as a switch, before touching a cable.");
    findings_add(findings, finding);
    free(named);
    free(rail);
}

static void judge_gap(const Gap *gap, Census *harmless, Findings *findings)
{
    Strings faulty = {0};
    for (size_t i = 0; i < json_array_size(gap->absent); i++) {
        const json_t *absent = json_array_get(gap->absent, i);
        char *part = part_of(absent), *host = text_printable(fact_text(absent, "host"));
        if (is_fault(gap, absent))
            strings_add(&faulty, part);
        else if (*gap->rail)
            census_add(harmless,
                       printable(xformat("there is no working port on the rail %s, which %zu other host%s",
                                         gap->rail, gap->working, gap->working == 1 ? " has" : "s have")),
                       is_in_state(absent, "missing") ? host : part);
        free(host);
        free(part);
    }
    bool whole_rail = *gap->rail && faulty.count > MOST_SEPARATE_FAULTS;
    if (whole_rail)
        accuse_rail(gap, &faulty, findings);
    for (size_t i = 0; !whole_rail && i < json_array_size(gap->absent); i++)
        if (is_fault(gap, json_array_get(gap->absent, i)))
            (*gap->rail ? accuse_port : accuse_host)(gap, json_array_get(gap->absent, i), findings);
    strings_free(&faulty);
}

static void accuse_of_missing_gpus(const char *name, const json_t *counts, Findings *findings)
{
    double found = fact_number(counts, "found"), usual = fact_number(counts, "usual");
    if (!(found < usual))
        return;
    char *host = text_printable(name);
    Finding finding = seen_directly(KIND_HOST, PROBLEM_DEAD, host);
    finding.ratio = NAN;
    finding.summary = xformat("%s missing from %s", usual - found > 1 ? "GPUs are" : "A GPU is", host);
    finding.evidence = xformat("It has %.0f GPUs where its peers have %.0f. It was left out of the GPU "
                               "layers, as its GPUs may not line up with theirs.",
                               found, usual);
    finding.action = xstrdup("Compare nvidia-smi and lspci with a healthy host's, and look for Xid errors in "
                             "the kernel's log. Leave the cables in.");
    findings_add(findings, finding);
    free(host);
}

void find_absences(const Run *run, Findings *findings)
{
    const json_t *gaps = json_object_get(run->extras, "gaps");
    Census harmless = {0};
    for (size_t i = 0; i < json_array_size(gaps); i++) {
        Gap gap = read_gap(json_array_get(gaps, i));
        judge_gap(&gap, &harmless, findings);
    }
    census_note(&harmless, "rails", false, findings);
    const char *host;
    json_t *counts;
    json_object_foreach (json_object_get(run->extras, "missing_gpus"), host, counts)
        accuse_of_missing_gpus(host, counts, findings);
}
