/* utf8.h: the characters of untrusted text. Nothing here depends on the locale. */
#ifndef IOTIDE_BASE_UTF8_H
#define IOTIDE_BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

struct iotide_character {
    uint32_t code; /* the byte itself if not `valid` */
    unsigned size;
    bool valid;
};

/* The character that `text` begins with. */
struct iotide_character iotide_utf8_next(const char *text);
/* For output that must be valid UTF-8: true if the character at `text` has to be escaped as U+FFFD
 * and two hex digits a byte. That holds for an invalid byte, and for a U+FFFD that would be
 * mistaken for such an escape. */
bool iotide_character_needs_bytes(const char *text, struct iotide_character character);
/* True for a character that controls a terminal, breaks a line, reorders text or is invisible. */
bool iotide_character_is_control(uint32_t code);
/* Columns on a terminal: 0, 1 or 2. */
unsigned iotide_character_width(uint32_t code);

#endif
