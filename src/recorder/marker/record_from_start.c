/* record_from_start.c: all of libiotide-record.so. A program that links it is recorded. */
extern const char iotide_record_from_start;
const char iotide_record_from_start = 1;
