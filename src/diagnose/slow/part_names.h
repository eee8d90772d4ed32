/* Names for the adapters, cables and branches of a layout. Part p has the links 2p and 2p + 1. */
#pragma once

#include "diagnose/slow/study.h"

/* Adds "n03", or "the cable from leaf02 port 19 to spine01 port 3", unless the list has it. */
void part_add_label(const Study *study, uint32_t part, Strings *labels);
/* Adds the branch's switches, as `parts` names them. */
void branch_add_parts(const Study *study, uint32_t branch, Strings *parts);
/* "leaf02", or "one of spine0, spine1". The caller frees it. */
char *branch_label(const Study *study, uint32_t branch);
/* "n01, n02 and 7 more": the adapters for which `chosen` is set. The caller frees it. */
char *adapters_label(const Study *study, const bool *chosen);
