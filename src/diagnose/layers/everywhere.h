/* Faults that all hosts may share, and that no comparison of one host with another can therefore show. */
#pragma once

#include "diagnose/findings.h"

/* Returns whether NCCL fell back to sockets on hosts that have RDMA, and if so words the finding. Other uses
 * of sockets become notes. */
bool find_fall_back(const Run *run, Finding *finding, Findings *findings);

/* A layer that is far slower than those beneath it. */
void find_slow_layers(const Run *run, Findings *findings);

void find_wrong_collectives(const Run *run, Findings *findings);
