/* Escapes arbitrary bytes for a shell, a terminal, JSON or XML, and checks UTF-8. A function that
 * takes `out` appends to it. */
#pragma once

#include "base/buf.h"

/* These write one word for sh. The first quotes it only if it must. */
void escape_shell(struct buf *out, struct span word);
void escape_shell_quoted(struct buf *out, struct span word);

/* Text for a one-line message: control characters become \xNN, and it is cut after `limit` bytes.
 */
void escape_message(struct buf *out, struct span text, size_t limit);

/* The inside of a JSON string. `text` may be any piece of valid UTF-8, even part of a character. */
void escape_json(struct buf *out, struct span text);

/* Text, or an attribute's value, in XML. It is made fit to show first, as below. */
void escape_xml(struct buf *out, const char *text);

/* Checks a text for UTF-8 piece by piece. Start from {0}. */
struct escape_utf8 {
    uint8_t missing;   /* bytes that the current character still needs */
    uint8_t low, high; /* the range of the next one */
    bool broken;
};

void escape_utf8_feed(struct escape_utf8 *check, struct span piece);
bool escape_utf8_valid(const struct escape_utf8 *check);
bool escape_is_utf8(struct span text);

/* These make a text safe to show on one line of a terminal: '?' replaces each control character and
 * each byte that is not UTF-8. The second returns a copy. */
void escape_in_place(char *text, size_t size);
char *escape_to_show(struct span text);

/* Returns a copy to store as a name: '?' replaces ASCII's controls, and every high byte of a text
 * that is not UTF-8. Unlike escape_to_show(), it keeps C1 controls, which stored names may have. */
char *escape_to_name(struct span text);
