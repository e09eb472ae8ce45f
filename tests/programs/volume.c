/* volume.c: very many files or operations. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "scenario.h"

/* files COUNT: opens that many names and reads a block of each. To spare the disk there are only
 * 1,000 files, reached as tree/A/B/data-N, where A and B are links that lead back to "tree". */
static void files(void)
{
    char name[64], data[BLOCK];
    for (long i = 0; i < atol(operands[0]); i++) {
        snprintf(name, sizeof name, "tree/%ld/%ld/data-%ld", i / 100000, i / 1000 % 100, i % 1000);
        int fd = open(name, O_RDONLY);
        MUST(fd >= 0 && read(fd, data, BLOCK) == BLOCK && close(fd) == 0);
    }
    announce();
    wait_for_end_of_input();
}

/* reads COUNT [SIGNAL]: reads "data" in order, a block at a time, again and again. */
static void reads(void)
{
    char data[BLOCK];
    struct stat status;
    int fd = open("data", O_RDONLY);
    MUST(fd >= 0 && fstat(fd, &status) == 0);
    for (long i = 0, count = atol(operands[0]); i < count; i++)
        MUST(pread(fd, data, BLOCK, i * BLOCK % status.st_size) == BLOCK);
    struct rusage usage;
    MUST(getrusage(RUSAGE_SELF, &usage) == 0);
    dprintf(STDOUT_FILENO, "%ld\n", usage.ru_maxrss);
    if (operands[1])
        raise(atoi(operands[1]));
}

int main(int argc, char **argv)
{
    (void)argc;
    return play((const struct scenario[]){{"files", files}, {"reads", reads}, {0}}, argv);
}
