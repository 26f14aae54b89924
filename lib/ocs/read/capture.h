/* Reads a packet capture as traffic: each unicast IP packet counts with its length on the wire. */
#pragma once

#include "ocs/read/builder.h"

/* Takes over `input`. */
bool capture_read_traffic(struct builder *builder, struct input *input);
