/* url.h: finds the part of a URL that must never be stored. */
#ifndef IOTIDE_BASE_URL_H
#define IOTIDE_BASE_URL_H

/* Where the host begins, given what follows "SCHEME://": behind "USER:PASSWORD@", if there is one.
 * A password may hold a slash that nobody escaped, as a secret key often does. */
const char *iotide_url_host(const char *authority);

#endif
