/* parts.h: the steps of iotide_summarise(). Those that can fail ran out of memory. */
#ifndef IOTIDE_ANALYSIS_SUMMARY_PARTS_H
#define IOTIDE_ANALYSIS_SUMMARY_PARTS_H

#include "analysis/summary/summary.h"

/* These need only the summary's job and its layers. */
void iotide_summarise_histograms(struct iotide_summary *summary);
int iotide_summarise_amplifications(struct iotide_summary *summary);
int iotide_summarise_shared_files(struct iotide_summary *summary, size_t most);
int iotide_summarise_failures(struct iotide_summary *summary);
int iotide_summarise_routes(struct iotide_summary *summary, size_t most_files);
void iotide_summarise_chart(struct iotide_summary *summary);

/* These need its totals too. */
int iotide_summarise_top_files(struct iotide_summary *summary, size_t most);
int iotide_summarise_file_systems(struct iotide_summary *summary);
int iotide_summarise_ranks(struct iotide_summary *summary);

/* This needs the ranks' times. `row_of` gives each process's row, or IOTIDE_NONE. */
void iotide_summarise_communication(struct iotide_summary *summary, const uint32_t *row_of);

/* Sums over a table's rows; unknown if it lacks the counter. */
int64_t iotide_counter_sum(const struct iotide_table *table, const char *counter);
int64_t iotide_size_bin_sum(const struct iotide_table *table, size_t direction, size_t bin);
int64_t iotide_latency_bin_sum(const struct iotide_table *table, size_t activity, size_t bin);
/* The sum of a counter over the layers that count. */
int64_t iotide_counted_sum(const struct iotide_summary *summary, const char *counter);
int64_t iotide_timeline_sum(const struct iotide_timeline *timeline, const int64_t *series);

/* Fills `chosen` with the timelines that tell when each process was busy: those that count, or a
 * library's if that was busy longer, as it then holds their calls. -1 if memory ran out. */
int iotide_choose_busy_timelines(const struct iotide_summary *summary,
                                 const struct iotide_timeline **chosen, size_t *count);
/* The time in which at least one of these timelines' processes was in a call, were the processes
 * independent within a bin. Unknown if one of them has no times. */
double iotide_busy_of_timelines(const struct iotide_timeline *const *timelines, size_t count);
int iotide_summarise_profile(struct iotide_summary *summary);

#endif
