/* A built-in stroke font for ASCII, as compute nodes have no fonts. Other characters show as '?'. */
#pragma once

#include "report/png/canvas.h"

typedef struct {
    double height; /* of a capital, in pixels */
    Colour colour;
    double anchor; /* 0 starts the text at the point, 0.5 centres it, 1 ends it there */
    bool bold, upward;
} Style;

double font_width(const char *text, double height);

/* The point lies halfway up a capital. */
void font_draw(Canvas *canvas, double x, double y, const char *text, Style style);
