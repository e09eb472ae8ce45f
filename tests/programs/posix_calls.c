/* Makes every POSIX call that is recorded, a family to a file, in the working directory. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check.h"
#include "older_libc.h"

static _Alignas(64) char data[8192];

static int make(const char *path, size_t size)
{
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0640);
    CHECK(fd >= 0 && (!size || pwrite(fd, data, size, 0) == (ssize_t)size));
    return fd;
}

static void opens(void)
{
    CHECK(close(creat("opens", 0600)) == 0 && close(creat64("opens", 0604)) == 0);
    CHECK(close(open("opens", O_RDONLY)) == 0 && close(open64("./opens", O_RDONLY)) == 0);
    CHECK(close(openat(AT_FDCWD, "opens", O_RDONLY)) == 0);
    CHECK(close(openat64(AT_FDCWD, "opens", O_RDONLY)) == 0);
    char plain[] = "temp-XXXXXX", suffixed[] = "temp-XXXXXX.txt";
    CHECK(write(mkstemp(plain), data, 11) == 11 &&
          write(mkostemps(suffixed, 4, O_APPEND), data, 12) == 12);
    umask(0);
    int nameless = open(".", O_TMPFILE | O_WRONLY, 0641);
    struct stat status;
    CHECK(fstat(nameless, &status) == 0 && (status.st_mode & 0777) == 0641 &&
          write(nameless, data, 13) == 13);
    char in_memory[32];
    snprintf(in_memory, sizeof in_memory, "/iotide-test-%d", getpid());
    CHECK(write(shm_open(in_memory, O_RDWR | O_CREAT, 0600), data, 14) == 14);
    CHECK(shm_unlink(in_memory) == 0);
}

static void transfers(void)
{
    int fd = make("transfers", 0);
    struct iovec parts[] = {{data, 40}, {data + 64, 60}};
    CHECK(write(fd, data, 100) == 100 && writev(fd, parts, 2) == 100 &&
          pwritev2(fd, parts, 2, -1, 0) == 100);
    CHECK(pwrite(fd, data, 100, 300) == 100 && pwrite64(fd, data, 100, 400) == 100);
    CHECK(pwritev(fd, parts, 2, 500) == 100 && pwritev64(fd, parts, 2, 600) == 100);
    CHECK(lseek(fd, 0, SEEK_SET) == 0 && read(fd, data + 1, 100) == 100 &&
          readv(fd, parts, 2) == 100);
    CHECK(pread(fd, data, 100, 250) == 100 && preadv(fd, parts, 2, 400) == 100);
    CHECK(preadv2(fd, parts, 2, 0, 0) == 100 && pread64(fd, data, 2000, 600) == 100);
    CHECK(fsync(fd) == 0 && fdatasync(fd) == 0 && close(fd) == 0);
}

static void duplicates(void)
{
    int fd = make("duplicates", 0);
    int copies[] = {fd,
                    dup(fd),
                    dup2(fd, 100),
                    dup3(fd, 101, O_CLOEXEC),
                    fcntl(fd, F_DUPFD, 102),
                    fcntl(fd, F_DUPFD_CLOEXEC, 2000)};
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        CHECK(write(copies[i], data, 10) == 10 && (i % 2 || close(copies[i]) == 0));
    int pipe_ends[2];
    closefrom(100);
    CHECK(pipe(pipe_ends) == 0 && dup2(pipe_ends[1], 101) == 101 && write(101, data, 77) == 77);
}

static void appends(void)
{
    CHECK(close(make("appends", 1000)) == 0);
    int fd = open("appends", O_WRONLY | O_APPEND);
    CHECK(write(fd, data, 10) == 10 && write(fd, data, 10) == 10 && close(fd) == 0);
}

static void copies(void)
{
    int from = make("copy-from", 3000), to = make("copy-to", 0), pipe_ends[2];
    off_t offset = 1000;
    CHECK(copy_file_range(from, NULL, to, NULL, 1000, 0) == 1000 &&
          sendfile(to, from, &offset, 500) == 500);
    CHECK(pipe(pipe_ends) == 0 && splice(from, NULL, pipe_ends[1], NULL, 200, 0) == 200);
    CHECK(splice(pipe_ends[0], NULL, to, NULL, 200, 0) == 200);
}

static void stats(void)
{
    int fd = make("stats", 1);
    struct stat status;
    struct statx extended;
    CHECK(stat("stats", &status) == 0 && lstat("stats", &status) == 0 && fstat(fd, &status) == 0);
    CHECK(fstatat(AT_FDCWD, "stats", &status, 0) == 0 &&
          fstatat(fd, "", &status, AT_EMPTY_PATH) == 0);
    CHECK(statx(AT_FDCWD, "stats", 0, STATX_SIZE, &extended) == 0);
    /* As a program that was built before glibc 2.33 calls it. */
    int (*old_stat)(int, const char *, struct stat *) = dlsym(RTLD_DEFAULT, "__xstat");
