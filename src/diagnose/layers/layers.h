/* One fault shows in several layers. Which of them show it, and which do not, says where it lies. */
#pragma once

#include "diagnose/findings.h"

/* Comes after the steps that judge each map, and before the nodes' evidence. */
void layers_compare(const Run *run, Findings *findings);
