/* terminal.h: redraws a whole terminal in place, as top does. */
#ifndef IOTIDE_CLI_LIVE_TERMINAL_H
#define IOTIDE_CLI_LIVE_TERMINAL_H

#include <stdbool.h>
#include <termios.h>

struct iotide_terminal {
    int key_fd; /* -1 if keys cannot be read */
    struct termios saved;
};

void iotide_terminal_enter(struct iotide_terminal *terminal);
/* Replaces what is shown by as many of the text's lines as fit. */
void iotide_terminal_draw(const char *text);
/* Reads the keys that were pressed. */
bool iotide_terminal_wants_quit(const struct iotide_terminal *terminal);
void iotide_terminal_leave(const struct iotide_terminal *terminal);

#endif
