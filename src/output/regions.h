/* regions.h: the tree of code regions as text, JSON and CSV. These return -1 if memory ran out. */
#ifndef IOTIDE_OUTPUT_REGIONS_H
#define IOTIDE_OUTPUT_REGIONS_H

#include "base/json.h"
#include "model/region_tree.h"
#include "output/screen.h"

struct iotide_regions_page {
    const struct iotide_job *job;
    const struct iotide_region_tree *tree;
    int64_t rank;               /* the rank that the tree covers, or IOTIDE_UNKNOWN for all */
    enum iotide_scope io_scope; /* whether the text's I/O columns include inner regions */
    uint32_t most_depth;
    bool is_uncut; /* never shorten a name */
};

int iotide_print_regions_text(const struct iotide_screen *screen,
                              const struct iotide_regions_page *page);
int iotide_print_regions_json(FILE *out, const struct iotide_regions_page *page);
void iotide_print_regions_csv(FILE *out, const struct iotide_regions_page *page);

/* For the summary: the few regions with the most I/O time of their own, and loops that wait. */
int iotide_print_top_regions(const struct iotide_screen *screen, const struct iotide_job *job,
                             bool all);
/* The member "metadata": each of the job's facts, with its JSON type. */
int iotide_json_facts(struct iotide_json *json, const struct iotide_job *job);

#endif
