#include "plot/tiles.h"

void tiles_add(struct tiles *tiles, size_t colour, struct tiles_box box)
{
    buf_printf(&tiles->outlines[colour], "M%.5g %.5gh%.4gv%.4gH%.5gz", box.left, box.top, box.width,
               box.height, box.left);
}

void tiles_finish(struct tiles *tiles, const char *const *colours, const char *attributes,
                  struct buf *out)
{
    for (size_t colour = 0; colour < TILES_COLOURS_MAX; colour++) {
        struct buf *outline = &tiles->outlines[colour];
        if (outline->size)
            buf_printf(out, "<path fill=\"%s\"%s%s d=\"%s\"/>\n", colours[colour],
                       *attributes ? " " : "", attributes, buf_text(outline));
        buf_free(outline);
    }
}

void tiles_draw_one(struct buf *out, struct tiles_box box, const char *colour,
                    const char *attributes)
{
    struct tiles tiles = {0};
    tiles_add(&tiles, 0, box);
    tiles_finish(&tiles, &colour, attributes, out);
}
