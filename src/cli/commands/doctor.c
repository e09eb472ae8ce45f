#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/path.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/settings.h"
#include "cli/view.h"
#include "collect/journal/executable.h"
#include "collect/journal/spool.h"
#include "collect/supervisor/supervisor.h"
#include "output/grid.h"
#include "spool/policy.h"
#include "spool/private_directory.h"
#include "spool/room.h"
#include "spool/warning.h"

struct visit {
    const struct iotide_screen *screen;
    const struct iotide_settings *settings;
    int problems;
};

static void heading(const struct visit *visit, const char *title, bool is_first)
{
    fputs(is_first ? "" : "\n", stdout);
    iotide_screen_print(visit->screen, IOTIDE_STYLE_STRONG, title);
    putchar('\n');
}

static void check(struct visit *visit, const char *label, const char *subject, const char *fault)
{
    visit->problems += fault != NULL;
    iotide_screen_fact(visit->screen, label, "%s%s%s%s", fault ? "PROBLEM: " : "", subject,
                       fault && *subject ? ": " : "", fault ? fault : "");
}

/* By making a tree and asking it for room, as a job would. */
static void check_spool(struct visit *visit)
{
    char why[640], folder[IOTIDE_PATH_SIZE];
    struct iotide_recording *tree =
        iotide_recording_create(visit->settings, false, "doctor", NULL, environ, why, sizeof why);
    if (!tree) {
        check(visit, "spool", "", why);
        return;
    }
    int shortage = -iotide_recording_charge(tree, 64 * 1024);
    iotide_private_directory_path(folder, sizeof folder,
                                  iotide_setting_text(visit->settings, IOTIDE_SETTING_SPOOL));
    check(visit, "spool", folder, shortage ? iotide_shortage_str(shortage) : NULL);
    check(visit, "clock",
          tree->from_counter ? "the cycle counter" : "clock_gettime, which costs more", NULL);
    iotide_recording_remove(tree);
    iotide_recording_close(tree);
}

static void check_setup(struct visit *visit)
{
    const struct iotide_settings *settings = visit->settings;
    char path[IOTIDE_PATH_SIZE];
    struct iotide_error error;
    struct iotide_proc_io io;
    heading(visit, "Set-up", true);
    bool found = iotide_find_library(path, sizeof path, &error) == 0;
    check(visit, "recorder", found ? path : "", found ? NULL : error.message);
    const char *preload = getenv("LD_PRELOAD");
    check(visit, "preloaded here",
          preload && strstr(preload, "libiotide") ? "yes" : "no, so only `iotide run` records",
          NULL);
    const char *tree = getenv(IOTIDE_RECORDING_VARIABLE);
    if (tree && strcmp(tree, IOTIDE_RECORDING_OFF) == 0)
        check(visit, "environment", IOTIDE_RECORDING_VARIABLE "=" IOTIDE_RECORDING_OFF,
              "a parent process could not record; unset it for preloading to work again");
    const char *folder = iotide_setting_text(settings, IOTIDE_SETTING_LOG_DIR);
    check(visit, "log folder", folder, iotide_log_directory_fault(folder));
    check_spool(visit);
    if (iotide_setting_number(settings, IOTIDE_SETTING_TRACE)) {
        iotide_private_directory_path(path, sizeof path,
                                      iotide_setting_text(settings, IOTIDE_SETTING_TRACE_DIR));
        check(visit, "trace folder", path, iotide_private_directory_prepare(path));
    }
    check(visit, "kernel's counts",
          iotide_own_io(&io) ? "available"
                             : "missing, so unattributed and cached bytes are not known",
          NULL);
    for (int i = 0; i < 2; i++) {
        const char *file = settings->pool + settings->files[i];
        if (*file)
            iotide_screen_fact(visit->screen, i ? "user's file" : "site's file", "%s%s", file,
                               access(file, F_OK) < 0 ? " (none)" : "");
    }
    if (settings->fault_count)
        check(visit, "configuration", "", settings->first_fault);
}

