/* Reads SNDlib's XML through expat: one network, or several files that were joined. */
#pragma once

#include "ocs/read/builder.h"

/* Whether a line starts an XML document, or SNDlib's root element. */
bool sndlib_xml_is_start(struct span line);

/* Reads from the current line of the builder's source to the end. */
bool sndlib_xml_read(struct builder *builder);
