#include "diagnose/slow/proof.h"

enum { FEWEST_TURNS_OF_CABLE = 3 };

#define CHANCE_TO_ACCUSE 1e-4
/* With more unexplained flows than a few, there may be back-pressure, which can keep a sound cable from
 * filling, but not this far. */
#define FEW_UNEXPLAINED 0.01
#define BEYOND_BACK_PRESSURE 0.6

static double open_turns(const Witnesses *witnesses, uint32_t link)
{
    const Docket *docket = &witnesses->dockets[link];
    double turns = 0;
    for (uint32_t i = 0; i < docket->count; i++) {
        const Witness *witness = &witnesses->items[docket->witnesses[i]];
        turns += witness->settled ? 0 : witness->weight;
    }
    return turns;
}

/* Contention repeats from round to round, so the turns of a cable are far from independent. */
double proof_chance(const Study *study, const Witnesses *witnesses, uint32_t link)
{
    bool trunk = link >= study->layout.first_trunk;
    double turns =
        trunk ? sqrt(FEWEST_TURNS_OF_CABLE * open_turns(witnesses, link)) : study->capacities.turns[link];
    double ratio = capacities_ratio(&study->capacities, link) *
                   (trunk ? study->capacities.healthy[link] / study->capacities.usual : 1);
    double background = witnesses_background(witnesses, ratio / study->capacities.enough);
    return pow(background, turns) * study->layout.link_count;
}

/* An adapter that never met a partner on its own leaf may only suffer from the leaf's uplinks. */
static bool leaf_is_in_doubt(const Study *study, const Witnesses *witnesses, uint32_t link)
{
    const Layout *layout = &study->layout;
    uint32_t leaf = layout->adapters[link / 2].leaf, others = 0, doubtful = 0;
    for (uint32_t other = link & 1; leaf != NOWHERE && other < layout->first_trunk; other += 2) {
        bool beside = other != link && layout->adapters[other / 2].leaf == leaf;
        others += beside;
        doubtful += beside && capacities_never_full(&study->capacities, other);
    }
    return !witnesses->dockets[link].near && 2 * doubtful > others;
}

bool proof_suspects_back_pressure(const Witnesses *witnesses)
{
    return witnesses->clearly_unexplained > FEW_UNEXPLAINED;
}

bool proof_is_evident(const Study *study, const Witnesses *witnesses, uint32_t link)
{
    if (link >= study->layout.first_trunk)
        return open_turns(witnesses, link) > FEWEST_TURNS_OF_CABLE - 0.5 &&
               proof_chance(study, witnesses, link) < CHANCE_TO_ACCUSE &&
               (!proof_suspects_back_pressure(witnesses) ||
                capacities_ratio(&study->capacities, link) < BEYOND_BACK_PRESSURE);
    if (study->capacities.turns[link] < 2 || study->layout.adapter_count == 2 ||
        leaf_is_in_doubt(study, witnesses, link))
        return false;
    bool placed = study->layout.adapters[link / 2].leaf != NOWHERE;
    return (study->capacities.dense && (witnesses->dockets[link].near || !placed)) ||
           proof_chance(study, witnesses, link) < CHANCE_TO_ACCUSE;
}
