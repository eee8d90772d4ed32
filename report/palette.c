#include "report/palette.h"

#include <math.h>

const Colour bandwidth_palette[PALETTE_STOPS] = {0xffec8f, 0xf7b05b, 0xcf7178, 0x77589c, 0x22407a};

Colour palette_colour(const Colour palette[PALETTE_STOPS], double fraction)
{
    double position = fmin(fmax(fraction, 0), 1) * (PALETTE_STOPS - 1);
    int below = (int)fmin(position, PALETTE_STOPS - 2);
    Colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = palette[below] >> shift & 0xff, to = palette[below + 1] >> shift & 0xff;
        colour |= (Colour)lround(from + (position - below) * (to - from)) << shift;
    }
    return colour;
}
