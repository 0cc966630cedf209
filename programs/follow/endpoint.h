/* Where the daemon is. */
#ifndef FOLLOW_ENDPOINT_H
#define FOLLOW_ENDPOINT_H

#include <stdbool.h>

typedef struct endpoint {
    const char *name;        /* for reports */
    const char *url;         /* what precedes a request's path */
    const char *socket_path; /* null for TCP */

    /* Files for TLS. With no `authority`, the daemon is not verified. */
    const char *authority;
    const char *certificate;
    const char *key;
} endpoint;

endpoint endpoint_of_socket(const char *path);

/* Reads DOCKER_HOST and the TLS variables. Returns false for a host that is not supported. */
bool endpoint_from_environment(endpoint *e);

#endif
