/* safe_text.c: escapes, measures and truncates untrusted text. */
#include "base/safe_text.h"

#include <string.h>

#include "base/utf8.h"

static const char ELLIPSIS[] = "...";
enum { ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1 };

static bool needs_escape(struct iotide_character character)
{
    return !character.valid || iotide_character_is_control(character.code);
}

static bool would_read_as_escape(const char *after_backslash)
{
    return *after_backslash &&
           (strchr("\\nrtxu", *after_backslash) || needs_escape(iotide_utf8_next(after_backslash)));
}

static struct iotide_glyph escaped(struct iotide_character character)
{
    static const char NAMED[] = "\n\r\t\\", NAMES[] = "nrt\\";
    struct iotide_glyph glyph = {"\\", 0};
    const char *named = character.code < 0x80 ? strchr(NAMED, (int)character.code) : NULL;
    if (named)
        glyph.text[1] = NAMES[named - NAMED];
    else
        snprintf(glyph.text, sizeof glyph.text, character.size == 1 ? "\\x%02x" : "\\u%04x",
                 character.code & 0xffff);
    glyph.width = (unsigned)strlen(glyph.text);
    return glyph;
}

struct iotide_glyph iotide_safe_next(const char **text)
{
    const char *start = *text;
    struct iotide_character character = iotide_utf8_next(start);
    *text += character.size;
    if (needs_escape(character) || (character.code == '\\' && would_read_as_escape(*text)))
        return escaped(character);
    struct iotide_glyph glyph = {"", iotide_character_width(character.code)};
    memcpy(glyph.text, start, character.size);
    return glyph;
}

size_t iotide_safe_prefix(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] < 0x7f && text[length] != '\\')
        length++;
    return length;
}

size_t iotide_safe_width(const char *text)
{
    size_t width = iotide_safe_prefix(text);
    for (text += width; *text;)
        width += iotide_safe_next(&text).width;
    return width;
}

size_t iotide_safe_print(FILE *out, const char *text)
{
    size_t width = iotide_safe_prefix(text);
    fwrite(text, 1, width, out);
    for (text += width; *text;) {
        struct iotide_glyph glyph = iotide_safe_next(&text);
        fputs(glyph.text, out);
        width += glyph.width;
    }
    return width;
}

size_t iotide_safe_print_elided(FILE *out, const char *text, size_t width)
{
    size_t left = iotide_safe_width(text), used = 0;
    if (left <= width)
        return iotide_safe_print(out, text);
    size_t room = width > ELLIPSIS_WIDTH ? width - ELLIPSIS_WIDTH : 0;
    bool in_head = true;
    while (*text && (in_head || left > room - used)) {
        struct iotide_glyph glyph = iotide_safe_next(&text);
        left -= glyph.width;
        in_head = in_head && used + glyph.width <= room / 4;
        if (in_head) {
            fputs(glyph.text, out);
            used += glyph.width;
        }
    }
    fputs(ELLIPSIS, out);
    return used + ELLIPSIS_WIDTH + iotide_safe_print(out, text);
}

size_t iotide_safe_print_cut(FILE *out, const char *text, size_t width)
{
    size_t used = 0;
    if (iotide_safe_width(text) <= width)
        return iotide_safe_print(out, text);
    while (*text) {
        struct iotide_glyph glyph = iotide_safe_next(&text);
        if (used + glyph.width + ELLIPSIS_WIDTH > width)
            break;
        fputs(glyph.text, out);
        used += glyph.width;
    }
    fputs(ELLIPSIS, out);
    return used + ELLIPSIS_WIDTH;
}

char *iotide_safe_copy(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        struct iotide_glyph glyph = iotide_safe_next(&text);
        size_t length = strlen(glyph.text);
        if (used + length >= size)
            break;
        memcpy(out + used, glyph.text, length);
        used += length;
    }
    out[used] = '\0';
    return out;
}
