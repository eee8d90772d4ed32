#include "report/canvas.h"

#include "base/alloc.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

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
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            canvas_blend(canvas, x, y, colour, 1);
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
