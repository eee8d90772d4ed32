#include "diagnose/slow/inside.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"

#include <stdlib.h>

enum { FEWEST_HOSTS = 3, TRIES = 3, MOST_SUSPECTS = 4 };

/* Shared memory swings with whatever else the processors do, so only a deep fall counts. */
#define INSIDE_ENOUGH 0.4

typedef struct {
    Pair pair;
    double rate;
} Path;

/* A host's best path inside. Which ranks share a cache differs from path to path, but a host that is slow
 * everywhere has a fault. */
static Path best_path(const Layout *layout, const Adapter *adapter)
{
    Path best = {.rate = NAN};
    for (uint32_t i = 0; i < adapter->member_count; i++) {
        for (uint32_t j = 0; j < adapter->member_count; j++) {
            Pair pair = {adapter->members[i], adapter->members[j]};
            double rate = map_bandwidth(layout->map, pair.from, pair.to);
            if (rate > best.rate || isnan(best.rate))
                best = (Path){pair, rate};
        }
    }
    return best;
}

static void accuse(Study *study, uint32_t adapter, double rate, double usual)
{
    const char *name = study->layout.run->hosts[study->layout.adapters[adapter].endpoint->host].name;
    Finding finding = {
        .kind = KIND_HOST,
        .problem = PROBLEM_SLOW,
        .direction = DIRECTION_BOTH,
        .ratio = rate / usual,
        .summary = xformat("Inside %s, ranks reach each other at %s of the usual rate", name,
                           format_share(rate / usual).text),
        .evidence = xformat(
            "Its best path carried at most %s, in the map and %d times alone; on the other hosts it is %s.",
            format_rate(rate).text, TRIES, format_rate(usual).text),
        .action = xformat(
            "Look on %s for other work, ranks bound to one core, a lowered clock or missing memory channels.",
            name),
        .confirmed = true,
    };
    strings_add(&finding.parts, name);
    study_mark_path(study, &finding, adapter, adapter);
    findings_add(study->findings, finding);
}

static void judge(Study *study, uint32_t adapter, Path path, double usual)
{
    int tries = 0;
    for (const Observation *seen; (seen = retest_observation(study, path.pair, tries)); tries++)
        path.rate = seen->status == STATUS_OK ? fmax(path.rate, seen->bandwidth) : INFINITY;
    if (path.rate >= INSIDE_ENOUGH * usual)
        return;
    if (tries >= TRIES) {
        accuse(study, adapter, path.rate, usual);
        return;
    }
    findings_add_probe(study->findings, (Probe){study->layout.map_index, path.pair});
    findings_add_note(study->findings, "suspect",
                      "Inside %s the best path carried %s; on the other hosts it is %s.",
                      study->layout.run->hosts[study->layout.adapters[adapter].endpoint->host].name,
                      format_rate(path.rate).text, format_rate(usual).text);
}

void find_slow_insides(Study *study)
{
    const Layout *layout = &study->layout;
    double *rates = xcalloc(layout->adapter_count, sizeof *rates);
    size_t hosts = 0, suspects = 0;
    for (uint32_t i = 0; i < layout->adapter_count; i++) {
        rates[i] = best_path(layout, &layout->adapters[i]).rate;
        hosts += !isnan(rates[i]);
    }
    double usual = stats_median(rates, layout->adapter_count);
    for (uint32_t i = 0; hosts >= FEWEST_HOSTS && suspects < MOST_SUSPECTS && i < layout->adapter_count;
         i++) {
        Path path = best_path(layout, &layout->adapters[i]);
        if (path.rate < INSIDE_ENOUGH * usual && layout->adapters[i].endpoint->gpu == NO_GPU) {
            judge(study, i, path, usual);
            suspects++;
        }
    }
    free(rates);
}
