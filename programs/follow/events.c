#include "events.h"

#include "docker.h"
#include "listeners.h"

enum {
    RETRY_MS = 1000,
    HEAD_MS = 1000, /* a proxy may hold back the head until there is an event */
    LONGEST_EVENT = 1 << 18
};

static void (*pass_state)(subscription state);

static request stream;
static alarm_timer timer;
static unmux_decoder decoder;
static unmux_lines lines;
static subscription state;
static bool state_is_known;
static int64_t replay_since; /* by the daemon's clock, where a new subscription starts */

static void set_state(subscription new_state)
{
    if (state_is_known && state == new_state)
        return;
    state = new_state;
    state_is_known = true;
    pass_state(state);
}

static bool on_line(void *unused, const unmux_line *line)
{
    json_t *json = parse_json(line->text, line->text_size);
    event e;

    (void)unused;
    if (read_event(json, &e)) {
        if (e.time > 0 && e.time < INT64_MAX)
            replay_since = e.time + 1;
        listeners_notify(&e);
    } else if (line->last) { /* too long, or unknown: it could be about any container */
        pass_state(state);
    }
    json_decref(json);
    return true;
}

static bool on_bytes(request *r, unmux_input bytes)
{
    unmux_drain_lines(&decoder, &bytes, NULL, &lines, on_line, r);
    return true;
}

static void on_open(request *r)
{
    alarm_clear(&timer);
    if (replay_since == 0 && r->date != INT64_MAX)
        replay_since = r->date;
    set_state(EVENTS_FLOWING);
}

static void on_late_head(void *unused)
{
    (void)unused;
    set_state(EVENTS_BROKEN);
}

static void subscribe(void *unused)
{
    static uint8_t line[LONGEST_EVENT];

    (void)unused;
    decoder = (unmux_decoder){.mode = UNMUX_RAW};
    lines = (unmux_lines){.out = {.data = line, .capacity = sizeof line}};
    alarm_set(&timer, HEAD_MS, on_late_head);
    request_start(&stream, events_path(replay_since), true);
}

static void on_done(request *r)
{
    if (r->status >= 400 && r->status < 500) {
        alarm_clear(&timer);
        set_state(EVENTS_REFUSED);
    } else {
        alarm_set(&timer, RETRY_MS, subscribe);
        set_state(EVENTS_BROKEN);
    }
}

void events_open(const endpoint *daemon, void (*on_state)(subscription state))
{
    pass_state = on_state;
    stream =
        (request){.daemon = daemon, .on_open = on_open, .on_bytes = on_bytes, .on_done = on_done};
    request_open(&stream);
    alarm_open(&timer, NULL);
    subscribe(NULL);
}
