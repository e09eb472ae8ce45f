/* date_folders.h: the folder that a day's logs go in, where no other user can interfere. */
#ifndef IOTIDE_COLLECT_DATE_FOLDERS_H
#define IOTIDE_COLLECT_DATE_FOLDERS_H

#include <limits.h>

/* Followed by a user's name: holds that user's date folders in a shared log directory. */
#define IOTIDE_USER_FOLDER_PREFIX "user-"

/* Sets `folder` to DIRECTORY/DAY, or else DIRECTORY/user-USER/DAY, or else DIRECTORY itself, and
 * makes it if need be. `day` is YEAR/MONTH/DAY, and `directory` must exist. */
void iotide_choose_date_folder(char folder[PATH_MAX], const char *directory, const char *user,
                               const char *day);

#endif
