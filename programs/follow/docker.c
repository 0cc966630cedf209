#include "docker.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <string.h>

#include "memory.h"
#include "unmux_time.h"

typedef struct parameter {
    char text[48];
} parameter;

static parameter time_parameter(const char *name, int64_t time)
{
    parameter p = {""};

    if (time > 0)
        snprintf(p.text, sizeof p.text, "&%s=%" PRId64 ".%09" PRId64, name, time / SECOND,
                 time % SECOND);
    return p;
}

static parameter tail_parameter(int64_t tail)
{
    parameter p = {""};

    if (tail != ALL_LINES)
        snprintf(p.text, sizeof p.text, "&tail=%" PRId64, tail);
    return p;
}

char *inspection_path(const char *id_or_name)
{
    char *subject = needed(curl_easy_escape(NULL, id_or_name, 0));
    char *path = formatted("containers/%s/json", subject);

    curl_free(subject);
    return path;
}

char *log_path(const log_request *request)
{
    const parameter tail = tail_parameter(request->tail);
    const parameter since = time_parameter("since", request->since);
    const parameter until = time_parameter("until", request->until);
    char *id = needed(curl_easy_escape(NULL, request->id, 0));
    char *path =
        formatted("%scontainers/%s/logs?stdout=1&stderr=1&follow=%d%s%s%s%s",
                  request->libpod ? "libpod/" : "", id, request->follow,
                  request->unstamped ? "" : "&timestamps=1", tail.text, since.text, until.text);

    curl_free(id);
    return path;
}

char *events_path(int64_t since)
{
    static const char wanted[] =
        "{\"type\":[\"container\"],\"event\":"
        "[\"create\",\"start\",\"die\",\"died\",\"unpause\",\"rename\",\"destroy\",\"remove\"]}";
    const parameter replay = time_parameter("since", since);
    char *filters = needed(curl_easy_escape(NULL, wanted, 0));
    char *path = formatted("events?filters=%s%s", filters, replay.text);

    curl_free(filters);
    return path;
}

/* A container's limits can be 2^64 - 1, which is beyond Jansson's integers. */
json_t *parse_json(const void *text, size_t size)
{
    json_t *json = json_loadb(text, size, JSON_ALLOW_NUL, NULL);

    return json ? json : json_loadb(text, size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
}

static void read_state(json_t *json, inspection *out)
{
    const char *started = NULL;
    const char *finished = "";
    const char *status = "";
    int running = true;
    int restarting = false;
    int paused = false;

    json_unpack(json, "{s:{s?s,s?s,s?s,s?b,s?b,s?b}}", "State", "StartedAt", &started, "FinishedAt",
                &finished, "Status", &status, "Running", &running, "Restarting", &restarting,
                "Paused", &paused);
    /* A container that has never started did so in the year 1, which is out of range. */
    if (started && !unmux_parse_time((const uint8_t *)started, strlen(started), &out->run))
        out->run = NEVER_STARTED;

    /* podman clears Running as soon as it has asked the container to stop. */
    const bool stopping = strcmp(status, "running") == 0 || strcmp(status, "stopping") == 0;

    out->running = (running && !restarting) || stopping || paused;
    out->steady = running && !restarting && !paused;
    out->first_run = strncmp(finished, "0001", 4) == 0;
    if (!out->running)
        unmux_parse_time((const uint8_t *)finished, strlen(finished), &out->finished);
}

bool read_inspection(json_t *json, bool podman, inspection *out)
{
    const char *name = "";
    const char *driver = "";
    int tty;
    int auto_remove = false;

    *out = (inspection){.podman = podman};
    if (json_unpack(json, "{s:s,s?s,s:{s:b}}", "Id", &out->id, "Name", &name, "Config", "Tty",
                    &tty) != 0)
        return false;
    json_unpack(json, "{s:{s:{s:s}}}", "HostConfig", "LogConfig", "Type", &driver);
    json_unpack(json, "{s:{s:b}}", "HostConfig", "AutoRemove", &auto_remove);
    out->auto_remove = auto_remove;
    out->name = bare_name(name);
    out->tty = tty;
    out->journald = strcmp(driver, "journald") == 0;
    read_state(json, out);
    return *out->id && strlen(out->id) <= LONGEST_ID;
}

bool read_event(json_t *json, event *out)
{
    const char *action = "";

    *out = (event){.action = CHANGED, .name = ""};
    if (json_unpack(json, "{s?s,s:{s:s,s?{s?s}}}", "Action", &action, "Actor", "ID", &out->id,
                    "Attributes", "name", &out->name) != 0)
        return false;
    out->time = json_integer_value(json_object_get(json, "timeNano"));
    if (strcmp(action, "start") == 0)
        out->action = STARTED;
    else if (strcmp(action, "die") == 0)
        out->action = DIED;
    else if (strcmp(action, "destroy") == 0 || strcmp(action, "remove") == 0)
        out->action = DESTROYED;
    return true;
}

char *refusal_text(const char *body, size_t size, long status)
{
    json_t *json = parse_json(body, size);
    const char *message = body; /* a proxy may send plain text */

    json_unpack(json, "{s:s}", "message", &message);
    size = strnlen(message, LONGEST_MESSAGE);
    while (size > 0 && strchr("\r\n", message[size - 1]))
        size--;

    char *text = size > 0 ? formatted("%.*s (HTTP %ld)", (int)size, message, status)
                          : formatted("no reason given (HTTP %ld)", status);

    json_decref(json);
    return text;
}
