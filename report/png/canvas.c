#include "report/png/canvas.h"

#include "base/alloc.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

Canvas canvas_new(int width, int height, Colour background)
{
    Canvas canvas = {width, height, xcalloc((size_t)width * height, 3)};
    canvas_fill(&canvas, (Box){0, 0, width, height}, background);
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    free(canvas->pixels);
}

void canvas_blend(Canvas *canvas, int x, int y, Colour colour, double opacity)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = canvas->pixels + 3 * ((size_t)y * canvas->width + x);
    for (int channel = 0; channel < 3; channel++) {
        int wanted = (int)(colour >> (16 - 8 * channel) & 0xff);
        pixel[channel] =
            (uint8_t)(opacity >= 1 ? wanted : lround(pixel[channel] + opacity * (wanted - pixel[channel])));
    }
}

void canvas_fill(Canvas *canvas, Box box, Colour colour)
{
    const uint8_t pixel[3] = {colour >> 16, colour >> 8 & 0xff, colour & 0xff};
    int left = MAX(box.x, 0), right = MIN(box.x + box.width, canvas->width);
    int bottom = MIN(box.y + box.height, canvas->height);
    for (int y = MAX(box.y, 0); y < bottom; y++) {
        uint8_t *row = canvas->pixels + 3 * (size_t)y * canvas->width;
        for (int x = left; x < right; x++)
            memcpy(row + 3 * x, pixel, 3);
    }
}

void canvas_outline(Canvas *canvas, Box box, int thickness, Colour colour)
{
    int left = box.x - thickness, width = box.width + 2 * thickness;
    canvas_fill(canvas, (Box){left, box.y - thickness, width, thickness}, colour);
    canvas_fill(canvas, (Box){left, box.y + box.height, width, thickness}, colour);
    canvas_fill(canvas, (Box){left, box.y, thickness, box.height}, colour);
    canvas_fill(canvas, (Box){box.x + box.width, box.y, thickness, box.height}, colour);
}

bool canvas_write_png(FILE *out, const void *content)
{
    const Canvas *canvas = content;
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)canvas->width,
        .height = (png_uint_32)canvas->height,
        .format = PNG_FORMAT_RGB,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    return png_image_write_to_stdio(&image, out, 0, canvas->pixels, 0, NULL);
}
