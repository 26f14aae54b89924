/* Reads and writes whole JSON documents through jansson. A document is an object whose "format"
 * names its kind and version, as in "falcon-stats/1". */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "base/error.h"

/* Whether a line can be the first of some JSON. Any other may be a title or a shell's prompt. */
bool json_document_is_start(struct span line);

/* Takes the lines above the JSON off `text`, and returns how many they were. */
int json_document_skip_preamble(struct span *text);

/* These parse one object, or also a list. No key may repeat. On failure they return NULL, and set
 * `*line` to the line at fault. */
json_t *json_document_parse(struct span text, int *line, struct error *error);
json_t *json_document_parse_any(struct span text, int *line, struct error *error);

/* If the document states a format, that must be `format`. */
bool json_document_check_format(const json_t *document, const char *format, struct error *error);

/* Reads a small document. If it states a format, that must be `format`. */
json_t *json_document_read(const char *path, const char *format, struct error *error);
json_t *json_document_read_up_to(const char *path, const char *format, size_t size,
                                 struct error *error);

/* Appends the document as one line. */
void json_document_write(struct buf *out, const json_t *document);

/* Prints the document on stdout: as a line of JSON, or as a table of its keys and values. */
void json_document_print(json_t *document, bool as_json);
