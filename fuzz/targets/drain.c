/* The drain and the queue, against a model of many connections. Nothing is lost, reordered or
 * starved, and no turn exceeds its budget. The body is a script of two-byte steps, the choices
 * decide what happens inside a turn, and settings[0] and [1] are the first budget. */
#include "corpus/gen.h"
#include "fuzz/harness/harness.h"
#include "unmux_queue.h"

enum {
    CONNECTIONS = 8,
    MAX_STEPS = 128,
    WIRE = 400
};

typedef struct source {
    uint8_t wire[WIRE];
    size_t size;
    ref_stream ref;
} source;

typedef struct connection {
    unmux_node node;
    unmux_decoder decoder;
    unmux_input in; /* what has arrived and is not yet consumed */
    const source *source;
    fuzz_oracle oracle;
    int slot;
    bool queued, served;
    unmux_budget since_woken;
    unmux_budget overtaken[CONNECTIONS]; /* what each other has spent while this one waits */
} connection;

static source sources[GEN_WORKLOADS];
static struct {
    fuzz_input input;
    unmux_queue queue;
    connection *slots[CONNECTIONS];
    unmux_budget budget, spent;
    size_t offered;
    bool calm; /* no refusals or surprises, so that everything can finish */
    bool refused;
} model;

static void reopen(int slot, int workload)
{
    connection *c = model.slots[slot];

    if (c)
        unmux_queue_remove(&model.queue, &c->node);
    free(c);
    c = model.slots[slot] = calloc(1, sizeof *c);
    CHECK(c);
    c->node.context = c;
    c->decoder.mode = UNMUX_AUTO;
    c->source = &sources[workload % GEN_WORKLOADS];
    c->in.data = c->source->wire;
    c->oracle.ref = &c->source->ref;
    c->slot = slot;
    for (int i = 0; i < CONNECTIONS; i++)
        if (model.slots[i])
            model.slots[i]->overtaken[slot] = (unmux_budget){0, 0};
}

static void restart_counts(connection *c)
{
    c->since_woken = (unmux_budget){0, 0};
    memset(c->overtaken, 0, sizeof c->overtaken);
}

static void wake(connection *c, size_t arriving)
{
    const size_t unsent = (size_t)(c->source->wire + c->source->size - c->in.data) - c->in.size;

    c->in.size += arriving < unsent ? arriving : unsent;
    if (!c->queued)
        restart_counts(c);
    c->queued = true;
    unmux_queue_wake(&model.queue, &c->node);
}

static size_t sink(void *context, const unmux_piece *piece)
{
    const uint8_t choice = model.calm ? 0 : fuzz_choose(&model.input);
    const size_t taken = choice >= 192 && choice - 192U < piece->size ? choice - 192U : piece->size;

    CHECK(!model.refused);
    model.refused = taken < piece->size;
    model.offered++;
    expect_piece(&((connection *)context)->oracle, piece, taken);
    return taken;
}

static void add(unmux_budget *total, unmux_budget cost)
{
    total->bytes += cost.bytes;
    total->frames += cost.frames;
}

static void check_fairness(connection *c, unmux_budget cost)
{
    const bool backlog =
        c->since_woken.bytes >= model.budget.bytes || c->since_woken.frames >= model.budget.frames;

    for (int i = 0; i < CONNECTIONS; i++) {
        connection *waiter = model.slots[i];
        unmux_budget *ahead = &waiter->overtaken[c->slot];

        if (waiter == c || !waiter->queued)
            continue;
        CHECK(waiter->served || !backlog);
        /* At worst it waits out this round and the next. */
        add(ahead, cost);
        CHECK((ahead->bytes + 1) / 2 <= model.budget.bytes);
        CHECK((ahead->frames + 1) / 2 <= model.budget.frames);
    }
    add(&c->since_woken, cost);
    memset(c->overtaken, 0, sizeof c->overtaken);
    c->served = true;
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const unmux_budget grant = *budget;
    const size_t unread = c->in.size;

    CHECK(c->queued && grant.bytes > 0 && grant.frames > 0);
    model.offered = 0;
    model.refused = false;
    const unmux_status status = unmux_drain(&c->decoder, &c->in, budget, sink, c);
    const unmux_budget cost = {unread - c->in.size, model.offered > 0 ? model.offered : 1};

    CHECK(cost.bytes <= grant.bytes && budget->bytes == grant.bytes - cost.bytes);
    CHECK(cost.frames <= grant.frames && budget->frames == grant.frames - model.offered);
    CHECK((status == UNMUX_FAILED) == (c->decoder.error != UNMUX_OK));
    CHECK((status == UNMUX_BLOCKED) == model.refused);
    CHECK(status == UNMUX_FAILED || (status == UNMUX_NEED_INPUT) == (c->in.size == 0));
    CHECK(status != UNMUX_YIELDED || budget->bytes == 0 || budget->frames == 0);
    add(&model.spent, cost);
    CHECK(model.spent.bytes <= model.budget.bytes && model.spent.frames <= model.budget.frames);
    check_fairness(c, cost);
    c->queued = status == UNMUX_YIELDED;

    /* Hosts wake and close connections from inside a turn, this one included. An empty connection
     * that woke itself could use up an unlimited budget only very slowly, so that is rationed. */
    const uint8_t surprise = model.calm || model.spent.frames > 64 ? 0 : fuzz_choose(&model.input);
    if (surprise >= 224)
        reopen(surprise % CONNECTIONS, surprise / CONNECTIONS);
    else if (surprise >= 160)
        wake(model.slots[surprise % CONNECTIONS], surprise % 64);
    return status;
}

