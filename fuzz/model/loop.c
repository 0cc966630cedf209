#include "loop.h"

#include <inttypes.h>

#include "check.h"

struct loop loop;

static struct {
    uint64_t size, wait_ns, filled_at;
    uint64_t taken, filling; /* since it was last full, and between the last two times */
    double wait;
    bool full;
} output;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

unmux_status count_frames(sender *s, unmux_budget *budget)
{
    const traffic *t = s->traffic;
    const uint64_t begun = s->drained % t->frame_size;
    const uint64_t readable = least(budget->bytes, s->sent - s->drained);
    const uint64_t wanted = least(readable, (uint64_t)budget->frames * t->frame_size - begun);
    const uint64_t bytes = least(wanted, loop.room);
    const uint64_t frames = bytes > 0 ? (begun + bytes - 1) / t->frame_size + 1 : 0;

    turns.time += t->read_ns + frames * t->frame_ns + bytes * t->kib_ns / 1024;
    if (s->drained + bytes > s->read)
        s->read = s->drained + readable;
    s->drained += bytes;
    loop.room -= bytes;
    budget->bytes -= (size_t)bytes;
    budget->frames -= (size_t)frames;
    if (bytes < wanted)
        return UNMUX_BLOCKED;
    return s->drained < s->sent ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

/* What part of a turn some work is. */
static double cost_of(unmux_budget used, uint64_t ns)
{
    const double bytes = (double)used.bytes / (double)turns.budget.bytes;
    const double frames = (double)most(used.frames, 1) / (double)turns.budget.frames;
    const double counted = bytes > frames ? bytes : frames;
    const double timed = turns.pace.clock == NO_CLOCK ? 0 : (double)ns / (double)turns.duration;

    return timed > counted ? timed : counted;
}

/* Each byte's part of the last wait for the output, while that keeps filling. */
static double cost_of_output(size_t bytes)
{
    output.taken += bytes;
    return output.taken < 2 * output.filling ? output.wait * (double)bytes / (double)output.filling
                                             : 0;
}

static double cost_of_frames(const traffic *t, size_t frames)
{
    return cost_of((unmux_budget){(size_t)least(t->frame_size, 2048), 1},
                   t->read_ns + frames * (t->frame_ns + (t->frame_size * t->kib_ns + 1023) / 1024));
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    sender *s = context;
    const unmux_budget grant = *budget;
    const uint64_t start = turns.time;

    loop.holders -= s->read - s->drained > 2048;
    const unmux_status status = loop.drain(s, budget);
    const unmux_budget used = {grant.bytes - budget->bytes, grant.frames - budget->frames};

    loop.holders += s->read - s->drained > 2048;
    loop.most_holders = (size_t)most(loop.most_holders, loop.holders);
    output.full = status == UNMUX_BLOCKED;
    NOTE("  Visit to %p: %zu of %zu frames, %zu of %zu bytes, %" PRIu64 " ns", context, used.frames,
         grant.frames, used.bytes, grant.bytes, turns.time - start);
    const double work = cost_of(used, turns.time - start), wait = cost_of_output(used.bytes);

    check_visit(&s->account, used, work > wait ? work : wait, s->read - s->drained);
    s->work += turns.time - start;
    s->longest_gap = most(s->longest_gap, start - s->served_at);
    s->served_at = turns.time;
    if (output.full)
        end_turn();
    if (loop.after_visit)
        loop.after_visit(s);
    if (status == UNMUX_NEED_INPUT)
        return status;
    if (s->traffic->habit == YIELDS)
        return UNMUX_YIELDED;
    if (s->traffic->habit == REMOVES_AND_WAKES_ITSELF)
        remove_member(&s->member);
    wake_member(&s->member);
    return UNMUX_BLOCKED;
}

void start_loop(pace chosen)
{
    loop = (struct loop){.drain = count_frames, .room = ENDLESS};
    memset(&output, 0, sizeof output);
    start_turns(serve);
    set_pace(chosen);
    start_bounds();
}

void send_bytes(sender *s, uint64_t size)
{
    if (s->sent == 0)
        allow_for_frames(cost_of_frames(s->traffic, 1));
    s->sent += size;
    if (!s->member.queued)
        note_waking(&s->account, size == ENDLESS);
    wake_member(&s->member);
}

void change_traffic(const traffic *t)
{
    allow_for_change(cost_of_frames(t, 128));
}

void limit_output(uint64_t size, uint64_t wait_ns)
{
    loop.room = output.size = size;
    output.wait_ns = wait_ns;
}

static void empty_output(void)
{
    const double wait = cost_of((unmux_budget){0, 0}, turns.time - output.filled_at);

    loop.room = output.size;
    output.wait = wait < 1 ? 1 : wait < 512 ? wait : 512;
    output.filling = output.taken;
    output.taken = 0;
    output.full = false;
    allow_for_change(2 * output.wait);
}

void run_turn(void)
{
    const uint64_t start = turns.time;

    if (output.full)
        empty_output();
    take_turn();
    loop.longest_turn = most(loop.longest_turn, turns.time - start);
    output.filled_at = turns.time;
    turns.time += output.full ? output.wait_ns : US;
}
