/* The drain and the queue, against a model of many connections. Nothing is lost or reordered,
 * and no turn exceeds its budget or its time. The body is a script of two-byte steps, the
 * choices decide what happens inside a turn, and settings[0] and [1] are the first budget.
 *
 * If settings[2] is not 0, steps may also bring a clock, a budget with a 0 in it, or an end to the
 * turn. From 224 up, the input is a steady load instead: see load.h. */
#include "corpus/gen.h"
#include "fuzz/harness/load.h"
#include "fuzz/model/turns.h"

enum {
    CONNECTIONS = 8,
    MAX_STEPS = 128,
    MAX_MOVES = 32, /* of connections to new memory */
    WIRE = 400
};

typedef struct source {
    uint8_t wire[WIRE];
    size_t size;
    ref_frame frames[REF_ROOM(WIRE) / sizeof(ref_frame)];
    ref_stream ref;
} source;

typedef struct connection {
    member member;
    unmux_decoder decoder;
    unmux_input in; /* what has arrived and is not yet consumed */
    const source *source;
    fuzz_oracle oracle;
    int slot;
} connection;

/* Stored scripts name these by number, so the list must not grow. */
static source sources[GEN_DAMAGED + 1];
#define SOURCES (int)(sizeof sources / sizeof *sources)

static struct {
    fuzz_input input;
    connection *slots[CONNECTIONS];
    size_t moves;
    bool calm; /* no refusals or surprises, so that everything can finish */

    /* Of the present drain. */
    size_t offered;
    bool refused;
    bool failed;
} model;

/* A host's allocator may give the new connection the old one's address, or never use that again. */
static void reopen(int slot, int workload, bool moves)
{
    connection *c = model.slots[slot];

    if (c) {
        NOTE("Reopen %d", slot);
        remove_member(&c->member);
    }
    if (c && moves && model.moves++ < MAX_MOVES) {
        fuzz_free(memset(c, 0xdd, sizeof *c), sizeof *c);
        c = NULL;
    }
    c = model.slots[slot] = c ? c : fuzz_alloc(sizeof *c);
    const source *s = &sources[workload % SOURCES];

    *c = (connection){.decoder.mode = UNMUX_AUTO,
                      .in.data = s->wire,
                      .source = s,
                      .oracle.ref = &s->ref,
                      .slot = slot};
}

static void wake(connection *c, size_t arriving)
{
    const size_t unsent = (size_t)(c->source->wire + c->source->size - c->in.data) - c->in.size;

    c->in.size += MIN(arriving, unsent);
    NOTE("Wake %d, which has %zu bytes", c->slot, c->in.size);
    wake_member(&c->member);
}

static size_t sink(void *context, const unmux_piece *piece)
{
    static const size_t negative[] = {SIZE_MAX, SIZE_MAX / 2 + 1};
    const uint8_t choice = model.calm ? 0 : fuzz_choose(&model.input);
    size_t taken = choice >= 192 && choice - 192U < piece->size ? choice - 192U : piece->size;

    CHECK(!model.refused && !model.failed);
    model.failed = choice == 190 || choice == 191;
    model.refused = taken < piece->size;
    model.offered++;
    expect_piece(&((connection *)context)->oracle, piece, model.failed ? 0 : taken);
    if (choice == 189)
        taken = SIZE_MAX / 2; /* more than all is all */
    return model.failed ? negative[choice % 2] : taken;
}

static unmux_status drain(connection *c, unmux_budget *budget)
{
    const unmux_budget grant = budget ? *budget : (unmux_budget){SIZE_MAX, SIZE_MAX};
    const size_t unread = c->in.size;

    model.offered = 0;
    model.refused = model.failed = false;
    const unmux_status status = unmux_drain(&c->decoder, &c->in, budget, sink, c);
    const unmux_budget used = {unread - c->in.size, model.offered};

    NOTE("  Drain %d: %zu of %zu bytes, %zu of %zu frames, status %d", c->slot, used.bytes,
         grant.bytes, used.frames, grant.frames, status);
    CHECK_LE(used.bytes, grant.bytes);
    CHECK_LE(used.frames, grant.frames);
    if (budget) {
        CHECK_EQ(budget->bytes, grant.bytes - used.bytes);
        CHECK_EQ(budget->frames, grant.frames - used.frames);
    }
    CHECK_EQ(status, expected_status(c->decoder.error || model.failed, model.refused, c->in.size));
    CHECK(status != UNMUX_YIELDED || used.bytes == grant.bytes || used.frames == grant.frames);
    return status;
}

