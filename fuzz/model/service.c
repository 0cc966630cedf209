#include "service.h"

#include <sys/param.h>

#include "check.h"
#include "corpus/random.h"

enum {
    QUIET_CONNECTIONS = 100,
    MAX_MESSAGES = 1024 /* on each */
};

typedef struct quiet {
    sender sender;
    size_t sent; /* messages, like the next */
    size_t done;
    uint64_t sent_at[MAX_MESSAGES];
} quiet;

/* Events that come at random moments, at a given rate. */
typedef struct arrivals {
    uint64_t random;
    double mean_gap; /* nanoseconds */
    double next;
} arrivals;

sender streams[MAX_STREAMS];
static double weight_up_to[MAX_STREAMS];
static quiet quiets[QUIET_CONNECTIONS];
static uint64_t waits[QUIET_CONNECTIONS * MAX_MESSAGES];

static struct run {
    const service *service;
    arrivals lines;
    arrivals messages;
    uint64_t offered;    /* the streams' lines */
    uint64_t delivered;  /* of those */
    uint64_t began;      /* the stretch that is being measured */
    size_t wait_count;   /* in that stretch */
    double line_ns;      /* the time that all lines have spent waiting in it */
    uint64_t counted_to; /* the moment up to which that is known */
} run;

/* An exponential number with a mean of 1, by von Neumann's method, which needs no logarithm. */
static double exponential(uint64_t *random)
{
    for (unsigned whole = 0;; whole++) {
        const double fraction = random_fraction(random);
        double last = fraction;
        double next = random_fraction(random);
        unsigned falls = 0;

        for (; next < last; falls++) {
            last = next;
            next = random_fraction(random);
        }
        if (falls % 2 == 0)
            return whole + fraction;
    }
}

static void advance(arrivals *a)
{
    a->next += a->mean_gap * exponential(&a->random);
}

static arrivals start_arrivals(double per_second, uint64_t seed)
{
    arrivals a = {.random = seed, .next = (double)ENDLESS};

    if (per_second > 0) {
        a.mean_gap = 1e9 / per_second;
        a.next = 0;
        advance(&a);
    }
    return a;
}

static sender *pick_stream(void)
{
    size_t low = 0;
    size_t high = run.service->streams - 1;
    const double weight = random_fraction(&run.lines.random) * weight_up_to[high];

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (weight_up_to[middle] > weight)
            high = middle;
        else
            low = middle + 1;
    }
    return &streams[low];
}

static void send_message(uint64_t sent_at)
{
    quiet *q = &quiets[random_below(&run.messages.random, QUIET_CONNECTIONS)];

    CHECK(q->sent < MAX_MESSAGES);
    q->sent_at[q->sent++] = sent_at;
    send_bytes(&q->sender, run.service->message_lines * run.service->quiet.frame_size);
}

void send_quiet_message(void)
{
    send_message(turns.time);
}

static void send_what_is_due(void)
{
    const double now = (double)turns.time;

    run.line_ns += (double)(run.offered - run.delivered) * (double)(turns.time - run.counted_to);
    run.counted_to = turns.time;
    while (run.lines.next <= now) {
        send_bytes(pick_stream(), run.service->busy.frame_size);
        run.offered++;
        run.line_ns += now - run.lines.next;
        advance(&run.lines);
    }
    while (run.messages.next <= now) {
        send_message((uint64_t)run.messages.next);
        advance(&run.messages);
    }
}

static void note_wait(uint64_t sent_at)
{
    if (sent_at >= run.began)
        waits[run.wait_count++] = turns.time - sent_at;
}

static void note_delivery(const visit *v)
{
    const uint64_t drained = v->sender->drained;
    const size_t line = v->sender->traffic->frame_size;

    if (v->sender->traffic == &run.service->quiet) {
        quiet *q = (quiet *)v->sender;

        while (q->done < drained / line / run.service->message_lines)
            note_wait(q->sent_at[q->done++]);
    } else {
        run.delivered += drained / line - (drained - v->used.bytes) / line;
    }
}

void start_service(const service *s, pace chosen)
{
    double weight = 0;

    start_loop(chosen, note_delivery);
    loop.send_what_is_due = send_what_is_due;
    run = (struct run){.service = s,
                       .lines = start_arrivals(s->lines_per_second, s->seed),
                       .messages = start_arrivals(s->messages_per_second, ~s->seed)};
    for (size_t i = 0; i < s->streams; i++) {
        weight += s->weights ? s->weights[i] : 1;
        weight_up_to[i] = weight;
        streams[i] = (sender){.traffic = &s->busy};
        send_bytes(&streams[i], s->backlog);
    }
    for (size_t i = 0; i < QUIET_CONNECTIONS; i++)
        quiets[i] = (quiet){.sender.traffic = &s->quiet};
}

static int by_size(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

    return (x > y) - (x < y);
}

static void summarise_waits(outcome *o)
{
    for (const quiet *q = quiets; q < quiets + QUIET_CONNECTIONS; q++)
        for (size_t i = q->done; i < q->sent; i++)
            note_wait(q->sent_at[i]);
    CHECK(run.wait_count > 0);
    qsort(waits, run.wait_count, sizeof *waits, by_size);
    o->p99 = waits[run.wait_count * 99 / 100];
    o->worst = waits[run.wait_count - 1];
}

outcome run_service(uint64_t duration, void (*pass)(void))
{
    const struct run before = run;

    run.began = turns.time;
    run.wait_count = 0;
    run.line_ns = 0;
    for (const uint64_t end = run.began + duration; turns.time < end; pass()) {
        const double next = MIN(run.lines.next, run.messages.next);

        if (next > (double)turns.time && loop_is_idle())
            turns.time = MIN((uint64_t)next, end);
    }
    send_what_is_due();

    /* A pass of one-read can run far past the end. */
    const double overrun = (double)(turns.time - run.began) / (double)duration;
    outcome o = {.lines = (uint64_t)((double)(run.delivered - before.delivered) / overrun)};

    if (run.offered > before.offered)
        o.lateness = run.line_ns / (double)(run.offered - before.offered);
    if (run.service->messages_per_second > 0)
        summarise_waits(&o);
    return o;
}

uint64_t least_share(void)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 1;

    for (size_t i = 0; i < run.service->streams; i++) {
        least = MIN(least, streams[i].work);
        most = MAX(most, streams[i].work);
    }
    return 100 * least / most;
}
