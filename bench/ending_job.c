/* ending_job.c: each rank writes FILES small files, and prints when it called MPI_Finalize. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const char BLOCK[4096];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long file = argc > 1 ? strtol(argv[1], NULL, 10) : 0; file > 0; file--) {
        char name[64];
        snprintf(name, sizeof name, "rank%d-%ld", rank, file);
        int fd = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(fd, BLOCK, sizeof BLOCK) != sizeof BLOCK)
            return 1;
        close(fd);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    MPI_Finalize();
    printf("%.6f\n", (double)now.tv_sec + (double)now.tv_nsec / 1e9);
    return 0;
}
