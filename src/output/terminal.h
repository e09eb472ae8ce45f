/* terminal.h: redraws a whole terminal in place, as top does. */
#ifndef IOTIDE_OUTPUT_TERMINAL_H
#define IOTIDE_OUTPUT_TERMINAL_H

#include <stdbool.h>
#include <termios.h>

struct iotide_terminal {
    int key_fd; /* -1 if keys cannot be read */
    struct termios saved;
};

void iotide_terminal_enter(struct iotide_terminal *terminal);
/* Replaces what is shown by as many of the text's lines as fit. */
void iotide_terminal_draw(const char *text);
/* Consumes pending keys. True if q was among them, or if the terminal can no longer be read. */
bool iotide_terminal_wants_quit(const struct iotide_terminal *terminal);
void iotide_terminal_leave(const struct iotide_terminal *terminal);

#endif
