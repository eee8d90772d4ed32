/* Max-min fair sharing: no flow can gain without taking from a slower one. */
#pragma once

#include "diagnose/model/layout.h"

typedef struct {
    const Route *route;
    float rate; /* the most that it could carry; becomes its share */
} Claim;

typedef struct SharedLink SharedLink;
typedef struct {
    const float *capacities;
    SharedLink *links;
    Claim **open;
} Sharing;

Sharing sharing_new(const float *capacities, size_t link_count, size_t most_claims);
void sharing_divide(Sharing *sharing, Claim *claims, size_t count);
void sharing_free(Sharing *sharing);
