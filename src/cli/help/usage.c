/* usage.c: prints a command's --help, and the help for a Caliper recipe. */
#include "cli/help/help.h"

#include <stdio.h>
#include <string.h>

#include "output/screen.h"
#include "spool/cali_config/options.h"

enum { HELP_COLUMN = 26, LINE_WIDTH = 80 };

const struct iotide_option iotide_help_option = {"help", "h", NULL, "show this help"};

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
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    iotide_screen_wrap(&(struct iotide_screen){.out = stdout, .width = LINE_WIDTH}, HELP_COLUMN,
                       option->help);
}

void iotide_print_help(const struct iotide_command *command)
{
    printf("Usage: %s%s [OPTION...]%s%s\n\n%s\n", command->is_program ? "" : "iotide ",
           command->name, *command->operands ? " " : "", command->operands, command->purpose);
    if (command->details)
        printf("\n%s", command->details);
    printf("\nOptions:\n");
    for (const struct iotide_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&iotide_help_option);
    if (command->examples)
        printf("\nExamples:\n%s", command->examples);
}

bool iotide_print_recipe_help(const char *name)
{
    enum iotide_recipe_kind kind = iotide_recipe_named(name);
    if (kind == IOTIDE_RECIPE_KIND_COUNT)
        return false;
    struct iotide_buffer text = {0};
    iotide_recipe_describe(kind, &text);
    name = iotide_recipe_name(kind);
    printf(
        "%.*s\nA switch that stands alone is on, and NAME=false turns it off. An option outside\n"
        "parentheses goes to every recipe. Double quotes protect commas and blanks.\n"
        "The recipes are spot, hatchet-region-profile and runtime-report.\n\n"
        "Examples:\n"
        "  CALI_CONFIG=%s,outdir=d ./program\n"
        "  IOTIDE_PROFILE='%s(output=out)' iotide run -- ./program\n"
        "  iotide convert run.iotide --to %s -o out\n",
        (int)text.size, text.size ? (const char *)text.bytes : "", name, name, name);
    iotide_buffer_free(&text);
    return true;
}
