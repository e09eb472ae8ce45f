/* pals.c: reads the number of ranks from the file that PALS_APINFO names. No heap, no stdio. */
#include "spool/pals.h"

#include <fcntl.h>

#include "base/fixed_text.h"
#include "base/sys.h"

/* How the file begins in versions 1 and 5, which Slurm and Flux write too. */
struct pals_header {
    int version;
    size_t total_size;
    size_t profile_size, profile_offset;
    int profile_count;
    size_t command_size, command_offset;
    int command_count;
    size_t rank_size, rank_offset;
    int rank_count;
};

/* Another version may be laid out otherwise, so the table of ranks must fit in the file. */
static bool is_sound(const struct pals_header *header)
{
    return header->version > 0 && header->rank_count > 0 && header->rank_count < INT32_MAX &&
           header->rank_size >= 3 * sizeof(int) && header->rank_offset >= sizeof *header &&
           header->rank_offset < header->total_size &&
           (size_t)header->rank_count <=
               (header->total_size - header->rank_offset) / header->rank_size;
}

int64_t iotide_pals_size(char *const *environment, int64_t rank)
{
    const char *path = iotide_variable(environment, "PALS_APINFO");
    if (!path ||
        strcmp(iotide_variable_or_empty(environment, "PALS_RANKID"), iotide_decimal(rank)) != 0)
        return -1;
    int fd = iotide_sys_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return -1;
    struct pals_header header = {0};
    long length = iotide_sys(SYS_pread64, fd, &header, sizeof header, 0);
    iotide_sys_close(fd);
    return length == sizeof header && is_sound(&header) && header.rank_count > rank
               ? header.rank_count
               : -1;
}
