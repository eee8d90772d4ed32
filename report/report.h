/* What is told of a run: findings.json, the heatmaps, the page, and the lines on the terminal. */
#pragma once

#include "diagnose/compare.h"

#include <stdio.h>

typedef struct {
    const Run *run;
    const Findings *findings;
    const Topology *topology;     /* or NULL */
    const Comparison *comparison; /* with an earlier run, or NULL */
} Report;

bool report_write(const Report *report, const char *folder, Error *error);

/* "Healthy", "2 faults found", ... */
char *report_headline(const Report *report);