static bool turn(void)
{
    bool waiting = false;

    model.spent = (unmux_budget){0, 0};
    const bool more = unmux_queue_turn(&model.queue, model.budget, serve);
    for (int i = 0; i < CONNECTIONS; i++)
        waiting |= model.slots[i]->queued;
    CHECK(more == waiting);
    CHECK(!more || model.spent.bytes == model.budget.bytes ||
          model.spent.frames == model.budget.frames);
    return more;
}

static void set_budget(size_t bytes, size_t frames)
{
    model.budget = (unmux_budget){bytes, frames};
    for (int i = 0; i < CONNECTIONS; i++)
        restart_counts(model.slots[i]);
}

static void step(uint8_t action, uint8_t amount)
{
    connection *c = model.slots[action % CONNECTIONS];

    switch (action / CONNECTIONS % 8) {
    case 0:
    case 1:
    case 2:
        wake(c, fuzz_size(amount));
        break;
    case 3:
        reopen(c->slot, amount);
        break;
    case 4:
        unmux_queue_remove(&model.queue, &c->node);
        c->queued = false;
        break;
    case 5:
        set_budget(fuzz_size(amount), fuzz_size(action % CONNECTIONS));
        break;
    default:
        for (int turns = amount % 8; turn() && turns > 0; turns--)
            continue;
    }
}

/* Sends the rest of every stream: the first through a greedy drain, the others through turns. */
static void finish(void)
{
    connection *greedy = model.slots[0];

    model.calm = true;
    model.refused = false;
    for (int i = 0; i < CONNECTIONS; i++)
        wake(model.slots[i], WIRE);
    CHECK(unmux_drain(&greedy->decoder, &greedy->in, NULL, sink, greedy) != UNMUX_YIELDED);
    for (int turns = 0; turn(); turns++)
        if (turns == 4 * CONNECTIONS)
            set_budget(SIZE_MAX, SIZE_MAX);
    for (int i = 0; i < CONNECTIONS; i++) {
        CHECK(model.slots[i]->oracle.frame == model.slots[i]->source->ref.count);
        expect_verdict(&model.slots[i]->source->ref, &model.slots[i]->decoder, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int i = 0; i < GEN_WORKLOADS && !sources[i].size; i++) {
        source *s = &sources[i];

        s->size = gen_fill(s->wire, (gen_workload)i, WIRE, 0);
        if (i == GEN_TTY)
            memcpy(s->wire, "\2\0", 2); /* so that auto mode has bytes to hold */
        s->ref = ref_decode(s->wire, s->size, UNMUX_AUTO, 0);
    }
    memset(&model, 0, sizeof model);
    model.input = fuzz_parse(data, size);
    for (int i = 0; i < CONNECTIONS; i++)
        reopen(i, i);
    set_budget(fuzz_size(model.input.head.settings[0]), fuzz_size(model.input.head.settings[1]));
    for (size_t at = 0; at + 1 < model.input.size && at / 2 < MAX_STEPS; at += 2)
        step(model.input.body[at], model.input.body[at + 1]);
    finish();
    for (int i = 0; i < CONNECTIONS; i++)
        free(model.slots[i]);
    return 0;
}
