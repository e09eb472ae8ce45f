/* record_from_start.c: all of libiotide-record.so. It has no code: the recorder looks for this
 * symbol at start-up, and records any program that links it. */
extern const char iotide_record_from_start;
const char iotide_record_from_start = 1;
