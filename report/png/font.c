#include "report/png/font.h"

#include "base/alloc.h"

#include <math.h>
#include <stdlib.h>

#define CAPITAL 14.0
#define LETTER_GAP 3.2

/* Y runs up from the baseline: capitals reach 14 and small letters 10. "M x y" lifts the pen and moves, a
 * bare "x y" draws a line, and "A x y rx ry from to" draws on along an ellipse, in degrees. "O" is "A" with
 * the pen lifted first. */
static const struct {
    double width;
    const char *path;
} glyphs[] = {
    [' '] = {2.5, ""},
    ['!'] = {1, "M.5 14 .5 4 M.5 .5 .5 0"},
    ['"'] = {3, "M0 14 0 10 M3 14 3 10"},
    ['#'] = {9, "M2 0 4 14 M5.5 0 7.5 14 M0 4.5 8.5 4.5 M.5 9.5 9 9.5"},
    ['$'] = {8, "O4 10 3.7 3 20 270 A4 4 4 3 90 -160 M4 15.5 4 -1.5"},
    ['%'] = {12, "O2.3 11 2.3 3 0 360 O9.7 3 2.3 3 0 360 M2 0 10 14"},
    ['&'] = {10, "M10 0 2.5 9.5 A4.3 11.3 2.5 2.7 220 -50 A4 3.5 4 3.5 130 330 9.5 6"},
    ['\''] = {1, "M.5 14 .5 10"},
    ['('] = {3, "O7 5.5 7 11 125 235"},
    [')'] = {3, "O-4 5.5 7 11 55 -55"},
    ['*'] = {6, "M3 14 3 8 M.3 12.5 5.7 9.5 M.3 9.5 5.7 12.5"},
    ['+'] = {8, "M0 6 8 6 M4 2 4 10"},
    [','] = {1, "M1 1 0 -2.5"},
    ['-'] = {4.5, "M0 5.5 4.5 5.5"},
    ['.'] = {1, "O.5 .4 .3 .3 0 360"},
    ['/'] = {5, "M0 -1 5 14.5"},
    ['0'] = {8, "O4 7 4 7 0 360"},
    ['1'] = {8, "M1.5 11.5 5 14 5 0"},
    ['2'] = {8, "O4 10.3 3.7 3.7 165 -35 0 0 8 0"},
    ['3'] = {8, "O3.8 10.7 3.5 3.3 155 -90 A3.9 3.7 4.1 3.7 90 -160"},
    ['4'] = {8, "M6.3 0 6.3 14 -.3 4 8.5 4"},
    ['5'] = {8, "M7.3 14 1.3 14 .7 7.5 A3.8 4.5 4.2 4.5 135 -150"},
    ['6'] = {8, "O4 4.3 4 4.3 180 540 A5.3 6 5.3 8 180 70"},
    ['7'] = {8, "M0 14 8 14 2.5 0"},
    ['8'] = {8, "O4 10.8 3.5 3.2 0 360 O4 3.8 4 3.8 0 360"},
    ['9'] = {8, "O4 9.7 4 4.3 0 360 A2.7 8 5.3 8 0 -110"},
    [':'] = {1, "O.5 .4 .3 .3 0 360 O.5 9 .3 .3 0 360"},
    [';'] = {1, "M1 1 0 -2.5 O.7 9 .3 .3 0 360"},
    ['<'] = {8, "M8 10 0 6 8 2"},
    ['='] = {8, "M0 8 8 8 M0 4 8 4"},
    ['>'] = {8, "M0 10 8 6 0 2"},
    ['?'] = {7, "O3.5 10.7 3.5 3.3 165 -55 3.5 6 3.5 4 M3.5 .5 3.5 0"},
    ['@'] = {13, "O6.3 6 2.7 3.3 0 360 M9 9.3 9 4.5 A11 4.5 2 2 180 360 A6.5 6 6.5 7.5 0 300"},
    ['A'] = {11, "M0 0 5.5 14 11 0 M1.8 4.3 9.2 4.3"},
    ['B'] = {9, "M0 7.5 5 7.5 A5 10.75 3.4 3.25 -90 90 0 14 0 0 A5.2 3.75 3.8 3.75 -90 90"},
    ['C'] = {10.5, "O6 7 6 7 42 318"},
    ['D'] = {10, "M0 0 0 14 A4 7 6 7 90 -90 0 0"},
    ['E'] = {8, "M8 14 0 14 0 0 8 0 M0 7.3 7.3 7.3"},
    ['F'] = {8, "M8 14 0 14 0 0 M0 7 7 7"},
    ['G'] = {11, "O6 7 6 7 42 325 10.9 6.5 6.5 6.5"},
    ['H'] = {10, "M0 0 0 14 M10 0 10 14 M0 7.3 10 7.3"},
    ['I'] = {4, "M2 0 2 14 M0 0 4 0 M0 14 4 14"},
    ['J'] = {6.5, "M6.5 14 A3.2 3.7 3.3 3.7 0 -170"},
    ['K'] = {9, "M0 0 0 14 M8.7 14 0 5 M3 8 9 0"},
    ['L'] = {7.5, "M0 14 0 0 7.5 0"},
    ['M'] = {12, "M0 0 0 14 6 1 12 14 12 0"},
    ['N'] = {10, "M0 0 0 14 10 0 10 14"},
    ['O'] = {12, "O6 7 6 7 0 360"},
    ['P'] = {8.7, "M0 0 0 14 A4.7 10 4 4 90 -90 0 6"},
    ['Q'] = {12, "O6 7 6 7 0 360 M7.5 3.5 12 -1.5"},
    ['R'] = {9, "M0 0 0 14 A4.7 10.2 4 3.8 90 -90 0 6.4 M4.7 6.4 9 0"},
    ['S'] = {9, "O4.5 10.6 4.1 3.4 20 260 A4.5 3.6 4.5 3.6 80 -165"},
    ['T'] = {10, "M0 14 10 14 M5 14 5 0"},
    ['U'] = {10, "M0 14 A5 4.7 5 4.7 180 360 10 14"},
    ['V'] = {10.5, "M0 14 5.25 0 10.5 14"},
    ['W'] = {15, "M0 14 3.7 0 7.5 13.5 11.3 0 15 14"},
    ['X'] = {10, "M0 0 10 14 M0 14 10 0"},
    ['Y'] = {10, "M0 14 5 6 10 14 M5 6 5 0"},
    ['Z'] = {9, "M0 14 9 14 0 0 9 0"},
    ['['] = {3, "M3 14.5 0 14.5 0 -3 3 -3"},
    ['\\'] = {5, "M0 14.5 5 -1"},
    [']'] = {3, "M0 14.5 3 14.5 3 -3 0 -3"},
    ['^'] = {7, "M0 8 3.5 14 7 8"},
    ['_'] = {7, "M-.5 -2.5 7.5 -2.5"},
    ['`'] = {2, "M0 14.5 2 12"},
    ['a'] = {7, "O3.7 7.2 3.3 2.8 160 0 7 0 M7 5.7 A3.3 2.8 3.3 2.8 90 330 7 3"},
    ['b'] = {8, "M0 14.5 0 0 O4 5 4 5 0 360"},
    ['c'] = {7.3, "O4.2 5 4.2 5 42 318"},
    ['d'] = {8, "M8 14.5 8 0 O4 5 4 5 0 360"},
    ['e'] = {8, "M0 5.2 8 5.2 A4 5 4 5 0 325"},
    ['f'] = {5, "M1.8 0 A4.3 12 2.5 2.5 180 75 M0 10 4.8 10"},
    ['g'] = {8, "O4 5.2 4 4.8 0 360 M8 10 A4.2 -.5 3.8 3.5 0 -150"},
    ['h'] = {7.4, "M0 14.5 0 0 O3.7 6.3 3.7 3.7 180 0 7.4 0"},
    ['i'] = {1, "M.5 0 .5 10 M.5 13.7 .5 14.2"},
    ['j'] = {2, "M1.5 10 A-.5 -2 2 2 0 -90 M1.5 13.7 1.5 14.2"},
    ['k'] = {7, "M0 0 0 14.5 M6.5 10 0 3.7 M2.5 6 7 0"},
    ['l'] = {2, "M.3 14.5 A2 1.7 1.7 1.7 180 275"},
    ['m'] = {12, "M0 10 0 0 O3 6.8 3 3.2 180 0 6 0 O9 6.8 3 3.2 180 0 12 0"},
    ['n'] = {7.4, "M0 10 0 0 O3.7 6.3 3.7 3.7 180 0 7.4 0"},
    ['o'] = {8.4, "O4.2 5 4.2 5 0 360"},
    ['p'] = {8, "M0 10 0 -4 O4 5 4 5 0 360"},
    ['q'] = {8, "M8 10 8 -4 O4 5 4 5 0 360"},
    ['r'] = {4.3, "M0 10 0 0 O4 6 4 4 180 85"},
    ['s'] = {6.8, "O3.4 7.6 3.1 2.4 25 260 A3.4 2.6 3.4 2.6 80 -160"},
    ['t'] = {5, "M1.6 13 A4 2.4 2.4 2.4 180 290 M0 10 4.8 10"},
    ['u'] = {7.4, "M0 10 A3.7 3.7 3.7 3.7 180 360 M7.4 10 7.4 0"},
    ['v'] = {7.6, "M0 10 3.8 0 7.6 10"},
    ['w'] = {12, "M0 10 3 0 6 9.7 9 0 12 10"},
    ['x'] = {7.4, "M0 0 7.4 10 M0 10 7.4 0"},
    ['y'] = {7.6, "M0 10 3.9 0 M7.6 10 2.8 -3 2 -3.8 .8 -4"},
    ['z'] = {7, "M0 10 7 10 0 0 7 0"},
    ['{'] = {4, "M4 14.5 2.2 13.5 2.2 7 0 5.7 2.2 4.4 2.2 -2 4 -3"},
    ['|'] = {1, "M.5 14.5 .5 -4"},
    ['}'] = {4, "M0 14.5 1.8 13.5 1.8 7 4 5.7 1.8 4.4 1.8 -2 0 -3"},
    ['~'] = {8, "O2 5.5 2 1.5 170 20 A6 6.5 2 1.5 200 350"},
};

