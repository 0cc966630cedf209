#include "events.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "memory.h"
#include "request.h"
#include "since.h"
#include "unmux_lines.h"

enum {
    RETRY_MS = 1000
};

static request subscription;
static alarm_timer retry;
static void (*report)(const event *e);
static bool flowing, has_gap;

static unmux_decoder decoder;
static unmux_lines lines;

static bool on_line(void *unused, const unmux_line *line)
{
    json_t *json =
        json_loadb((const char *)line->text, line->text_size, JSON_DECODE_INT_AS_REAL, NULL);
    const char *action = "";
    event e = {.name = ""};

    (void)unused;
    if (json_unpack(json, "{s?s,s:{s:s,s?{s?s}}}", "Action", &action, "Actor", "ID", &e.id,
                    "Attributes", "name", &e.name) == 0) {
        e.started = strcmp(action, "start") == 0;
        report(&e);
    } else if (line->last) { /* too long, or unknown: it could be about anyone */
        report(NULL);
    }
    json_decref(json);
    return true;
}

/* There is an event to a line, and they are too few to need turns. */
static bool on_stream(void *unused, unmux_input bytes)
{
    if (has_gap)
        report(NULL);
    has_gap = false;
    flowing = true;
    unmux_drain_lines(&decoder, &bytes, NULL, &lines, on_line, unused);
    return true;
}

/* dockerd answers before it has subscribed, so it is asked to replay what comes in between. */
static void subscribe(void *unused)
{
    static uint8_t line[1 << 16];
    char *filters = needed(
        curl_easy_escape(NULL,
                         "{\"type\":[\"container\"],"
                         "\"event\":[\"create\",\"start\",\"rename\",\"destroy\",\"remove\"]}",
                         0));
    const int64_t now = wall_clock();
    char *path = formatted("events?since=%" PRId64 ".%09" PRId64 "&filters=%s", now / SECOND,
                           now % SECOND, filters);

    (void)unused;
    decoder = (unmux_decoder){.mode = UNMUX_RAW};
    lines = (unmux_lines){.out = {.data = line, .capacity = sizeof line}};
    request_start(&subscription, path, true);
    free(path);
    curl_free(filters);
}

static void on_done(void *unused)
{
    (void)unused;
    if (flowing)
        report(NULL);
    flowing = false;
    has_gap = true;
    if (subscription.status / 100 != 4)
        alarm_set(&retry, RETRY_MS, subscribe);
}

void events_open(const endpoint *daemon, void (*on_event)(const event *e))
{
    report = on_event;
    subscription = (request){.daemon = daemon, .on_done = on_done, .on_stream = on_stream};
    request_open(&subscription);
    alarm_open(&retry, NULL);
    subscribe(NULL);
}

bool events_flowing(void)
{
    return flowing;
}
