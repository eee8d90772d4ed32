/* A picture in memory. What falls outside the picture is dropped. */
#pragma once

#include "report/view/palette.h"

typedef struct {
    int width, height;
    uint8_t *pixels;
} Canvas;

typedef struct {
    int x, y, width, height;
} Box;

Canvas canvas_new(int width, int height, Colour background);
void canvas_free(Canvas *canvas);

void canvas_blend(Canvas *canvas, int x, int y, Colour colour, double opacity);
void canvas_fill(Canvas *canvas, Box box, Colour colour);
/* A frame just outside the box. */
void canvas_outline(Canvas *canvas, Box box, int thickness, Colour colour);

/* A FileWriter for a Canvas. */
bool canvas_write_png(FILE *out, const void *canvas);
