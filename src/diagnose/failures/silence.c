#include "diagnose/failures/silence.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/facts.h"
#include "topology/names.h"

#include <stdlib.h>

static uint32_t leaf_of(const Inquiry *inquiry, const Host *host)
{
    Endpoint bare = {.host = (size_t)(host - inquiry->run->hosts), .port = "", .gpu = NO_GPU};
    LinkId link = inquiry->topology ? endpoint_match(inquiry->run, &bare, inquiry->topology).link : NO_LINK;
    return link == NO_LINK ? NO_NODE : link_to(inquiry->topology, link).node;
}

/* The hosts that took part and were silent, or else answered. */
typedef struct {
    bool silent;
    size_t count;
    uint32_t leaf; /* that has all of them and no other host, if they are several; else NO_NODE */
} Camp;

static bool is_in(const Camp *camp, const Host *host)
{
    return !host->excluded && host->silent == camp->silent;
}

static Camp gather(const Inquiry *inquiry, bool silent)
{
    const Run *run = inquiry->run;
    Camp camp = {silent, 0, NO_NODE};
    FOR_EACH (const Host, host, run->hosts, run->host_count)
        if (is_in(&camp, host) && !camp.count++)
            camp.leaf = leaf_of(inquiry, host);
    for (const Host *host = run->hosts; camp.leaf != NO_NODE && host < run->hosts + run->host_count; host++)
        if (camp.count < 2 ||
            (!host->excluded && is_in(&camp, host) != (leaf_of(inquiry, host) == camp.leaf)))
            camp.leaf = NO_NODE;
    return camp;
}

static Camp camp_to_blame(const Inquiry *inquiry)
{
    Camp silent = gather(inquiry, true);
    if (silent.count < 2 || silent.leaf != NO_NODE)
        return silent;
    Camp answering = gather(inquiry, false);
    return answering.count == 1 || answering.leaf != NO_NODE ? answering : silent;
}

static Strings names_in(const Run *run, const Camp *camp)
{
    Strings names = {0};
    FOR_EACH (const Host, host, run->hosts, run->host_count)
        if (is_in(camp, host))
            strings_add(&names, host->name);
    return names;
}

Strings silence_hosts_to_blame(const Inquiry *inquiry)
{
    Camp camp = camp_to_blame(inquiry);
    return names_in(inquiry->run, &camp);
}

static void mark_hosts(const Run *run, const Camp *camp, const Host *only, Finding *finding)
{
    for (size_t map = 0; map < run->map_count; map++) {
        for (size_t member = 0; member < map_side(&run->maps[map]); member++) {
            const Host *host = &run->hosts[map_endpoint(run, &run->maps[map], member)->host];
            if (only ? host == only : is_in(camp, host))
                finding_mark_member(finding, map, member);
        }
    }
}

static void accuse_leaf(const Inquiry *inquiry, const Camp *camp, Findings *findings)
{
    char *name = node_part(inquiry->topology, camp->leaf);
    Finding finding = {
        KIND_SWITCH,
        .problem = PROBLEM_DEAD,
        DIRECTION_BOTH,
        0,
        xformat("The hosts of the switch %s are cut off from the rest", name),
        xformat("All %zu hosts under it, and no other, lost touch with the rest of the job.", camp->count),
        xstrdup("Check the switch's power and uplinks, and the power of its rack.")};
    strings_add(&finding.parts, name);
    mark_hosts(inquiry->run, camp, NULL, &finding);
    findings_add(findings, finding);
    free(name);
}

static void accuse_host(const Run *run, const Camp *camp, const Host *host, Findings *findings)
{
    Finding finding = {KIND_HOST, .problem = PROBLEM_DEAD, DIRECTION_BOTH, 0,
                       xformat("%s fell silent", host->name),
                       xstrdup(camp->silent ? "A rank on it stopped answering, directly and by way of other "
                                              "hosts: it was stopped, killed or cut off."
                                            : "Rank 0, which ran on it, lost touch with all other hosts."),
                       xformat("Check that %s is up, its link's state, and its logs. To go on without it, "
                               "resume the run with --exclude.",
                               host->name),
                       /* Silence does not show why: a launcher or a user may have ended the rank. */
                       .confirmed = false};
    strings_add(&finding.parts, host->name);
    if (run->host_count == 2)
        strings_add(&finding.alternatives, run->hosts[host == run->hosts].name);
    mark_hosts(run, camp, host, &finding);
    findings_add(findings, finding);
}

static void note_absent_hosts(const Run *run, Findings *findings)
{
    bool *mapped = xcalloc(run->host_count, sizeof *mapped);
    for (size_t i = 0; i < run->endpoint_count; i++)
        mapped[run->endpoints[i].host] = true;
    Strings excluded = {0}, unmapped = {0};
    for (size_t i = 0; i < run->host_count; i++)
        if (run->hosts[i].excluded || (!mapped[i] && !run->hosts[i].silent))
            strings_add(run->hosts[i].excluded ? &excluded : &unmapped, run->hosts[i].name);
    findings_note_list(findings, "excluded", "The run was finished without", &excluded,
                       ", whose remaining pairs have no value.");
    findings_note_list(findings, "unmapped", "No map holds", &unmapped,
                       ", which could not take part when the run began.");
    free(mapped);
}

static void note_ending(const Run *run, Findings *findings)
{
    static const char *const reasons[] = {
        [ENDING_UNKNOWN] = "ended without warning, or is still going",
        [ENDING_INTERRUPTED] = "was stopped by a signal",
        [ENDING_OUT_OF_TIME] = "ran out of its --budget",
    };
    if (!run->complete && reasons[run->ending])
        findings_add_note(findings, "incomplete", "The run %s. fabricmap --resume measures what is missing.",
                          reasons[run->ending]);
}

typedef struct {
    size_t sent, received;
    uint32_t sent_to, received_from;
} Failures;

/* In one turn a member sends once and receives once, with different partners. A resumed run knows the host
 * that fell silent as excluded. */
static bool left_after_one_turn(const Scene *scene, uint32_t member, const Failures *failures)
{
    const Host *host = &scene->run->hosts[map_endpoint(scene->run, scene->map, member)->host];
    const Failures *own = &failures[member];
    return (host->silent || host->excluded) && own->sent <= 1 && own->received <= 1 &&
           !(own->sent && own->received && own->sent_to == own->received_from);
}

void set_aside_last_turns(const Scene *scene, Incidents *dead)
{
    Failures *failures = xcalloc(map_side(scene->map), sizeof *failures);
    FOR_EACH (const Incident, incident, dead->items, dead->count) {
        Pair pair = incident->pair;
        failures[pair.from].sent++;
        failures[pair.from].sent_to = pair.to;
        failures[pair.to].received++;
        failures[pair.to].received_from = pair.from;
    }
    size_t kept = 0;
    FOR_EACH (const Incident, incident, dead->items, dead->count)
        if (!left_after_one_turn(scene, incident->pair.from, failures) &&
            !left_after_one_turn(scene, incident->pair.to, failures))
            dead->items[kept++] = *incident;
    dead->count = kept;
    free(failures);
}

void find_silence(const Inquiry *inquiry, Findings *findings)
{
    const Run *run = inquiry->run;
    Camp camp = camp_to_blame(inquiry);
    if (camp.leaf != NO_NODE)
        accuse_leaf(inquiry, &camp, findings);
    FOR_EACH (const Host, host, run->hosts, run->host_count)
        if (camp.leaf == NO_NODE && is_in(&camp, host))
            accuse_host(run, &camp, host, findings);
    note_absent_hosts(run, findings);
    note_ending(run, findings);
}
