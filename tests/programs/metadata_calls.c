/* metadata_calls.c: makes libc's calls on links, attributes and locks, and its walks.
 *
 * In "each", every function is called once, on a file that is named after it.
 */
#include <dirent.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <setjmp.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <utime.h>

#include "scenario.h"

ssize_t __readlink_chk(const char *path, char *buffer, size_t size, size_t room);
ssize_t __readlinkat_chk(int at, const char *path, char *buffer, size_t size, size_t room);
char *__realpath_chk(const char *path, char *buffer, size_t room);

static char text[PATH_MAX];
static volatile long ignored;

static int opened(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT, 0600);
    MUST(fd >= 0);
    return fd;
}

/* Some of these fail on some file systems, and must count once all the same. */
#define CALL(name, ...) ignored = (long)name(__VA_ARGS__)
#define ON_PATH(name, ...) close(opened(#name)), CALL(name, #name, __VA_ARGS__)
#define AT(name, ...) close(opened(#name)), CALL(name, AT_FDCWD, #name, __VA_ARGS__)
#define ON_FD(name, ...) CALL(name, opened(#name), __VA_ARGS__)

static void each(void)
{
    struct statfs system;
    struct statvfs portable;
    int source = opened("source");
    ON_PATH(readlink, text, 9), AT(readlinkat, text, 9);
    ON_PATH(__readlink_chk, text, 9, 9), AT(__readlinkat_chk, text, 9, 9);
    ON_PATH(realpath, text), ON_PATH(__realpath_chk, text, sizeof text);
    free(canonicalize_file_name("canonicalize_file_name"));
    CALL(link, "source", "link"), CALL(linkat, AT_FDCWD, "source", AT_FDCWD, "linkat", 0);
    CALL(symlink, "source", "symlink"), CALL(symlinkat, "source", AT_FDCWD, "symlinkat");
    CALL(mkfifo, "mkfifo", 0600), CALL(mkfifoat, AT_FDCWD, "mkfifoat", 0600);
    CALL(mknod, "mknod", S_IFIFO, 0), CALL(mknodat, AT_FDCWD, "mknodat", S_IFIFO, 0);
    ON_PATH(chmod, 0600), ON_FD(fchmod, 0600), AT(fchmodat, 0600, AT_SYMLINK_NOFOLLOW);
#if __GLIBC_PREREQ(2, 32)
    ON_PATH(lchmod, 0600);
#endif
    ON_PATH(chown, -1, -1), ON_PATH(lchown, -1, -1), ON_FD(fchown, -1, -1), AT(fchownat, -1, -1, 0);
    ON_PATH(utime, NULL), ON_PATH(utimes, NULL), ON_PATH(lutimes, NULL), ON_FD(futimes, NULL);
    ON_FD(futimens, NULL), ON_FD(futimesat, NULL, NULL), AT(utimensat, NULL, 0);
    ON_PATH(getxattr, "user.a", text, 9), ON_PATH(lsetxattr, "user.a", "b", 1, 0);
    ON_FD(flistxattr, text, 9), ON_PATH(removexattr, "user.a");
    ON_PATH(statfs, &system), ON_FD(fstatfs, &system);
    ON_PATH(statvfs, &portable), ON_FD(fstatvfs, &portable);
    ON_FD(flock, LOCK_EX), ON_FD(lockf, F_LOCK, 0);
    ON_FD(ioctl, _IOW(0x94, 9, int), source);
    MUST(ioctl(source, FIONREAD, text) == 0);
}

enum { NAP_US = 20000 };

/* What every callback does: it takes time that is not I/O, and makes one call that is. */
static int called_back(void)
{
    usleep(NAP_US);
    return access("witness", F_OK) * 0;
}

static int visit(const char *path, const struct stat *status, int type)
{
    (void)status;
    printf("%s %d\n", path, type);
    return called_back();
}

static int visit_placed(const char *path, const struct stat *status, int type, struct FTW *place)
{
    printf("%d %d ", place->base, place->level);
    return visit(path, status, type);
}

static int keep(const struct dirent *entry)
{
    return called_back() + (entry->d_name[0] != '.');
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    called_back();
    return strcmp((*b)->d_name, (*a)->d_name);
}

static int by_entry(const FTSENT **a, const FTSENT **b)
{
    called_back();
    return strcmp((*b)->fts_name, (*a)->fts_name);
}

static void walk_nftw(void)
{
    int flags =
        (strchr(operands[1], 'c') ? FTW_CHDIR : 0) | (strchr(operands[1], 'd') ? FTW_DEPTH : 0);
    printf("%d\n", nftw(operands[0], visit_placed, 4, flags));
}

static void walk_ftw(void)
{
    printf("%d\n", ftw(operands[0], visit, 4));
}

static void walk_fts(void)
{
    FTS *tree = fts_open((char *[]){operands[0], NULL},
                         FTS_PHYSICAL | (strchr(operands[1], 'c') ? 0 : FTS_NOCHDIR), by_entry);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        printf("%s %d\n", entry->fts_path, entry->fts_info);
        if (strchr(operands[1], 'l') && entry->fts_info == FTS_D)
            puts(fts_children(tree, 0)->fts_name);
    }
    MUST(errno == 0 && fts_close(tree) == 0);
}

static void walk_scandir(void)
{
    struct dirent **entries;
    for (int i = 0, count = scandir(operands[0], &entries, keep, by_name); i < count; i++)
        puts(entries[i]->d_name);
}

#ifndef IOTIDE_TESTS_STATIC
static int glob_failed(const char *path, int error)
{
    printf("%s %d\n", path, error);
    return called_back();
}

static void walk_glob(void)
{
    glob_t found = {0};
    printf("%d\n", glob(operands[0], 0, glob_failed, &found));
    for (size_t i = 0; i < found.gl_pathc; i++)
        puts(found.gl_pathv[i]);
}
#endif

static jmp_buf way_out;

static int jump_out(const char *path, const struct stat *status, int type)
{
    (void)path, (void)status, (void)type;
    longjmp(way_out, 1);
}

static int start_and_abandon(const char *path, const struct stat *status, int type)
{
    if (!setjmp(way_out))
        ftw("other", jump_out, 4);
    return visit(path, status, type);
}

static void abandoned(void)
{
    MUST(ftw(operands[0], start_and_abandon, 4) == 0);
}

static void link_into_its_path(void)
{
    char *volatile same = text, *volatile nowhere = (char *)1;
    strcpy(text, "link");
    MUST(readlink(text, same, sizeof text) > 0);
    strcpy(text, "folder/link");
    MUST(readlink(text, text + strlen("folder/"), 100) > 0);
    MUST(readlink(nowhere, nowhere + 1, 9) < 0 && errno == EFAULT);
    MUST(syscall(SYS_statx, AT_FDCWD, 1, AT_EMPTY_PATH, ~0u, 1) < 0);
}

int main(int argc, char **argv)
{
    (void)argc;
    return play((const struct scenario[]){{"each", each},
                                          {"nftw", walk_nftw},
                                          {"ftw", walk_ftw},
                                          {"fts", walk_fts},
                                          {"scandir", walk_scandir},
#ifndef IOTIDE_TESTS_STATIC
                                          {"glob", walk_glob},
#endif
                                          {"abandoned", abandoned},
                                          {"link-into-its-path", link_into_its_path},
                                          {NULL, NULL}},
                argv);
}
