/* Generates a fat tree for the option --sft, from its number of levels and its switches' numbers of
 * ports. The top level may have another number of downward ports than the levels below it. */
#pragma once

#include "fabric/fabric.h"

/* SFT(levels; width, top): each switch below the top has `width` ports down and as many up, and
 * each at the top has `top` down. Ports count from 1, those that go down first. */
struct fat_tree_shape {
    uint32_t levels;
    uint32_t width;
    uint32_t top;
};

/* Reads "L,K,TOP" into a struct fat_tree_shape, as the setter of an option. */
bool fat_tree_parse(void *target, const char *text, struct error *error);

struct fabric *fat_tree_create(struct fat_tree_shape shape);
