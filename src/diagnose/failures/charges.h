/* Words a culprit as a finding. */
#pragma once

#include "diagnose/failures/blame.h"

typedef enum { CHARGE_DEAD, CHARGE_CORRUPT, CHARGE_DROPPED_OUT, CHARGE_RATE_FLAPS } Charge;

/* Whether a culprit's fault was seen again, or needs no second look. */
typedef bool (*Confirmation)(const Scene *scene, const Culprit *culprit);

/* Adds a finding for each culprit; very many pairs become a few findings and a note. Frees the culprits.
 * With no `is_confirmed`, all are. */
void charges_bring(const Scene *scene, Culprits culprits, Charge charge, Confirmation is_confirmed,
                   Findings *findings);
