/* mpi_faults.c: the faults of a parallel job, for four ranks or more. See faults.h. */
#include <mpi.h>

#include "faults.h"

static int rank, ranks;

static MPI_File create(MPI_Info hints)
{
    MPI_File file;
    CHECK(MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, hints,
                        &file) == MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

static void put(MPI_File file, MPI_Offset offset, const void *data, int size)
{
    MPI_File_write_at(file, offset, data, size, MPI_BYTE, MPI_STATUS_IGNORE);
}

static void one_rank(bool mended)
{
    enum { PART = 2 * MIB };
    unsigned char *part = made_data(PART), *whole = made_data((size_t)ranks * PART);
    MPI_File file = create(MPI_INFO_NULL);
    if (mended) {
        put(file, (MPI_Offset)rank * PART, part, PART);
    } else {
        MPI_Gather(part, PART, MPI_BYTE, whole, PART, MPI_BYTE, 0, MPI_COMM_WORLD);
        if (rank == 0)
            put(file, 0, whole, ranks * PART);
    }
    MPI_File_close(&file);
    free(part);
    free(whole);
}

/* Before, the last rank takes all that the others leave. */
static void imbalance(bool mended)
{
    enum { FAIR_PART = 4 * MIB };
    int size = ranks * FAIR_PART, part = mended ? FAIR_PART : FAIR_PART / 4, start = rank * part;
    unsigned char *data = made_data((size_t)size);
    MPI_File file = create(MPI_INFO_NULL);
    put(file, start, data + start, rank == ranks - 1 ? size - start : part);
    MPI_File_close(&file);
    free(data);
}

/* Before, rank 2 has lost its buffering. */
static void straggler(bool mended)
{
    enum { PART = 2 * MIB };
    unsigned char *data = made_data(PART);
    int piece = !mended && rank == 2 ? 2 : PART;
    MPI_File file = create(MPI_INFO_NULL);
    for (int at = 0; at < PART; at += piece)
        put(file, (MPI_Offset)rank * PART + at, data + at, piece);
    MPI_File_close(&file);
    free(data);
}

/* Reads input.dat, which must exist. */
static void same_input(bool mended)
{
    enum { SIZE = 2 * MIB };
    static unsigned char data[SIZE];
    if (!mended || rank == 0) {
        FILE *input = fopen("input.dat", "r");
        CHECK(input && fread(data, SIZE, 1, input) == 1);
        fclose(input);
    }
    if (mended)
        MPI_Bcast(data, SIZE, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank == ranks - 1)
        printf("%lu\n", sum_of(data, SIZE));
}

/* The ranks' pieces take turns in the file. */
static void write_together(MPI_File file, const void *data, int pieces, int piece)
{
    MPI_Datatype mine;
    MPI_Type_vector(pieces, piece, piece * ranks, MPI_BYTE, &mine);
    MPI_Type_commit(&mine);
    MPI_File_set_view(file, (MPI_Offset)rank * piece, MPI_BYTE, mine, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, data, pieces * piece, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_Type_free(&mine);
}

static void independent_io(bool mended)
{
    enum { PIECE = 32, PIECES = 1 << 17 };
    unsigned char *data = made_data((size_t)PIECE * PIECES);
    MPI_File file = create(MPI_INFO_NULL);
    if (mended)
        write_together(file, data, PIECES, PIECE);
    for (MPI_Offset i = 0; !mended && i < PIECES; i++)
        put(file, (i * ranks + rank) * PIECE, data + i * PIECE, PIECE);
    MPI_File_close(&file);
    free(data);
}

static void collective_rounds(bool mended)
{
    enum { PIECE = KIB, PIECES = 128 };
    unsigned char *data = made_data((size_t)PIECE * PIECES);
    MPI_Info hints;
    MPI_Info_create(&hints);
    MPI_Info_set(hints, "cb_buffer_size", mended ? "16777216" : "4096");
    MPI_File file = create(hints);
    write_together(file, data, PIECES, PIECE);
    MPI_File_close(&file);
    MPI_Info_free(&hints);
    free(data);
}

/* Before, every rank writes the whole of the same result, in atomic mode to be safe. */
static void mpi_waits(bool mended)
{
    enum { SIZE = 32 * MIB, STEPS = 16 };
    unsigned char *data = made_data(SIZE);
    int part = mended ? SIZE / ranks : SIZE, start = mended ? rank * part : 0;
    MPI_File file = create(MPI_INFO_NULL);
    MPI_File_set_atomicity(file, !mended);
    for (int step = 0; step < STEPS; step++)
        put(file, start, data + start, rank == ranks - 1 ? SIZE - start : part);
    MPI_File_close(&file);
    free(data);
}

int main(int argc, char **argv)
{
    static const struct fault FAULTS[] = {
        {"one-rank", one_rank},
        {"imbalance", imbalance},
        {"straggler", straggler},
        {"same-input", same_input},
        {"independent-io", independent_io},
        {"collective-rounds", collective_rounds},
        {"mpi-waits", mpi_waits},
        {0},
    };
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int status = run_fault(FAULTS, argc, argv);
    MPI_Finalize();
    return status;
}
