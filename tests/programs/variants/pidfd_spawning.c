/* pidfd_spawning.c: `pidfd_spawning PROGRAM...` runs a program twice with an empty environment, by
 * pidfd_spawn() and by pidfd_spawnp(). With -DPROBE it only says whether it can find the first.
 *
 * With -DSTAND_IN it is a library that stands in for those functions of glibc 2.39.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int spawner(int *child, const char *path, const void *actions, const void *attributes,
                    char *const *arguments, char *const *environment);
spawner pidfd_spawn, pidfd_spawnp;

#if defined(STAND_IN)

enum { PIDFD_OPEN = 434 };

/* Like glibc's own, it reaches no wrapper of posix_spawn(). */
int pidfd_spawnp(int *child, const char *path, const void *actions, const void *attributes,
                 char *const *arguments, char *const *environment)
{
    spawner *spawn = (spawner *)dlsym(dlopen("libc.so.6", RTLD_NOW), "posix_spawnp");
    int error = spawn(child, path, actions, attributes, arguments, environment);
    if (!error)
        *child = (int)syscall(PIDFD_OPEN, *child, 0);
    return error;
}

spawner pidfd_spawn __attribute__((alias("pidfd_spawnp")));

#elif defined(PROBE)

#pragma weak pidfd_spawn

int main(void)
{
    return printf("%d %d\n", pidfd_spawn != NULL, dlsym(RTLD_DEFAULT, "pidfd_spawn") != NULL) < 0;
}

#else

enum { BY_PIDFD = 3 };

int main(int count, char **arguments)
{
    spawner *const ways[] = {pidfd_spawn, pidfd_spawnp};
    for (int i = 0; i < 2 && count > 1; i++) {
        int pidfd;
        siginfo_t ending;
        if (ways[i](&pidfd, arguments[1], NULL, NULL, arguments + 1, (char *[]){NULL}) ||
            waitid((idtype_t)BY_PIDFD, (id_t)pidfd, &ending, WEXITED) || ending.si_status)
            return 1;
    }
    return 0;
}

#endif
