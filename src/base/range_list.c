/* range_list.c: appends items to a list until it is about 80 characters long. */
#include "base/range_list.h"

#include "base/fixed_text.h"

enum { LONG_ENOUGH = 80 };

void iotide_list_item(struct iotide_range_list *list, const char *item)
{
    if (list->is_full)
        return;
    list->is_full = strlen(list->text) > LONG_ENOUGH;
    iotide_join(list->text, sizeof list->text, list->text, *list->text ? ", " : "",
                list->is_full ? "..." : item);
}

void iotide_list_range(struct iotide_range_list *list, int64_t first, int64_t last)
{
    char range[2 * sizeof(struct iotide_digits)];
    iotide_join(range, sizeof range, iotide_decimal(first), last > first ? "-" : "",
                last > first ? iotide_decimal(last) : "");
    iotide_list_item(list, range);
}
