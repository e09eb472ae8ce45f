/* utf8.c: a validating UTF-8 decoder, and tables of control, combining and wide characters. */
#include "base/utf8.h"

#include <stddef.h>
#include <string.h>

#include "base/error.h"

struct code_range {
    uint32_t first, last;
};

static const struct code_range CONTROLS[] = {
    {0x00, 0x1f},     {0x7f, 0x9f},     {0x61c, 0x61c},   {0x200b, 0x200b}, {0x200e, 0x200f},
    {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xfff9, 0xfffb}, {0xfffe, 0xffff}};

/* Only the larger Unicode blocks are listed: a character that is missed misaligns a table by one
 * column. */
static const struct code_range COMBINING[] = {
    {0x300, 0x36f},   {0x483, 0x489},   {0x591, 0x5bd},   {0x610, 0x61a},
    {0x64b, 0x65f},   {0xe34, 0xe3a},   {0xe47, 0xe4e},   {0x1160, 0x11ff},
    {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x200c, 0x200d}, {0x20d0, 0x20ff},
    {0x3099, 0x309a}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f}, {0xe0000, 0xe01ef}};

static const struct code_range WIDE[] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},
                                         {0xf900, 0xfaff},   {0xfe30, 0xfe6f},   {0xff00, 0xff60},
                                         {0xffe0, 0xffe6},   {0x1f300, 0x1f64f}, {0x1f680, 0x1f6ff},
                                         {0x1f900, 0x1faff}, {0x20000, 0x3fffd}};

static bool within(uint32_t code, const struct code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count && ranges[i].first <= code; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

struct iotide_character iotide_utf8_next(const char *text)
{
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    struct iotide_character lone = {bytes[0], 1, bytes[0] < 0x80};
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return lone;
    unsigned size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fu >> size);
    for (unsigned i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return lone;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < LEAST[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return lone;
    return (struct iotide_character){code, size, true};
}

bool iotide_character_needs_bytes(const char *text, struct iotide_character character)
{
    return !character.valid ||
           (character.code == 0xfffd && strspn(text + character.size, "0123456789abcdef") >= 2);
}

bool iotide_character_is_control(uint32_t code)
{
    return within(code, CONTROLS, IOTIDE_COUNT_OF(CONTROLS));
}

unsigned iotide_character_width(uint32_t code)
{
    if (within(code, COMBINING, IOTIDE_COUNT_OF(COMBINING)))
        return 0;
    return within(code, WIDE, IOTIDE_COUNT_OF(WIDE)) ? 2 : 1;
}
