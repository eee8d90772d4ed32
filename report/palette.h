/* Colour scales. Lightness falls steadily along each, so they read the same without colour vision. */
#pragma once

#include "report/canvas.h"

enum { PALETTE_STOPS = 5 };

/* From slow and bright to fast and calm. */
extern const Colour bandwidth_palette[PALETTE_STOPS];

/* The colour at `fraction`, which is held between 0 and 1. */
Colour palette_colour(const Colour palette[PALETTE_STOPS], double fraction);
