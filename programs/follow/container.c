#include "container.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "docker.h"
#include "memory.h"
#include "output.h"

_Static_assert(CURL_MAX_WRITE_SIZE <= LONGEST_FEED, "the machine takes all that a callback brings");

/* ---- What the machine asks for ---- */

static container *container_of(machine *m)
{
    return (container *)m;
}

void host_inspect(machine *m, const char *id_or_name)
{
    request_start(&container_of(m)->requests[QUERY], inspection_path(id_or_name), false);
}

void host_get_log(machine *m, channel c, const log_request *wanted)
{
    request_start(&container_of(m)->requests[c], log_path(wanted), true);
}

void host_cancel(machine *m, channel c)
{
    request_stop(&container_of(m)->requests[c]);
}

static void on_timeout(void *context)
{
    container *c = context;

    machine_timeout(&c->machine);
    c->wake(c);
}

void host_set_timer(machine *m, uint64_t milliseconds)
{
    alarm_set(&container_of(m)->timer, milliseconds, on_timeout);
}

void host_show(void *m, const unmux_line *line)
{
    const container *c = container_of(m);
    const int fd = line->stream == UNMUX_STDERR ? STDERR_FILENO : STDOUT_FILENO;
    const size_t stamp_size = c->timestamps ? line->line_prefix_size : 0;

    output_line(fd, c->label, line->line_prefix, stamp_size, line->text, line->text_size);
}

void host_report(machine *m, const char *heading, const char *lines)
{
    char *label = formatted("unmux-follow: %s: %s", container_of(m)->name, heading);

    do {
        const size_t size = strcspn(lines, "\n");

        output_line(STDERR_FILENO, label, "", 0, lines, size);
        lines += lines[size] ? size + 1 : size;
    } while (*lines);
    free(label);
}

/* ---- What the daemon answers ---- */

static channel channel_of(const request *r)
{
    const container *c = r->owner;

    return (channel)(r - c->requests);
}

static void on_open(request *r)
{
    container *c = r->owner;

    machine_opened(&c->machine, channel_of(r));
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
    const answer_end end = {.status = r->status, .fault = r->fault, .permanent = r->permanent};

    if (r->fault || r->is_stream)
        machine_ended(&c->machine, channel_of(r), end);
    else
        pass_inspection(c, r);
    c->wake(c);
}

container *container_open(const options *o, const char *name, void (*wake)(container *c))
{
    container *c = needed(calloc(1, sizeof *c));

    c->wake = wake;
    c->node.context = c;
    c->timestamps = o->timestamps;
    c->name = formatted("%s", name);
    for (char *at = c->name; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    c->label = formatted("%s | ", c->name);
    alarm_open(&c->timer, c);
    for (request *r = c->requests; r < c->requests + CHANNELS; r++) {
        *r = (request){.daemon = &o->daemon,
                       .owner = c,
                       .on_open = on_open,
                       .on_bytes = on_bytes,
                       .on_done = on_done};
        request_open(r);
    }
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