typedef struct {
    double x, y;
    bool drawn_to;
} Point;

typedef struct {
    Point points[128];
    size_t count;
} Outline;

static size_t glyph_for(char letter)
{
    return letter >= ' ' && letter <= '~' ? (size_t)letter : '?';
}

static Outline trace(const char *path)
{
    Outline outline = {0};
    for (char *rest = (char *)path; *rest; rest += *rest == ' ') {
        char command = *rest >= 'A' ? *rest++ : 'L';
        double numbers[6] = {0};
        bool is_arc = command == 'A' || command == 'O';
        for (int i = 0; i < (is_arc ? 6 : 2); i++)
            numbers[i] = strtod(rest, &rest);
        int steps = (int)ceil(fabs(numbers[5] - numbers[4]) / 20);
        for (int step = 0; step <= steps && outline.count < COUNT_OF(outline.points); step++) {
            double angle = (numbers[4] + (steps ? (numbers[5] - numbers[4]) * step / steps : 0)) * M_PI / 180;
            outline.points[outline.count++] =
                (Point){numbers[0] + numbers[2] * cos(angle), numbers[1] + numbers[3] * sin(angle),
                        step > 0 || command == 'A' || command == 'L'};
        }
    }
    return outline;
}

static double distance_to(const Outline *outline, double x, double y)
{
    double nearest = INFINITY;
    for (const Point *to = outline->points + 1; to < outline->points + outline->count; to++) {
        if (!to->drawn_to)
            continue;
        const Point *from = to - 1;
        double dx = to->x - from->x, dy = to->y - from->y;
        double along = ((x - from->x) * dx + (y - from->y) * dy) / (dx * dx + dy * dy + 1e-9);
        along = along < 0 ? 0 : along > 1 ? 1 : along;
        double off_x = from->x + along * dx - x, off_y = from->y + along * dy - y;
        if (off_x * off_x + off_y * off_y < nearest)
            nearest = off_x * off_x + off_y * off_y;
    }
    return sqrt(nearest);
}

