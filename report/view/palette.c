#include "report/view/palette.h"

Palette palette_for(Measure measure, Path path)
{
    static const Palette change = {{0xa63603, 0xf0994a, 0xeeeeec, 0x6aaed6, 0x0b559f}};
    static const Palette rates[PATH_COUNT] = {
        [PATH_NETWORK] = {{0xffec8f, 0xf7b05b, 0xcf7178, 0x77589c, 0x2a4a8a}},
        [PATH_INSIDE] = {{0xf7fcb9, 0xc2e08a, 0x7cbf7c, 0x3c9673, 0x14695c}},
    };
    if (measure == MEASURE_CHANGE)
        return change;
    Palette palette;
    for (int stop = 0; stop < PALETTE_STOPS; stop++)
        palette.stops[stop] =
            rates[path].stops[measure_high_is_bad(measure) ? PALETTE_STOPS - 1 - stop : stop];
    return palette;
}

Colour palette_colour(const Palette *palette, double fraction)
{
    double position = (fraction > 1 ? 1 : fraction > 0 ? fraction : 0) * (PALETTE_STOPS - 1);
    int below = position < PALETTE_STOPS - 2 ? (int)position : PALETTE_STOPS - 2;
    Colour colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = palette->stops[below] >> shift & 0xff, to = palette->stops[below + 1] >> shift & 0xff;
        colour |= (Colour)(from + (position - below) * (to - from)) << shift;
    }
    return colour;
}
