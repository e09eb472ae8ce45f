/* terminal.c: the alternate screen and unbuffered keys, by ANSI escapes and termios. */
#include "output/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define OTHER_SCREEN "\033[?1049h"
#define FIRST_SCREEN "\033[?1049l"
#define HOME "\033[H"
#define CLEAR_LINE "\033[K"
#define CLEAR_BELOW "\033[J"

void iotide_terminal_enter(struct iotide_terminal *terminal)
{
    bool has_keys =
        tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &terminal->saved) == 0;
    terminal->key_fd = has_keys ? STDIN_FILENO : -1;
    if (has_keys) {
        struct termios keys = terminal->saved;
        keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        keys.c_cc[VMIN] = keys.c_cc[VTIME] = 0;
        /* Ctrl-Z and Ctrl-\ would stop or kill the process without restoring the terminal. */
        keys.c_cc[VSUSP] = keys.c_cc[VQUIT] = _POSIX_VDISABLE;
        tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    }
    fputs(OTHER_SCREEN, stdout);
}

void iotide_terminal_draw(const char *text)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    fputs(HOME, stdout);
    for (int row = 1; *text && row != size.ws_row; row++) {
        size_t length = strcspn(text, "\n");
        printf(CLEAR_LINE "%.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
    fputs(CLEAR_BELOW, stdout);
}

bool iotide_terminal_wants_quit(const struct iotide_terminal *terminal)
{
    char keys[64];
    ssize_t count = terminal->key_fd < 0 ? 0 : read(terminal->key_fd, keys, sizeof keys);
    return count < 0 || memchr(keys, 'q', (size_t)count);
}

void iotide_terminal_leave(const struct iotide_terminal *terminal)
{
    fputs(FIRST_SCREEN, stdout);
    fflush(stdout);
    if (terminal->key_fd >= 0)
        tcsetattr(terminal->key_fd, TCSANOW, &terminal->saved);
}