/* Hosts wake and close connections from inside a turn, this one included. */
static void surprise(connection *c, unmux_budget *budget, uint8_t choice)
{
    const int slot = choice % CONNECTIONS;

    if (choice >= 224) {
        reopen(slot, choice / CONNECTIONS, choice < 248);
        if (choice >= 240 && model.input.head.settings[2])
            wake(model.slots[slot], WIRE);
    } else if (choice >= 160) {
        wake(model.slots[slot], choice % 64);
    } else if (choice >= 152 && model.input.head.settings[2]) {
        NOTE("Surprise %d", slot);
        if (slot & 1)
            remove_member(&c->member);
        if (slot & 2)
            wake(c, 0);
        if (slot & 4)
            end_turn();
        if (slot == 0) /* overwriting the budget must not make the turn endless */
            *budget = (unmux_budget){SIZE_MAX, SIZE_MAX};
    }
}

static unmux_status serve(void *context, unmux_budget *budget)
{
    connection *c = context;
    const unmux_status status = drain(c, budget);

    turns.time += (uint64_t)(model.offered + 1) << 2 * c->slot;
    /* An empty connection that woke itself could use up an unlimited budget only very slowly, so
     * surprises are rationed. */
    if (!model.calm && turns.spent.frames < 64)
        surprise(c, budget, fuzz_choose(&model.input));
    return status;
}

static void set_budget(size_t bytes, size_t frames)
{
    set_pace((pace){.budget = {bytes, frames}});
}

static void choose_pace(unsigned kind, unsigned detail, uint8_t amount)
{
    /* From 0 and 1 ns to over a second, and the most that there is. */
    const uint64_t duration = amount == 255 ? UINT64_MAX : (uint64_t)(amount % 8) << amount / 8;

    if (kind == 0)
        set_budget(fuzz_size(amount), fuzz_size((uint8_t)detail));
    else if (kind == 1)
        set_budget(amount, detail);
    else
        set_pace((pace){(clock_kind)(EXACT_CLOCK + detail % 4), {0, 0}, duration, kind + detail});
}

static void step(uint8_t action, uint8_t amount)
{
    const unsigned variant = model.input.head.settings[2] ? action / 64 : 0;
    connection *c = model.slots[action % CONNECTIONS];

    switch (action / CONNECTIONS % 8) {
    case 0:
    case 1:
    case 2:
        wake(c, fuzz_size(amount));
        break;
    case 3:
        reopen(c->slot, amount, variant % 2 == 0);
        break;
    case 4:
        NOTE("Remove %d", c->slot);
        remove_member(&c->member);
        if (variant == 1)
            end_turn();
        else if (variant > 1) /* outside the queue, where a budget can be spent from the start */
            drain(c, &(unmux_budget){amount / 4, amount % 4});
        break;
    case 5:
        choose_pace(variant, action % CONNECTIONS, amount);
        break;
    default:
        for (int more = amount % 8; take_turn() && more > 0; more--)
            continue;
    }
}

/* Sends the rest of every stream: the first through a greedy drain, the others through turns. */
static void finish(void)
{
    model.calm = true;
    for (int i = 0; i < CONNECTIONS; i++)
        wake(model.slots[i], WIRE);
    drain(model.slots[0], NULL);
    for (int count = 0; take_turn(); count++)
        if (count == CONNECTIONS)
            set_budget(SIZE_MAX, SIZE_MAX);
    for (int i = 0; i < CONNECTIONS; i++) {
        CHECK_EQ(model.slots[i]->oracle.frame, model.slots[i]->source->ref.count);
        expect_verdict(&model.slots[i]->source->ref, &model.slots[i]->decoder, 0);
    }
}

static void make_sources(void)
{
    for (int i = 0; i < SOURCES; i++) {
        source *s = &sources[i];

        s->size = gen_fill(s->wire, (gen_workload)i, WIRE, 0);
        if (i == GEN_TTY)
            memcpy(s->wire, "\2\0", 2); /* so that auto mode has bytes to hold */
        s->ref = ref_decode_into(s->frames, s->wire, s->size, UNMUX_AUTO, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *set = model.input.head.settings;

    memset(&model, 0, sizeof model);
    model.input = fuzz_parse(data, size);
    if (set[2] >= 224) {
        run_steady_load(&model.input);
        return 0;
    }
    if (sources[0].size == 0)
        make_sources();
    start_turns(serve);
    for (int i = 0; i < CONNECTIONS; i++)
        reopen(i, i, true);
    set_budget(fuzz_size(set[0]), fuzz_size(set[1]));
    for (size_t at = 0; at + 1 < model.input.size && at / 2 < MAX_STEPS; at += 2)
        step(model.input.body[at], model.input.body[at + 1]);
    finish();
    return 0;
}
