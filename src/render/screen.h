/* screen.h: where text for people goes, and what that place can show. */
#ifndef IOTIDE_RENDER_SCREEN_H
#define IOTIDE_RENDER_SCREEN_H

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

enum iotide_color_choice { IOTIDE_COLOR_AUTO, IOTIDE_COLOR_ALWAYS, IOTIDE_COLOR_NEVER };

/* Colour only repeats what the words say, so nothing is lost without it. */
enum iotide_tone {
    IOTIDE_TONE_PLAIN,
    IOTIDE_TONE_STRONG,
    IOTIDE_TONE_FAINT,
    IOTIDE_TONE_GOOD,
    IOTIDE_TONE_WARNING,
    IOTIDE_TONE_BAD,
    IOTIDE_TONE_READ,
    IOTIDE_TONE_WRITE,
};

struct iotide_screen {
    FILE *out;
    size_t width; /* the terminal's, else 80 */
    bool is_terminal, color;
    bool unicode; /* block characters may be drawn */
};

/* AUTO colours a terminal, unless NO_COLOR is set or TERM is dumb. */
struct iotide_screen iotide_screen_for(FILE *out, enum iotide_color_choice color);

/* Holds until the next tone; end with IOTIDE_TONE_PLAIN. */
void iotide_screen_tone(const struct iotide_screen *screen, enum iotide_tone tone);
/* Prints the text safely in a tone. Returns the columns written. */
size_t iotide_screen_print(const struct iotide_screen *screen, enum iotide_tone tone,
                           const char *text);
/* Prints the text safely from column `indent`, where the cursor must be, breaking lines at spaces
 * and indenting them alike. Ends the last line. */
void iotide_screen_wrap(const struct iotide_screen *screen, size_t indent, const char *text);
/* One fact: two spaces, the label padded to 21 columns, and the value, wrapped. */
IOTIDE_PRINTF(3, 4)
void iotide_screen_fact(const struct iotide_screen *screen, const char *label, const char *format,
                        ...);

#endif