#ifdef __x86_64__
    const int abi = 1;
#else
    const int abi = 0;
#endif
    CHECK(old_stat && old_stat(abi, "stats", &status) == 0 && status.st_size == 1);
    CHECK(access("stats", R_OK) == 0 && faccessat(AT_FDCWD, "stats", R_OK, 0) == 0);
    CHECK(truncate("stats", 10) == 0 && ftruncate(fd, 20) == 0);
    CHECK(posix_fallocate(fd, 0, 4096) == 0 &&
          mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED);
}

static void names(void)
{
    CHECK(mkdir("folder", 0700) == 0 && close(make("folder/old", 1)) == 0);
    int folder = open("folder", O_RDONLY | O_DIRECTORY);
    CHECK(renameat(folder, "old", folder, "new") == 0);
    DIR *listing = opendir("folder/");
    for (int entry = 0; entry < 4; entry++)
        CHECK(listing && (readdir(listing) != NULL) == (entry < 3));
    CHECK(closedir(listing) == 0 && chdir("folder") == 0 &&
          close(make("..//folder/./by-chdir", 5)) == 0);
    CHECK(unlink("by-chdir") == 0 && chdir("..") == 0 && unlinkat(folder, "new", 0) == 0);
    CHECK(rmdir("folder") == 0);
}

static void failures(void)
{
    struct stat status;
    CHECK(open("missing", O_RDONLY) < 0 && errno == ENOENT && stat("missing", &status) < 0);
    CHECK(close(make("failures", 1)) == 0);
    int fd = open("failures", O_RDONLY);
    CHECK(write(fd, data, 9) < 0 && errno == EBADF && lseek(fd, -5, SEEK_SET) < 0 &&
          errno == EINVAL);
    CHECK(open("failures", O_CREAT | O_EXCL, 0600) < 0 && errno == EEXIST);
    const char *volatile unreadable = (const char *)8;
    CHECK(open(unreadable, O_RDONLY) < 0 && errno == EFAULT);
    CHECK(execl(unreadable, "x", NULL) < 0 && errno == EFAULT);
    errno = EDOM;
    CHECK(read(fd, data, 1) == 1 && close(fd) == 0 && errno == EDOM);
}

/* The commonest size comes only after more distinct ones than any table holds. */
static void sizes(void)
{
    int few = make("some-sizes", 0), many = make("many-sizes", 0);
    for (size_t size = 1; size <= sizeof data; size++)
        CHECK((size > 500 || pwrite(few, data, size, 0) > 0) && pwrite(many, data, size, 0) > 0);
    for (int i = 0; i < 2000; i++)
        CHECK(pwrite(few, data, 777, 0) > 0 && pwrite(many, data, 7777, 0) > 0);
}

int main(void)
{
    opens();
    transfers();
    duplicates();
    appends();
    copies();
    stats();
    names();
    failures();
    sizes();
    return 0;
}
