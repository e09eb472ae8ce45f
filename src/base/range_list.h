/* range_list.h: formats a list such as "0, 2-5, 9, ..." for a message. Start with a zeroed list. */
#ifndef IOTIDE_BASE_RANGE_LIST_H
#define IOTIDE_BASE_RANGE_LIST_H

#include <stdbool.h>
#include <stdint.h>

struct iotide_range_list {
    char text[256];
    bool is_full;
};

void iotide_list_item(struct iotide_range_list *list, const char *item);
void iotide_list_range(struct iotide_range_list *list, int64_t first, int64_t last);

#endif
