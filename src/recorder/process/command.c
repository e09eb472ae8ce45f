/* command.c: finds the command, and starts it with a minimal environment. */
#include "recorder/process/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/path.h"
#include "base/sys.h"

static int spawn_and_wait(const char *command, const posix_spawn_file_actions_t *actions,
                          char *const *arguments, char *const *environment)
{
    IOTIDE_BINDING(posix_spawnp);
    pid_t child;
    if (((__typeof__(&posix_spawnp))iotide_real(&binding_posix_spawnp))(
            &child, command, actions, NULL, arguments, environment))
        return -1;
    int status = 0; /* stays 0 if the program reaps the child first */
    while (iotide_sys(SYS_wait4, child, &status, 0, NULL) == -EINTR)
        continue;
    return status;
}

static int run(const struct iotide_recording *recording, const posix_spawn_file_actions_t *actions,
               char *const *arguments)
{
    /* A small environment: the command must not be preloaded, and needs no more. */
    static const char KEPT[][16] = {"PATH", "TZ", "LD_LIBRARY_PATH"};
    char *environment[IOTIDE_COUNT_OF(KEPT) + 2] = {"IOTIDE_DISABLE=1"};
    for (size_t i = 0, count = 1; i < IOTIDE_COUNT_OF(KEPT); i++) {
        const char *value = iotide_variable(environ, KEPT[i]);
        if (value)
            environment[count++] = (char *)value - strlen(KEPT[i]) - 1;
    }
    /* A relative path is appended to the library's own, so its first "../" removes the file name. A
     * build directory always has lib/ and bin/. */
    const struct {
        const char *path;
        bool is_from_library;
    } places[] = {{iotide_setting_text(&recording->settings, IOTIDE_SETTING_COMMAND), false},
                  {"../" IOTIDE_FROM_LIBRARIES_TO_COMMANDS "/iotide", true},
                  {"../../bin/iotide", true},
                  {IOTIDE_INSTALLED_COMMAND, false},
                  {"iotide", false}};
    int status = -1;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(places) && status == -1; i++) {
        char beside[IOTIDE_SPOOL_PATH_SIZE + 64];
        const char *command = places[i].path;
        if (places[i].is_from_library) {
            iotide_join(beside, sizeof beside, recording->library);
            if (*beside)
                iotide_path_append(beside, strlen(beside), sizeof beside, command);
            command = beside;
        }
        if (*command)
            status = spawn_and_wait(command, actions, arguments, environment);
    }
    return status;
}

int iotide_command_spawn(const struct iotide_recording *recording, char *const *arguments,
                         const char *messages)
{
    if (!messages)
        return run(recording, NULL, arguments);
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return -1;
    int status = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, messages,
                                                  O_WRONLY | O_CREAT | O_TRUNC, 0600)
                     ? -1
                     : run(recording, &actions, arguments);
    posix_spawn_file_actions_destroy(&actions);
    return status;
}

static void park_forever(int number)
{
    (void)number;
    for (;;)
        iotide_sys(SYS_ppoll, NULL, 0, NULL, NULL);
}

/* An exiting process waits here for its log. Its other threads run on meanwhile, and may crash on
 * what the destructors have freed. Such a thread is parked, so that the exit status does not
 * change. The signals are blocked in this thread, so that a fault of its own still kills the
 * process. */
static void contain_other_threads(void)
{
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
    struct sigaction action = {.sa_handler = park_forever};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(FAULTS); i++) {
        uint64_t only = UINT64_C(1) << (FAULTS[i] - 1);
        iotide_sys(SYS_rt_sigprocmask, SIG_BLOCK, &only, NULL, sizeof only);
        sigaction(FAULTS[i], &action, NULL);
    }
}

void iotide_command_prepare_at_exit(void)
{
    /* The program's SIGCHLD handler must not run for a child that it never started. */
    uint64_t child_signal = UINT64_C(1) << (SIGCHLD - 1), mask = 0;
    iotide_sys(SYS_rt_sigprocmask, SIG_BLOCK, &child_signal, &mask, sizeof mask);
    if (!iotide_is_single_threaded())
        contain_other_threads();
}
