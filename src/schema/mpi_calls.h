/* mpi_calls.h: the MPI functions that the APMPI layer counts, and the layout of their counters,
 * which are an array of 64-bit words in the journal. */
#ifndef IOTIDE_SCHEMA_MPI_CALLS_H
#define IOTIDE_SCHEMA_MPI_CALLS_H

#include <stdint.h>

/* clang-format off */
#define IOTIDE_MPI_COLLECTIVE(X, identifier, name, nonblocking, words, more, rule, count, peer) \
    X(identifier, name, words, rule, count, peer) \
    X(I##identifier, nonblocking, more, rule, count, peer)

/* X(identifier, function, number of arguments, rule for its bytes, index of the count argument,
 * index of the peer or root). Indexes start at 0, but a peer's index of 0 means that there is none. */
#define IOTIDE_MPI_MESSAGE_CALLS(X) \
    X(SEND, Send, 6, counted, 1, 3) \
    X(SSEND, Ssend, 6, counted, 1, 3) \
    X(RSEND, Rsend, 6, counted, 1, 3) \
    X(BSEND, Bsend, 6, counted, 1, 3) \
    X(RECV, Recv, 7, received, 1, 3) \
    X(SENDRECV, Sendrecv, 12, exchanged, 6, 8) \
    X(SENDRECV_REPLACE, Sendrecv_replace, 9, exchanged, 1, 5) \
    X(ISEND, Isend, 7, counted, 1, 3) \
    X(ISSEND, Issend, 7, counted, 1, 3) \
    X(IRSEND, Irsend, 7, counted, 1, 3) \
    X(IBSEND, Ibsend, 7, counted, 1, 3) \
    X(IRECV, Irecv, 7, counted, 1, 3) \
    IOTIDE_MPI_COLLECTIVE(X, BCAST, Bcast, Ibcast, 5, 6, counted, 1, 3) \
    IOTIDE_MPI_COLLECTIVE(X, GATHER, Gather, Igather, 8, 9, gathered, 1, 6) \
    IOTIDE_MPI_COLLECTIVE(X, GATHERV, Gatherv, Igatherv, 9, 10, gathered_v, 1, 7) \
    IOTIDE_MPI_COLLECTIVE(X, SCATTER, Scatter, Iscatter, 8, 9, scattered, 4, 6) \
    IOTIDE_MPI_COLLECTIVE(X, SCATTERV, Scatterv, Iscatterv, 9, 10, scattered_v, 5, 7) \
    IOTIDE_MPI_COLLECTIVE(X, SCAN, Scan, Iscan, 6, 7, counted, 2, 0) \
    IOTIDE_MPI_COLLECTIVE(X, EXSCAN, Exscan, Iexscan, 6, 7, counted, 2, 0) \
    IOTIDE_MPI_COLLECTIVE(X, ALLGATHER, Allgather, Iallgather, 7, 8, gathered, 1, 0) \
    IOTIDE_MPI_COLLECTIVE(X, ALLGATHERV, Allgatherv, Iallgatherv, 8, 9, gathered_v, 1, 0) \
    IOTIDE_MPI_COLLECTIVE(X, REDUCE, Reduce, Ireduce, 7, 8, counted, 2, 5) \
    IOTIDE_MPI_COLLECTIVE(X, ALLREDUCE, Allreduce, Iallreduce, 6, 7, counted, 2, 0) \
    IOTIDE_MPI_COLLECTIVE(X, REDUCE_SCATTER, Reduce_scatter, Ireduce_scatter, 6, 7, shared_out, 2, 0) \
    IOTIDE_MPI_COLLECTIVE(X, ALLTOALL, Alltoall, Ialltoall, 7, 8, from_all, 4, 0) \
    IOTIDE_MPI_COLLECTIVE(X, ALLTOALLV, Alltoallv, Ialltoallv, 9, 10, from_all_v, 5, 0) \
    IOTIDE_MPI_COLLECTIVE(X, ALLTOALLW, Alltoallw, Ialltoallw, 9, 10, from_all_w, 5, 0) \
    X(PUT, Put, 8, counted, 5, 3) \
    X(GET, Get, 8, counted, 5, 3) \
    X(ACCUMULATE, Accumulate, 9, counted, 5, 3) \
    X(GET_ACCUMULATE, Get_accumulate, 12, counted, 8, 6)

/* X(identifier, function, number of arguments): calls that have no size. */
#define IOTIDE_MPI_SIZELESS_CALLS(X) \
    X(PROBE, Probe, 4) X(IPROBE, Iprobe, 5) X(BARRIER, Barrier, 1) X(IBARRIER, Ibarrier, 2) \
    X(TEST, Test, 3) X(TESTANY, Testany, 5) X(TESTALL, Testall, 4) X(TESTSOME, Testsome, 5) \
    X(WAIT, Wait, 2) X(WAITANY, Waitany, 4) X(WAITALL, Waitall, 3) X(WAITSOME, Waitsome, 5) \
    X(FETCH_AND_OP, Fetch_and_op, 7) X(COMPARE_AND_SWAP, Compare_and_swap, 7) \
    X(WIN_FENCE, Win_fence, 2) X(WIN_START, Win_start, 3) X(WIN_COMPLETE, Win_complete, 1) \
    X(WIN_POST, Win_post, 3) X(WIN_WAIT, Win_wait, 1) X(WIN_TEST, Win_test, 2) \
    X(WIN_LOCK, Win_lock, 4) X(WIN_UNLOCK, Win_unlock, 2) X(WIN_UNLOCK_ALL, Win_unlock_all, 1) \
    X(WIN_FLUSH, Win_flush, 2) X(WIN_FLUSH_ALL, Win_flush_all, 1) \
    X(WIN_FLUSH_LOCAL, Win_flush_local, 2) X(WIN_FLUSH_LOCAL_ALL, Win_flush_local_all, 1) \
    X(WIN_SYNC, Win_sync, 1)

/* X(function, suffix of the counter, largest size) */
#define IOTIDE_MESSAGE_BINS(X, function) \
    X(function, "0_256", 256) X(function, "256_1K", 1 << 10) X(function, "1K_8K", 8 << 10) \
    X(function, "8K_256K", 256 << 10) X(function, "256K_1M", 1 << 20) \
    X(function, "1M_PLUS", UINT64_MAX)

/* The counters of one function. A function without a message size has only those before BYTES. */
enum {
    IOTIDE_APMPI_CALLS, IOTIDE_APMPI_TICKS, IOTIDE_APMPI_LEAST_TICKS, IOTIDE_APMPI_MOST_TICKS,
    IOTIDE_APMPI_BYTES, IOTIDE_APMPI_BINS, IOTIDE_APMPI_WORDS = IOTIDE_APMPI_BINS + 6
};

/* IOTIDE_APMPI_AT_x is where the words of function x begin. */
#define IOTIDE_APMPI_SPAN(identifier, words) IOTIDE_APMPI_AT_##identifier, \
    IOTIDE_APMPI_LAST_##identifier = IOTIDE_APMPI_AT_##identifier + (words) - 1,
#define IOTIDE_APMPI_MESSAGE_SPAN(identifier, ...) IOTIDE_APMPI_SPAN(identifier, IOTIDE_APMPI_WORDS)
#define IOTIDE_APMPI_PLAIN_SPAN(identifier, ...) IOTIDE_APMPI_SPAN(identifier, IOTIDE_APMPI_BYTES)
enum {
    IOTIDE_MPI_MESSAGE_CALLS(IOTIDE_APMPI_MESSAGE_SPAN)
    IOTIDE_MPI_SIZELESS_CALLS(IOTIDE_APMPI_PLAIN_SPAN)
    IOTIDE_APMPI_TOTAL_TICKS, IOTIDE_APMPI_IS_SUMMARY, IOTIDE_APMPI_COUNT
};
/* clang-format on */

#endif
