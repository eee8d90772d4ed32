/* Adapters that were fast at some times in the map, and slow at others. */
#pragma once

#include "diagnose/slow/residue.h"

/* The strays that they explain leave the residue. */
void find_uneven_adapters(Study *study, Residue *residue);
