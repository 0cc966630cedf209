#include "loop.h"

#include <inttypes.h>
#include <sys/param.h>

#include "check.h"

struct loop loop;

/* The watched sockets that may be readable, in the order in which they became so. */
static struct {
    sender *first;
    sender **end;
    uint64_t polls;
} ready;

static struct {
    uint64_t size;
    uint64_t room;
    uint64_t wait_ns;
} output;

static void note_readable(sender *s)
{
    if (s->is_ready || s->is_unwatched || s->read == s->sent)
        return;
    s->is_ready = true;
    s->next_ready = NULL;
    *ready.end = s;
    ready.end = &s->next_ready;
}

void send_bytes(sender *s, uint64_t size)
{
    s->sent += size;
    note_readable(s);
}

static void watch(sender *s, bool on)
{
    if (s->is_unwatched == on)
        turns.time += loop.watch_ns;
    s->is_unwatched = !on;
    note_readable(s);
}

/* Like epoll, it reports a socket again for as long as that is readable. */
static void poll_sockets(void (*on_readable)(sender *s))
{
    turns.time += US;
    loop.send_what_is_due();

    sender *next = ready.first;

    ready.first = NULL;
    ready.end = &ready.first;
    ready.polls++;
    while (next) {
        sender *s = next;

        next = s->next_ready;
        s->is_ready = false;
        if (s->read < s->sent) {
            turns.time += loop.event_ns;
            on_readable(s);
            note_readable(s);
        }
    }
}

/* Returns false if the read is short, which tells the host that the socket has run dry. */
static bool read_socket(sender *s, uint64_t wanted)
{
    const traffic *t = s->traffic;

    if (s->refilled_at != ready.polls) {
        s->refilled_at = ready.polls;
        s->socket_end = s->read + (t->socket_size ? t->socket_size : ENDLESS);
    }
    const uint64_t readable = MIN(s->sent, s->socket_end) - s->read;
    const uint64_t got = MIN(wanted, readable);

    turns.time += t->read_ns;
    s->read += got;
    return got == wanted;
}

/* Does to the buffer what unmux_drain() would, in constant time. */
static unmux_status drain_buffer(sender *s, unmux_budget *budget)
{
    const traffic *t = s->traffic;
    const uint64_t begun = s->drained % t->frame_size;
    const uint64_t allowed = MIN(budget->bytes, s->read - s->drained);
    const uint64_t frames_end = (uint64_t)budget->frames * t->frame_size;
    const uint64_t offered = MIN(allowed, frames_end - MIN(begun, frames_end));
    const uint64_t bytes = MIN(offered, output.room);
    const uint64_t calls = bytes > 0 ? (begun + bytes - 1) / t->frame_size + 1 : 0;
    const uint64_t frames = (begun + bytes) / t->frame_size;

    turns.time += calls * t->call_ns + frames * t->frame_ns + bytes * t->kib_ns / 1024;
    s->drained += bytes;
    output.room -= bytes;
    budget->bytes -= (size_t)bytes;
    budget->frames -= (size_t)calls;
    if (bytes < offered)
        return UNMUX_BLOCKED;
    return s->drained < s->read ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

/* Reads and drains as unmux_pump() would. UNMUX_NEED_INPUT means that the socket has run dry. */
static unmux_status pump(sender *s, unmux_budget *budget)
{
    bool is_dry = false;

    while (!is_dry) {
        if (budget->bytes == 0)
            return UNMUX_YIELDED;
        if (s->drained == s->read)
            is_dry = !read_socket(s, MIN(budget->bytes, BUFFER_SIZE));

        const unmux_status status = drain_buffer(s, budget);

        if (status != UNMUX_NEED_INPUT)
            return status;
    }
    return UNMUX_NEED_INPUT;
}

static bool holds_buffer(const sender *s)
{
    return s->read - s->drained > SCRAP_SIZE;
}

static void record_visit(const visit *v)
{
    sender *s = v->sender;

    s->work += v->ns;
    s->longest_gap = MAX(s->longest_gap, turns.time - v->ns - s->served_at);
    s->served_at = turns.time;
    loop.after_visit(v);
}

static unmux_status stay_queued(sender *s)
{
    if (s->traffic->habit == YIELDS)
        return UNMUX_YIELDED;
    if (s->traffic->habit == REMOVES_AND_WAKES_ITSELF)
        remove_member(&s->member);
    wake_member(&s->member);
    return UNMUX_BLOCKED;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    sender *s = context;
    const unmux_budget grant = *budget;
    const uint64_t start = turns.time;

    loop.send_what_is_due();
    turns.time += s->traffic->visit_ns;
    loop.buffers -= holds_buffer(s);
    const unmux_status status = pump(s, budget);
    const unmux_budget used = {grant.bytes - budget->bytes, grant.frames - budget->frames};

    loop.buffers += holds_buffer(s);
    loop.most_buffers = MAX(loop.most_buffers, loop.buffers);
    if (status == UNMUX_NEED_INPUT)
        watch(s, true);
    if (status == UNMUX_NEED_INPUT && s->traffic->closes)
        remove_member(&s->member);
    if (status == UNMUX_BLOCKED) {
        loop.output_is_full = true;
        end_turn();
    }
    NOTE("  Visit to %p: %zu of %zu frames, %zu of %zu bytes, %" PRIu64 " ns", context, used.frames,
         grant.frames, used.bytes, grant.bytes, turns.time - start);
    record_visit(&(visit){s, used, turns.time - start, status != UNMUX_NEED_INPUT});
    return status == UNMUX_NEED_INPUT ? status : stay_queued(s);
}

static void wake(sender *s)
{
    if (s->member.queued) /* or else every poll would report it until it is served */
        watch(s, false);
    wake_member(&s->member);
}

static void do_nothing(void)
{
}

void start_loop(pace chosen, void (*after_visit)(const visit *v))
{
    loop = (struct loop){.event_ns = 300,
                         .watch_ns = 700,
                         .send_what_is_due = do_nothing,
                         .before_turn = do_nothing,
                         .after_visit = after_visit};
    ready.first = NULL;
    ready.end = &ready.first;
    ready.polls = 1;
    limit_output(ENDLESS, 0);
    start_turns(serve);
    set_pace(chosen);
}

void limit_output(uint64_t size, uint64_t wait_ns)
{
    output.size = size;
    output.room = size;
    output.wait_ns = wait_ns;
}

bool loop_is_idle(void)
{
    for (const sender *s = ready.first; s; s = s->next_ready)
        if (s->read < s->sent)
            return false;
    return turns.queued == 0;
}

void run_turn(void)
{
    poll_sockets(wake);
    loop.before_turn();

    const uint64_t start = turns.time;

    loop.output_is_full = false;
    take_turn();
    loop.longest_turn = MAX(loop.longest_turn, turns.time - start);
    if (loop.output_is_full) {
        turns.time += output.wait_ns;
        output.room = output.size;
    }
}

static void drain_one_read(sender *s)
{
    const uint64_t start = turns.time;
    unmux_budget left = {BUFFER_SIZE, BUFFER_SIZE};

    loop.send_what_is_due();
    read_socket(s, BUFFER_SIZE);
    drain_buffer(s, &left);
    record_visit(
        &(visit){.sender = s, .used.bytes = BUFFER_SIZE - left.bytes, .ns = turns.time - start});
}

void run_one_read(void)
{
    poll_sockets(drain_one_read);
}
