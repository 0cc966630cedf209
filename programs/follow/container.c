#include "container.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "docker.h"
#include "memory.h"
#include "output.h"

_Static_assert(CURL_MAX_WRITE_SIZE <= LONGEST_FEED, "the machine takes all that a callback brings");

/* ---- What the machine asks for ---- */

static void inspect(void *context, const char *id_or_name)
{
    container *c = context;

    request_start(&c->requests[QUERY], inspection_path(id_or_name), false);
}

static void get_log(void *context, channel which, const log_request *wanted)
{
    container *c = context;

    request_start(&c->requests[which], log_path(wanted), true);
}

static void cancel(void *context, channel which)
{
    container *c = context;

    request_stop(&c->requests[which]);
}

static void on_timeout(void *context)
{
    container *c = context;

    machine_timeout(&c->machine);
    c->wake(c);
}

static void set_timer(void *context, uint64_t milliseconds)
{
    container *c = context;

    alarm_set(&c->timer, milliseconds, on_timeout);
}

static void show(void *context, const unmux_line *line)
{
    const container *c = context;
    const int fd = line->stream == UNMUX_STDERR ? STDERR_FILENO : STDOUT_FILENO;
    const size_t stamp_size = c->timestamps ? line->line_prefix_size : 0;

    output_line(fd, c->label, line->line_prefix, stamp_size, line->text, line->text_size);
}

static void report(void *context, const char *text)
{
    const container *c = context;

    do {
        const size_t size = strcspn(text, "\n");

        output_line(STDERR_FILENO, c->report_label, "", 0, text, size);
        text += size;
    } while (*text && *++text);
}

static const machine_host host = {.inspect = inspect,
                                  .get_log = get_log,
                                  .cancel = cancel,
                                  .set_timer = set_timer,
                                  .show = show,
                                  .report = report};

/* ---- What the daemon answers ---- */

static channel channel_of(const request *r)
{
    const container *c = r->owner;

    return (channel)(r - c->requests);
}

static void on_open(request *r)
{
    container *c = r->owner;

    machine_opened(&c->machine, channel_of(r), r->date);
}

static bool on_bytes(request *r, unmux_input bytes)
{
    container *c = r->owner;

    if (!machine_feed(&c->machine, channel_of(r), bytes))
        return false;
    c->wake(c);
    return true;
}

static void pass_inspection(container *c, const request *r)
{
    static const answer_end nonsense = {.fault = "the daemon's answer describes no container",
                                        .permanent = true};
    json_t *json = parse_json(r->body, r->body_size);
    inspection i;

    if (read_inspection(json, r->podman, &i))
        machine_inspected(&c->machine, &i);
    else
        machine_ended(&c->machine, QUERY, nonsense);
    json_decref(json);
}

static void on_done(request *r)
{
    container *c = r->owner;
    const channel which = channel_of(r);
    answer_end end = {.status = r->status, .fault = r->fault, .permanent = r->permanent};

    if (r->status != 0 && r->status != 200) {
        free(c->refusals[which]);
        c->refusals[which] = refusal_text(r->body, r->body_size, r->status);
        end.fault = c->refusals[which];
    }
    if (end.fault || r->is_stream)
        machine_ended(&c->machine, which, end);
    else
        pass_inspection(c, r);
    c->wake(c);
}

static void make_labels(container *c, const char *name)
{
    char *printable = formatted("%s", name);

    for (char *at = printable; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    c->label = formatted("%s | ", printable);
    c->report_label = formatted("unmux-follow: %s: ", printable);
    free(printable);
}

container *container_open(const options *o, const char *name, void (*wake)(container *c))
{
    container *c = needed(calloc(1, sizeof *c));

    c->wake = wake;
    c->node.context = c;
    c->timestamps = o->timestamps;
    make_labels(c, name);
    alarm_open(&c->timer, c);
    for (request *r = c->requests; r < c->requests + CHANNELS; r++) {
        *r = (request){.daemon = &o->daemon,
                       .owner = c,
                       .on_open = on_open,
                       .on_bytes = on_bytes,
                       .on_done = on_done};
        request_open(r);
    }
    c->machine.host = &host;
    c->machine.context = c;
    c->machine.settings = (machine_settings){
        .name = bare_name(name), .tail = o->tail, .since = o->since, .reattach = o->reattach};
    return c;
}

bool container_serve(container *c, unmux_budget *budget)
{
    if (machine_serve(&c->machine, budget))
        return true;
    for (channel which = QUERY; which < CHANNELS; which++)
        if (machine_wants(&c->machine, which))
            http_resume(&c->requests[which].transfer);
    return false;
}
