#include "diagnose/slow/retest.h"

#include "base/alloc.h"
#include "base/units.h"

#include <stdlib.h>

enum { MOST_TRIES = 4, MOST_TRIALS = 512, MOST_BATCHES = 16 };

static uint32_t trial_flows(const Study *study, Trial trial)
{
    uint32_t senders = study->layout.adapters[trial.from].member_count;
    uint32_t receivers = study->layout.adapters[trial.to].member_count;
    return senders < receivers ? senders : receivers;
}

static Pair trial_pair(const Study *study, Trial trial, uint32_t flow)
{
    const Adapter *adapters = study->layout.adapters;
    return (Pair){adapters[trial.from].members[flow], adapters[trial.to].members[flow]};
}

double retest_healthy(const Study *study, Trial trial)
{
    return capacities_between(&study->capacities, trial.from, trial.to, trial_flows(study, trial));
}

const Observation *retest_observation(const Study *study, Pair pair, int nth)
{
    for (size_t i = 0; i < study->observation_count; i++)
        if (study->observations[i].pair.from == pair.from && study->observations[i].pair.to == pair.to &&
            !nth--)
            return &study->observations[i];
    return NULL;
}

/* Whether there was an nth try. Its rate is NaN if it failed, which is not a matter of speed. */
static bool read_try(const Study *study, Trial trial, int nth, double *rate)
{
    Load load = {0, INFINITY, 0, trial_flows(study, trial)};
    for (uint32_t flow = 0; flow < load.flows; flow++) {
        const Observation *seen = retest_observation(study, trial_pair(study, trial, flow), nth);
        if (!seen)
            return false;
        load.sum += seen->status == STATUS_OK && seen->bandwidth > 0 ? (float)seen->bandwidth : NAN;
        load.least = fminf(load.least, (float)seen->bandwidth);
        load.most = fmaxf(load.most, (float)seen->bandwidth);
    }
    *rate = isnan(load.sum) ? NAN : load_proven(&load);
    return true;
}

static void ask(Study *study, Trial trial)
{
    for (size_t i = 0; i < study->wanted_count; i++)
        if (study->wanted[i].from == trial.from && study->wanted[i].to == trial.to)
            return;
    if (study->wanted_count < MOST_TRIALS)
        *APPEND(study->wanted, study->wanted_count) = trial;
}

static Outcome decide(const Retest *seen, Proof proof, double enough)
{
    /* Results that only straddle the threshold are one steady rate. */
    if (seen->slow >= proof.slow && seen->fast && seen->slowest < enough * seen->fastest)
        return OUTCOME_FLAPPING;
    if (seen->slow >= proof.slow && !seen->fast)
        return OUTCOME_SLOW;
    return seen->fast >= proof.fast + seen->slow ? OUTCOME_FAST : OUTCOME_OPEN;
}

Retest retest_against(Study *study, Trial trial, Proof proof, double healthy)
{
    Retest seen = {OUTCOME_OPEN, 0, 0, NAN, NAN, healthy};
    if (trial.from == NOWHERE || trial.to == NOWHERE)
        return seen;
    int tries = 0;
    bool failed = false;
    for (double rate; read_try(study, trial, tries, &rate); tries++) {
        seen.slow += rate < study->capacities.enough * healthy;
        seen.fast += rate >= study->capacities.enough * healthy;
        seen.slowest = fmin(seen.slowest, rate);
        seen.fastest = fmax(seen.fastest, rate);
        failed |= isnan(rate);
    }
    seen.outcome = decide(&seen, proof, study->capacities.enough);
    if (seen.outcome == OUTCOME_OPEN && tries < MOST_TRIES && !failed)
        ask(study, trial);
    return seen;
}

Retest retest(Study *study, Trial trial, Proof proof)
{
    bool possible = trial.from != NOWHERE && trial.to != NOWHERE;
    return retest_against(study, trial, proof, possible ? retest_healthy(study, trial) : NAN);
}

Trial retest_with_partner(const Study *study, uint32_t link)
{
    const Layout *layout = &study->layout;
    const Capacities *capacities = &study->capacities;
    uint32_t self = link / 2, count = layout->adapter_count, partner = NOWHERE;
    bool sends = link == sending_link(self);
    int best = -1;
    /* The two directions search opposite ways, so that they find two partners and can run at once. */
    for (uint32_t step = 1; step < count; step++) {
        uint32_t other = (self + (sends ? step : count - step)) % count;
        uint32_t its_link = sends ? receiving_link(other) : sending_link(other);
        if (layout_same_host(layout, self, other) || !capacities->turns[its_link])
            continue;
        int merit = 4 * !capacities_never_full(capacities, its_link) +
                    2 * (capacities->healthy[its_link] >= capacities->enough * capacities->healthy[link]) +
                    (layout->adapters[other].leaf == layout->adapters[self].leaf);
        partner = merit > best ? other : partner;
        best = merit > best ? merit : best;
    }
    return (Trial){sends ? self : partner, sends ? partner : self, (float)capacities_ratio(capacities, link)};
}

char *retest_sentence(const Retest *retest)
{
    if (!retest->slow && !retest->fast)
        return xstrdup("");
    if (retest->slow && retest->fast)
        return xformat(" Measured again %d times, alone, it carried from %s to %s.",
                       retest->slow + retest->fast, format_rate(retest->slowest).text,
                       format_rate(retest->fastest).text);
    return xformat(" Measured again on an idle fabric, it carried %s.", format_rate(retest->fastest).text);
}

/* Whether two paths leave the same branch; with the ends swapped, whether they enter the same. */
static bool leave_together(const Layout *layout, uint32_t one, uint32_t one_far, uint32_t other,
                           uint32_t other_far)
{
    for (uint32_t branch = layout->adapters[one].leaf;
         branch != NOWHERE && !layout_under(layout, one_far, branch);
         branch = layout->branches[branch].parent)
        if (layout_under(layout, other, branch) && !layout_under(layout, other_far, branch))
            return true;
    return false;
}

static bool is_placed(const Layout *layout, Trial trial)
{
    return layout->adapters[trial.from].leaf != NOWHERE && layout->adapters[trial.to].leaf != NOWHERE;
}

static bool may_meet(const Layout *layout, Trial one, Trial other)
{
    if (one.from == other.from || one.to == other.to || (one.from == other.to && one.to == other.from))
        return true;
    /* In an unknown fabric, only what enters an adapter and what leaves it surely keep apart. */
    if (!is_placed(layout, one) || !is_placed(layout, other))
        return one.from != other.to && one.to != other.from;
    return leave_together(layout, one.from, one.to, other.from, other.to) ||
           leave_together(layout, one.to, one.from, other.to, other.from);
}

void retest_send_probes(const Study *study)
{
    int *batch_of = xcalloc(study->wanted_count, sizeof *batch_of);
    for (int batch = 1; batch <= MOST_BATCHES; batch++) {
        bool begun = false;
        for (size_t i = 0; i < study->wanted_count; i++) {
            Trial trial = study->wanted[i];
            bool fits = !batch_of[i];
            for (size_t j = 0; fits && j < i; j++)
                fits = batch_of[j] != batch || !may_meet(&study->layout, trial, study->wanted[j]);
            for (uint32_t flow = 0; fits && flow < trial_flows(study, trial); flow++, begun = true)
                findings_add_probe(
                    study->findings,
                    (Probe){study->layout.map_index, trial_pair(study, trial, flow), begun, trial.share});
            batch_of[i] = fits ? batch : batch_of[i];
        }
    }
    free(batch_of);
}
