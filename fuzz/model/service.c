#include "service.h"

#include "check.h"
#include "corpus/random.h"

enum {
    MAX_MESSAGES = 1 << 16
};

typedef struct message {
    uint64_t sent_at;
    uint64_t done_at; /* 0 until then */
    uint64_t end;     /* its connection's `sent`, with it */
    struct message *next;
} message;

typedef struct connection {
    sender sender;
    bool is_quiet;
    message *oldest;     /* of a quiet one's messages that are not yet done */
    message *newest;     /* of those */
    uint64_t lines_done; /* of a stream */
} connection;

/* Events that come at random moments, at a given rate. */
typedef struct arrivals {
    uint64_t random;
    double mean_gap; /* nanoseconds */
    double next;
} arrivals;

static connection streams[MAX_STREAMS];
static double weight_up_to[MAX_STREAMS];
static message messages[MAX_MESSAGES];
static uint64_t waits[MAX_MESSAGES];

static struct run {
    service service;
    connection quiet[QUIET_CONNECTIONS];
    arrivals lines;
    arrivals messages;
    size_t message_count;
    uint64_t offered;    /* the streams' lines */
    uint64_t delivered;  /* of those */
    double line_ns;      /* the time that they have all spent waiting */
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
        a.next = (double)turns.time;
        advance(&a);
    }
    return a;
}

static sender *pick_stream(void)
{
    size_t low = 0;
    size_t high = run.service.streams - 1;
    const double weight = random_fraction(&run.lines.random) * weight_up_to[high];

    while (low < high) {
        const size_t middle = (low + high) / 2;

        if (weight_up_to[middle] > weight)
            high = middle;
        else
            low = middle + 1;
    }
    return &streams[low].sender;
}

static void send_message(void)
{
    connection *q = &run.quiet[random_below(&run.messages.random, QUIET_CONNECTIONS)];

    CHECK(run.message_count < MAX_MESSAGES);
    message *m = &messages[run.message_count++];

    send_bytes(&q->sender, run.service.message_lines * run.service.traffic.frame_size);
    *m = (message){.sent_at = (uint64_t)run.messages.next, .end = q->sender.sent};
    if (q->oldest)
        q->newest->next = m;
    else
        q->oldest = m;
    q->newest = m;
}

static void send_what_is_due(void)
{
    const double now = (double)turns.time;

    run.line_ns += (double)(run.offered - run.delivered) * (double)(turns.time - run.counted_to);
    run.counted_to = turns.time;
    while (run.lines.next <= now) {
        send_bytes(pick_stream(), run.service.traffic.frame_size);
        run.offered++;
        run.line_ns += now - run.lines.next;
        advance(&run.lines);
    }
    while (run.messages.next <= now) {
        send_message();
        advance(&run.messages);
    }
}

static void note_delivery(const visit *v)
{
    connection *c = (connection *)v->sender;

    if (!c->is_quiet) {
        const uint64_t lines = c->sender.drained / run.service.traffic.frame_size;

        run.delivered += lines - c->lines_done;
        c->lines_done = lines;
    }
    while (c->oldest && c->oldest->end <= c->sender.drained) {
        c->oldest->done_at = turns.time;
        c->oldest = c->oldest->next;
    }
}

static void run_for(uint64_t duration, void (*pass)(void))
{
    for (const uint64_t end = turns.time + duration; turns.time < end; pass()) {
        const double next = run.lines.next < run.messages.next ? run.lines.next : run.messages.next;

        if (next > (double)turns.time && loop_is_idle())
            turns.time = next < (double)end ? (uint64_t)next : end;
    }
}

static void start(const service *s)
{
    double weight = 0;

    run = (struct run){.service = *s,
                       .lines = start_arrivals(s->lines_per_second, s->seed),
                       .messages = start_arrivals(s->messages_per_second, ~s->seed)};
    for (size_t i = 0; i < s->streams; i++) {
        streams[i] = (connection){.sender.traffic = &run.service.traffic};
        weight += s->weights ? s->weights[i] : 1;
        weight_up_to[i] = weight;
        if (s->lines_per_second == 0)
            send_bytes(&streams[i].sender, ENDLESS);
    }
    for (size_t i = 0; i < QUIET_CONNECTIONS; i++)
        run.quiet[i] = (connection){.sender.traffic = &run.service.traffic, .is_quiet = true};
    loop.send_what_is_due = send_what_is_due;
    loop.after_visit = note_delivery;
}

static int by_size(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

    return (x > y) - (x < y);
}

static void summarise_waits(outcome *o, size_t first)
{
    const size_t count = run.message_count - first;

    CHECK(count > 0);
    for (size_t i = 0; i < count; i++) {
        const message *m = &messages[first + i];

        waits[i] = (m->done_at ? m->done_at : turns.time) - m->sent_at;
    }
    qsort(waits, count, sizeof *waits, by_size);
    o->p50 = waits[count / 2];
    o->p99 = waits[count * 99 / 100];
    o->worst = waits[count - 1];
}

static double evenness(void)
{
    uint64_t least = UINT64_MAX, most = 1;

    for (size_t i = 0; i < run.service.streams; i++) {
        const uint64_t work = streams[i].sender.work;

        least = work < least ? work : least;
        most = work > most ? work : most;
    }
    return (double)least / (double)most;
}

outcome run_service(const service *s, void (*pass)(void))
{
    start(s);
    run_for(s->warm_up_ns, pass);
    send_what_is_due();

    const size_t first_message = run.message_count;
    const uint64_t offered = run.offered, delivered = run.delivered, began = turns.time;

    run.line_ns = 0;
    for (size_t i = 0; i < s->streams; i++)
        streams[i].sender.work = 0;
    run_for(s->measured_ns, pass);
    send_what_is_due();

    /* A pass of one-read can run far past the end. */
    const double overrun = (double)(turns.time - began) / (double)s->measured_ns;
    outcome o = {.lines = (uint64_t)((double)(run.delivered - delivered) / overrun),
                 .evenness = evenness()};

    if (s->lines_per_second > 0) {
        o.delivered = (double)(run.delivered - delivered) / (double)(run.offered - offered);
        o.lateness = run.line_ns / (double)(run.offered - offered);
    }
    summarise_waits(&o, first_message);
    return o;
}