static int print_settings(const struct visit *visit)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"setting", IOTIDE_ALIGN_LEFT}, {"from", IOTIDE_ALIGN_LEFT}, {"value", IOTIDE_ALIGN_LEFT}};
    static const char *const SOURCES[] = {"default", "site's file", "user's file", "environment",
                                          "flag"};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    heading(visit, "Settings", false);
    for (enum iotide_setting setting = 0; setting < IOTIDE_SETTING_COUNT; setting++) {
        const struct iotide_setting_value *value = &visit->settings->values[setting];
        enum iotide_text_style tone =
            value->source == IOTIDE_FROM_DEFAULT ? IOTIDE_STYLE_FAINT : IOTIDE_STYLE_PLAIN;
        char shown[1024];
        iotide_setting_shown(visit->settings, setting, shown, sizeof shown);
        iotide_grid_format(&grid, tone, "IOTIDE_%s", iotide_setting_name(setting));
        iotide_grid_format(&grid, tone, "%s%s%s", SOURCES[value->source],
                           value->line ? ", line " : "",
                           value->line ? iotide_decimal(value->line) : "");
        iotide_grid_styled(&grid, tone, shown);
    }
    return iotide_grid_print(&grid, visit->screen);
}

static void list_recordings(const struct visit *visit)
{
    struct iotide_names trees = {0};
    struct iotide_error ignored; /* the check of the spool has told of it */
    if (iotide_spool_recordings(visit->settings, false, &trees, &ignored) == 0 && trees.count)
        heading(visit, "Recordings in the spool", false);
    for (size_t i = 0; i < trees.count; i++) {
        bool alive = iotide_recording_is_alive(trees.items[i]);
        /* Not wrapped, for the path is there to be copied. */
        printf("  %-21s", alive ? "running" : "stale");
        iotide_screen_print(visit->screen, IOTIDE_STYLE_PLAIN, trees.items[i]);
        puts(alive ? "" : " (`iotide recover` writes its log)");
    }
    iotide_names_free(&trees);
}

static void check_preloading(const struct visit *visit, const char *path, char **command)
{
    const struct iotide_settings *settings = visit->settings;
    const char *launcher = iotide_launcher_reason(settings, path, command, isatty(STDIN_FILENO));
    uint64_t least = iotide_setting_number(settings, IOTIDE_SETTING_MIN_BYTES);
    if (iotide_setting_number(settings, IOTIDE_SETTING_DISABLE))
        iotide_screen_fact(visit->screen, "when preloaded", "no log: IOTIDE_DISABLE is set");
    else if (launcher)
        iotide_screen_fact(visit->screen, "when preloaded",
                           "no log of its own: %s, so each program that it starts has one",
                           launcher);
    else
        iotide_screen_fact(
            visit->screen, "when preloaded",
            "a log, if it moves at least %s outside system folders (IOTIDE_MIN_BYTES)",
            iotide_size_text((int64_t)least).text);
}

static void check_program(struct visit *visit, char **command)
{
    char found[IOTIDE_PATH_SIZE], path[IOTIDE_PATH_SIZE];
    heading(visit, "Program", false);
    if (!iotide_find_program(command[0], found, sizeof found)) {
        check(visit, "program", command[0], "there is no such program");
        return;
    }
    iotide_path_normal(path, sizeof path, found);
    const char *obstacle = iotide_program_obstacle(path);
    char fault[256];
    iotide_join(fault, sizeof fault, "it ",
                obstacle ? obstacle
                         : "is left out by IOTIDE_EXCLUDE_PROGRAMS or IOTIDE_INCLUDE_PROGRAMS",
                ", so its I/O is not recorded");
    bool recorded = !obstacle && iotide_records_program(visit->settings, path);
    check(visit, "program", path, recorded ? NULL : fault);
    if (recorded)
        check_preloading(visit, path, command);
}

static int run(const struct iotide_arguments *arguments)
{
    struct iotide_view view;
    struct visit visit = {&view.screen, iotide_command_settings(arguments), 0};
    if (!visit.settings || !iotide_view_choose(arguments, stdout, &view))
        return IOTIDE_EXIT_USAGE;
    check_setup(&visit);
    if (print_settings(&visit) < 0)
        return iotide_report_memory();
    list_recordings(&visit);
    if (arguments->operand_count)
        check_program(&visit, arguments->operands);
    return visit.problems ? IOTIDE_EXIT_FAILED : IOTIDE_EXIT_DONE;
}

static const struct iotide_option OPTIONS[] = {IOTIDE_OPTION_COLOR, {0}};

const struct iotide_command iotide_command_doctor = {
    .name = "doctor",
    .operands = "[PROGRAM [ARGUMENT...]]",
    .purpose = "Check the set-up and show each setting",
    .details = "With PROGRAM, also tells whether it would leave a log, and if not, why. It is\n"
               "not run. The exit status is 1 if there is a problem.\n",
    .examples = "  iotide doctor\n"
                "  iotide doctor ./simulation\n",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .options_end_at_operand = true,
    .run = run,
};
