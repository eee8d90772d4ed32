/* What the hosts said of their GPUs and of NCCL (docs/gpus.md), each beside the other hosts. */
#pragma once

#include "diagnose/facts.h"
#include "diagnose/findings.h"

const json_t *nccl_facts_of(const Run *run, size_t host);
/* Whether two members of one map are the same GPU. */
bool gpus_are_shared(const Run *run);
size_t active_port_count(const Run *run, size_t host);
/* A port of the host that is down, and that serves a GPU on most of its peers; or NULL. */
const char *down_gpu_port(const Run *run, size_t host);

/* These add a sentence to the finding's evidence, and one to its action, for each cause that the facts show.
 * They return whether there was one. */
bool blame_gpu_link(const Run *run, size_t host, int gpu, Finding *finding);
bool blame_gpudirect(const Run *run, size_t host, int gpu, Finding *finding);
bool blame_far_port(const Run *run, size_t host, int gpu, Finding *finding);
bool blame_nccl_settings(const Run *run, size_t host, Finding *finding);

/* Notes the GPUs and hosts that differ from their peers. */
void note_odd_gpus(const Run *run, Findings *findings);
