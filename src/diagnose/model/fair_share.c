#include "diagnose/model/fair_share.h"

#include "base/alloc.h"

#include <stdlib.h>

struct SharedLink {
    float left;
    uint32_t claims;  /* that are still open */
    float lowest_bid; /* of those */
    float share;
};

Sharing sharing_new(const float *capacities, size_t link_count, size_t most_claims)
{
    return (Sharing){capacities, xcalloc(link_count, sizeof(SharedLink)),
                     xcalloc(most_claims, sizeof(Claim *))};
}

void sharing_free(Sharing *sharing)
{
    free(sharing->links);
    free(sharing->open);
}

static float bid_of(const Sharing *sharing, const Claim *claim)
{
    float bid = claim->rate;
    for (uint8_t i = 0; i < claim->route->count; i++) {
        float share = sharing->links[claim->route->links[i]].share;
        bid = share < bid ? share : bid;
    }
    return bid;
}

static void take_bids(Sharing *sharing, size_t count)
{
    for (Claim **claim = sharing->open; claim < sharing->open + count; claim++) {
        for (uint8_t i = 0; i < (*claim)->route->count; i++) {
            SharedLink *link = &sharing->links[(*claim)->route->links[i]];
            link->lowest_bid = link->share = link->left / (float)link->claims;
        }
    }
    for (Claim **claim = sharing->open; claim < sharing->open + count; claim++) {
        float bid = bid_of(sharing, *claim);
        for (uint8_t i = 0; i < (*claim)->route->count; i++) {
            SharedLink *link = &sharing->links[(*claim)->route->links[i]];
            link->lowest_bid = bid < link->lowest_bid ? bid : link->lowest_bid;
        }
    }
}

/* A bid is final if it is the claim's own limit, or the share of a link on which nobody bids less. */
static bool settle(Sharing *sharing, Claim *claim)
{
    float bid = bid_of(sharing, claim);
    bool final = bid >= claim->rate;
    for (uint8_t i = 0; i < claim->route->count; i++) {
        const SharedLink *link = &sharing->links[claim->route->links[i]];
        final |= link->lowest_bid >= link->share;
    }
    for (uint8_t i = 0; final && i < claim->route->count; i++) {
        SharedLink *link = &sharing->links[claim->route->links[i]];
        link->left -= bid;
        link->claims--;
    }
    claim->rate = final ? bid : claim->rate;
    return final;
}

void sharing_divide(Sharing *sharing, Claim *claims, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        sharing->open[at] = &claims[at];
        for (uint8_t i = 0; i < claims[at].route->count; i++) {
            uint32_t link = claims[at].route->links[i];
            sharing->links[link].left = sharing->capacities[link];
            sharing->links[link].claims++;
        }
    }
    while (count) {
        take_bids(sharing, count);
        size_t left = 0;
        for (size_t at = 0; at < count; at++)
            if (!settle(sharing, sharing->open[at]))
                sharing->open[left++] = sharing->open[at];
        count = left;
    }
}
