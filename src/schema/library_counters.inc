/* library_counters.inc: the rest of the list in counters.c: the libraries' families of
 * counters, and those that are not kept in a record's words (own_counters.h). */

/* HDF5 and PnetCDF */
C("*_SELECTS", COUNT, SUM, "Reads and writes with this kind of selection in the file."),
C("ACCESS[1-4]_LENGTH_D[1-5]", COUNT, TOP,
  "Elements that one of the four commonest shapes spans in a dimension."),
C("ACCESS[1-4]_STRIDE_D[1-5]", COUNT, TOP,
  "The stride of one of the four commonest shapes in a dimension."),
C("CHUNK_SIZE_D[1-5]", NUMBER, ANY,
  "Elements that a chunk spans in a dimension; D1 is the last dimension."),
C("*PUT_VAR*", COUNT, SUM, "Writes through this form of the API."),
C("*GET_VAR*", COUNT, SUM, "Reads through this form of the API."),

/* DFS and DAOS */
C("OBJ_*S", COUNT, SUM, "Calls of this function of the object API."),
C("ARRAY_*S", COUNT, SUM, "Calls of this function of the array API."),
C("KV_*S", COUNT, SUM, "Calls of this function of the key-value API."),

/* libcurl */
C("STATUS_[2-5]XX", COUNT, SUM, "Requests that ended with a status of this class."),

/* Lustre */
C("COMPONENTS", BLOB, ANY,
  "For each extent of the file: stripe size, count, pattern, flags, start, end and mirror."),
C("OST_IDS", BLOB, ANY, "The storage target of each stripe."),
C("POOL_NAMES", BLOB, ANY, "The pool of each component."),

/* Blue Gene/Q */
C("CSJOBID", NUMBER, ANY, "The control system's job id."),
C("NNODES", NUMBER, ANY, "Compute nodes."),
C("INODES", NUMBER, ANY, "I/O nodes."),
C("[A-E]NODES", NUMBER, ANY, "Extent of the torus in this dimension."),
C("RANKSPERNODE", NUMBER, ANY, "Ranks on a node."),
C("DDRPERNODE", NUMBER, ANY, "Megabytes of memory in a node."),
C("TORUSENABLED", NUMBER, ANY, "A bit for each dimension that wraps around."),
C("F_TIMESTAMP", TIMESTAMP, MIN, "When the machine's facts were sampled."),

/* MDHIM */
C("PUTS", COUNT, SUM, "Values stored."),
C("GETS", COUNT, SUM, "Values fetched."),
C("PUT_MAX_SIZE", BYTES, MAX, "Size of the largest put."),
C("GET_MAX_SIZE", BYTES, MAX, "Size of the largest get."),
C("SERVERS", NUMBER, ANY, "Servers of the key-value store."),
C("SERVER_OPERATIONS", BLOB, ANY, "Operations sent to each server."),
C("F_PUT_TIMESTAMP", TIMESTAMP, MIN, "When the first put began."),
C("F_GET_TIMESTAMP", TIMESTAMP, MIN, "When the first get began."),
C("F_PUT_MAX_DURATION", SECONDS, MAX, "Duration of the slowest put."),
C("F_GET_MAX_DURATION", SECONDS, MAX, "Duration of the slowest get."),

/* AutoPerf: MPI communication, and Cray XC routers */
C("IS_SUMMARY", NUMBER, MAX, "1 in the row that describes the whole job."),
C("SYNC_FLAG", NUMBER, MAX, "1 if waiting in collective calls was timed, which only Darshan does."),
C("PROCESSOR_NAME", BLOB, ANY, "The rank's host."),
C("*_CALL_COUNT", COUNT, SUM, "Calls of this MPI function."),
C("*_TOTAL_BYTES", BYTES, SUM, "Bytes in this MPI function's messages."),
C("*_MSG_SIZE_AGG_*", COUNT, SUM,
  "This MPI function's messages with a size in this range of bytes."),
C("*_TOTAL_TIME", SECONDS, SUM, "Time in this MPI function."),
C("*_MIN_TIME", SECONDS, MIN, "Duration of this MPI function's fastest call."),
C("*_MAX_TIME", SECONDS, MAX, "Duration of this MPI function's slowest call."),
C("*_SYNC_TIME", SECONDS, SUM,
  "Time spent waiting for other ranks before a collective call. Only Darshan measures it."),
C("TOTAL_COMM_TIME", SECONDS, SUM, "Time in all MPI functions."),
C("TOTAL_COMM_*_VARIANCE", REAL, ANY,
  "Variance over the ranks of the time in MPI, or of the waiting in it."),
C("ROUTER_COUNTERS", BLOB, ANY, "A router's 392 hardware counters."),
C("ROUTER_*", NUMBER, ANY, "The router's place in the machine."),
C("MACHINE_*", NUMBER, ANY, "Size and modes of the allocation."),
C("APPLICATION_ID", ID, ANY, "The launcher's id of the job."),
