/* Before anything is accused it is measured again, on an idle fabric. */
#pragma once

#include "diagnose/diagnose.h"
#include "engine/turn.h"

/* Diagnoses, measures the probes that the diagnosis asks for, and repeats until it asks for none or the time
 * for this is up. The results join the run's observations. `began` is when the run's clock read zero. */
void confirm_suspects(Meter *meter, const Inquiry *inquiry, double began);
