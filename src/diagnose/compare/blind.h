/* Reasons, apart from its rates, why one run cannot show a fault that the other found. */
#pragma once

#include "diagnose/compare/align.h"

/* A finding of one side, put to the other. */
typedef struct {
    const Alignment *alignment;
    const Finding *finding;
    Side side, other;
    const Findings *others; /* the other side's */
} Question;

/* Words to follow "the later run" or "the earlier run", or NULL. */
const char *why_blind(const Question *question);

/* Whether it is known from what a node says of itself, and not from the matrices. */
bool rests_on_facts(const Finding *finding);

/* The position of the finding's cable or switch in the topology, or NO_PART. */
#define NO_PART UINT32_MAX
uint32_t find_fabric_part(const Topology *topology, const Finding *finding);
