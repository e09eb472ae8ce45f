/* executable.c: inspects a program's ELF headers, or a script's interpreter. */
#include "collect/journal/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool iotide_find_program(const char *name, char *path, size_t size)
{
    const char *directories = getenv("PATH");
    if (strchr(name, '/'))
        directories = "";
    else if (!directories)
        directories = "/bin:/usr/bin";
    do {
        int length = (int)strcspn(directories, ":");
        struct stat status;
        if ((size_t)snprintf(path, size, "%.*s%s%s", length, directories, length ? "/" : "", name) <
                size &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return true;
        directories += length;
    } while (*directories++);
    return false;
}

static const char *elf_obstacle(int fd, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return "is a 32-bit program";
    const char *obstacle = "is statically linked";
    for (unsigned i = 0; i < header->e_phnum && header->e_phoff < INT32_MAX; i++) {
        Elf64_Phdr segment;
        char text[128] = {0};
        if (pread(fd, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return NULL;
        if ((segment.p_type != PT_INTERP && segment.p_type != PT_NOTE) ||
            pread(fd, text, sizeof text - 1, (off_t)segment.p_offset) < 0)
            continue;
        if (segment.p_type == PT_INTERP)
            obstacle = strstr(text, "ld-musl") ? "uses musl, not glibc" : NULL;
        else if (memmem(text, sizeof text, "\4\0\0\0Go\0\0", 8)) /* the note with Go's build id */
            return "is a Go program, which makes its own system calls";
    }
    return obstacle;
}

static const char *obstacle_of(const char *name, int scripts_left)
{
    char path[PATH_MAX];
    int fd = iotide_find_program(name, path, sizeof path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    union {
        Elf64_Ehdr elf;
        char text[256];
    } head = {0};
    struct stat status;
    const char *obstacle = NULL;
    if (fstat(fd, &status) < 0 || read(fd, &head, sizeof head - 1) < 4) {
        obstacle = NULL;
    } else if (memcmp(head.text, ELFMAG, SELFMAG) == 0) {
        bool changes_id = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                          (status.st_mode & S_ISGID && status.st_gid != getgid());
        obstacle = changes_id ? "runs as another user or group" : elf_obstacle(fd, &head.elf);
    } else if (memcmp(head.text, "#!", 2) == 0 && scripts_left) {
        char *interpreter = head.text + 2 + strspn(head.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        obstacle = obstacle_of(interpreter, scripts_left - 1);
    }
    close(fd);
    return obstacle;
}

const char *iotide_program_obstacle(const char *name)
{
    return obstacle_of(name, 4);
}