double font_width(const char *text, double height)
{
    double width = *text ? -LETTER_GAP : 0;
    for (; *text; text++)
        width += glyphs[glyph_for(*text)].width + LETTER_GAP;
    return width * height / CAPITAL;
}

void font_draw(Canvas *canvas, double x, double y, const char *text, Style style)
{
    double scale = style.height / CAPITAL, half_stroke = fmax(0.55, scale * (style.bold ? 1.1 : 0.75));
    double pen = -style.anchor * font_width(text, style.height);
    int baseline = (int)lround(style.height / 2);
    for (; *text; text++) {
        size_t glyph = glyph_for(*text);
        Outline outline = trace(glyphs[glyph].path);
        for (int along = (int)pen - 3; along < pen + glyphs[glyph].width * scale + 3; along++) {
            for (int up = (int)(-5 * scale) - 2; up < 16 * scale + 2; up++) {
                double ink =
                    half_stroke + 0.5 - scale * distance_to(&outline, (along - pen) / scale, up / scale);
                if (ink > 0 && style.upward)
                    canvas_blend(canvas, (int)x + baseline - up, (int)y - along, style.colour, ink);
                else if (ink > 0)
                    canvas_blend(canvas, (int)x + along, (int)y + baseline - up, style.colour, ink);
            }
        }
        pen += (glyphs[glyph].width + LETTER_GAP) * scale;
    }
}
