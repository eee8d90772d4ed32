/* The colours of the PNGs and of the page. Lightness changes steadily along each scale, so that it reads the
 * same without colour vision. */
#pragma once

#include "report/view/field.h"

typedef uint32_t Colour; /* 0xRRGGBB */

enum { PALETTE_STOPS = 5 };
enum { COLOUR_FAILED = 0xf01e14, COLOUR_CORRUPT = 0xe040d8, COLOUR_RECOVERED = 0x053061 };
enum { COLOUR_DIAGONAL = 0x9aa3b2 };

/* From the low end of a scale to the high one. */
typedef struct {
    Colour stops[PALETTE_STOPS];
} Palette;

/* What is bad is bright, and what is good is calm. A change runs from orange through grey to blue. */
Palette palette_for(Measure measure, Path path);

/* The colour at `fraction`, which is held between 0 and 1. */
Colour palette_colour(const Palette *palette, double fraction);
