/* Docker's API as text: the paths of requests, and the JSON of answers. */
#ifndef FOLLOW_DOCKER_H
#define FOLLOW_DOCKER_H

#include <jansson.h>

#include "machine.h"

/* The caller frees these paths. */
char *inspection_path(const char *id_or_name);
char *log_path(const log_request *request);
char *events_path(int64_t since);

/* Returns null if the text is not JSON. */
json_t *parse_json(const void *text, size_t size);

/* Each returns false if the JSON is something else. The strings that they give belong to it. */
bool read_inspection(json_t *json, bool podman, inspection *out);
bool read_event(json_t *json, event *out);

/* The message in the body of an HTTP error, with the status. The caller frees it. */
char *refusal_text(const char *body, size_t size, long status);

/* `docker inspect` prints names with a slash. */
static inline const char *bare_name(const char *name)
{
    return name[0] == '/' ? name + 1 : name;
}

#endif
