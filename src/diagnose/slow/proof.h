/* How strongly a map alone speaks against a link that never carried what it should. */
#pragma once

#include "diagnose/slow/witnesses.h"

/* How many healthy links of the fabric may be expected to look this bad. */
double proof_chance(const Study *study, const Witnesses *witnesses, uint32_t link);
bool proof_suspects_back_pressure(const Witnesses *witnesses);
/* Whether the link may be accused without being measured again. */
bool proof_is_evident(const Study *study, const Witnesses *witnesses, uint32_t link);
