#include "cli/help.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 26, LINE_WIDTH = 80 };

static int print_spellings(const char *dashes, const char *spellings)
{
    int column = 0;
    for (;; spellings++) {
        int length = (int)strcspn(spellings, "|");
        column += printf("%s%s%.*s", column ? ", " : "", dashes, length, spellings);
        spellings += length;
        if (!*spellings)
            return column;
    }
}

static void print_option(const struct iotide_option *option)
{
    int column = printf("  ");
    if (option->short_name) {
        column += print_spellings("-", option->short_name);
        column += printf(", ");
    }
    column += print_spellings("--", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    bool needs_line = column + 2 > HELP_COLUMN;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (needs_line || column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
            needs_line = false;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

void iotide_print_help(const struct iotide_command *command)
{
    static const struct iotide_option HELP = {"help", "h", NULL, "show this help"};
    printf("Usage: %s%s [OPTION...]%s%s\n\n%s\n", command->is_program ? "" : "iotide ",
           command->name, *command->operands ? " " : "", command->operands, command->purpose);
    if (command->details)
        printf("\n%s", command->details);
    printf("\nOptions:\n");
    for (const struct iotide_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&HELP);
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
}
