/* older_glob.c: calls the glob() of glibc before 2.27 as GNU make 4.2 does, with gl_lstat unset. */
#include <dirent.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef __x86_64__
__asm__(".symver glob, glob@GLIBC_2.2.5");
#else
__asm__(".symver glob, glob@GLIBC_2.17");
#endif

int main(int argc, char **argv)
{
    glob_t found = {.gl_stat = (void *)stat};
    return argc == 2 && glob(argv[1], GLOB_ALTDIRFUNC, NULL, &found) == 0 ? 0 : 1;
}
