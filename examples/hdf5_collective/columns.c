/* columns.c: each rank writes its own columns of a matrix, independently or collectively.
 *
 *   columns independent|collective FILE
 *
 * A rank's share is one short piece of every row, so the ranks' data interleave in the file.
 */
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 4, ROWS = 256, COLUMNS_A_RANK = 256 };

static double share[ROWS][COLUMNS_A_RANK];

static hid_t checked(hid_t result)
{
    if (result < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return result;
}

static void write_steps(hid_t file, H5FD_mpio_xfer_t mode, hsize_t rank, hsize_t ranks)
{
    hsize_t whole[] = {STEPS, ROWS, ranks * COLUMNS_A_RANK}, mine[] = {1, ROWS, COLUMNS_A_RANK};
    hid_t in_file = H5Screate_simple(3, whole, NULL), in_memory = H5Screate_simple(3, mine, NULL);
    hid_t matrix = checked(H5Dcreate2(file, "matrix", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT,
                                      H5P_DEFAULT, H5P_DEFAULT));
    hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(transfer, mode);
    for (hsize_t step = 0; step < STEPS; step++) {
        hsize_t start[] = {step, 0, rank * COLUMNS_A_RANK};
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, mine, NULL);
        checked(H5Dwrite(matrix, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, share));
    }
    H5Pclose(transfer);
    H5Dclose(matrix);
    H5Sclose(in_memory);
    H5Sclose(in_file);
}

int main(int argc, char **argv)
{
    int is_collective = argc == 3 && strcmp(argv[1], "collective") == 0;
    if (argc != 3 || (!is_collective && strcmp(argv[1], "independent") != 0)) {
        fputs("usage: columns independent|collective FILE\n", stderr);
        return 2;
    }
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = checked(H5Fcreate(argv[2], H5F_ACC_TRUNC, H5P_DEFAULT, access));
    write_steps(file, is_collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT, (hsize_t)rank,
                (hsize_t)ranks);
    checked(H5Fclose(file));
    H5Pclose(access);
    return MPI_Finalize();
}
