/* Measuring a suspect again, alone: asking for probes, and reading what came of them. */
#pragma once

#include "diagnose/slow/study.h"

/* How many like results settle a question. */
typedef struct {
    int slow, fast;
} Proof;

/* The map already shows the fault, so only clearing the part takes repetition; or it merely hints at one. */
#define PROOF_OF_EVIDENT ((Proof){1, 3})
#define PROOF_OF_DOUBTFUL ((Proof){2, 1})

typedef enum {
    OUTCOME_OPEN, /* not measured, or not often enough */
    OUTCOME_SLOW,
    OUTCOME_FAST,
    OUTCOME_FLAPPING,
} Outcome;

typedef struct {
    Outcome outcome;
    int slow, fast;
    double slowest, fastest, healthy; /* bytes a second */
} Retest;

/* The nth probe of a pair of members, from 0, or NULL. */
const Observation *retest_observation(const Study *study, Pair pair, int nth);
/* What the trial should carry. */
double retest_healthy(const Study *study, Trial trial);
/* Reads the trial's results so far, and asks for one more while they leave it open. */
Retest retest(Study *study, Trial trial, Proof proof);
/* The same, where a part is only healthy at `healthy` bytes a second. */
Retest retest_against(Study *study, Trial trial, Proof proof, double healthy);
/* A trial of one of an adapter's links with a partner that is good, and as near as can be. */
Trial retest_with_partner(const Study *study, uint32_t link);

/* " Measured again alone, it carried 3 MB/s.", or an empty string. The caller frees it. */
char *retest_sentence(const Retest *retest);

/* Turns the trials that were asked for into probes. Those that cannot disturb each other run together. */
void retest_send_probes(const Study *study);
