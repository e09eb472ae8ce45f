/* cali.h: reads Caliper's profiles as jobs. Their iotide_format entries and writers are in
 * recipes/.
 *
 * The job's region table keeps every row and column of the file, so converting it to a log loses
 * nothing.
 */
#ifndef IOTIDE_FORMATS_CALI_CALI_H
#define IOTIDE_FORMATS_CALI_CALI_H

#include "formats/cali/profile.h"
#include "formats/format.h"

#define IOTIDE_CALI_RANK "mpi.rank"
#define IOTIDE_CALI_CHANNEL "spot.channel"
#define IOTIDE_CALI_PROFILE_CHANNEL "regionprofile"
/* The metadata key under which a profile carries its job's notes of lost data. */
#define IOTIDE_CALI_LOSSES "iotide.incomplete"

/* The note that every job read from such a file has. */
#define IOTIDE_CALI_LACKS_NOTE \
    "A Caliper profile has code regions, which `iotide regions` shows, but no files or timeline."

/* In a column's source_flags, beside the attribute's properties. */
enum { IOTIDE_CALI_FROM_FILE = 1 << 30, IOTIDE_CALI_WAS_BOOL = 1 << 29 };

bool iotide_cali_recognises_records(const struct iotide_input *input);
bool iotide_cali_recognises_split(const struct iotide_input *input);
bool iotide_cali_recognises_json(const struct iotide_input *input);
/* Reads a file in any of those forms. */
int iotide_cali_read(const struct iotide_input *input, struct iotide_job *job,
                     struct iotide_error *error);

/* attribute_names.c: the attribute that marks regions of a type, and the inverse. */
struct iotide_cali_attribute iotide_cali_attribute_for(enum iotide_region_type kind);
enum iotide_region_type iotide_cali_kind_of(const char *attribute);
/* True for a name or an alias that marks a column as Caliper's. */
bool iotide_cali_is_column_name(const char *name);
/* True if the rows are already reduced over ranks. */
bool iotide_cali_is_reduced(const struct iotide_cali_profile *profile);
/* Sets the metric's measure, scope and statistic from the attribute's name, or else its alias.
 * Returns the factor that makes seconds of a time, or IOTIDE_CALI_UNIT_UNSTATED; 1 for other
 * measures. */
enum { IOTIDE_CALI_UNIT_UNSTATED = 0 };
double iotide_cali_classify(const struct iotide_cali_attribute *attribute, bool is_reduced,
                            struct iotide_region_metric *metric);

/* time_unit.c: the unit of the times that state none. `is_evidence` has an entry for each
 * attribute, which is true for those of them that are not means. */
enum iotide_cali_time_unit {
    IOTIDE_CALI_SECONDS,
    IOTIDE_CALI_PROBABLY_SECONDS,
    IOTIDE_CALI_PROBABLY_MICROSECONDS,
};
enum iotide_cali_time_unit iotide_cali_infer_time_unit(const struct iotide_cali_profile *profile,
                                                       const bool *is_evidence);

/* metadata_file.c: calls `take` for each member of a JSON object. A nested value is passed as text.
 */
typedef void iotide_cali_member_taker(void *context, const struct iotide_metadata *member);
int iotide_cali_read_metadata(const char *path, iotide_cali_member_taker *take, void *context,
                              struct iotide_error *error);

#endif
