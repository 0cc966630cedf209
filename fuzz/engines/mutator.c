#include "mutator.h"

#include "corpus/random.h"
#include "fuzz/model/reference.h"

enum {
    HEADER = 8,
    REACH = 1 << 17 /* frames beyond this are left as they are */
};

typedef struct text {
    uint8_t *data;
    size_t size;
    size_t max_size;
    uint64_t *random;
} text;

static size_t below(const text *t, size_t bound)
{
    return random_below(t->random, (uint32_t)bound);
}

/* Replaces `old` bytes with room for `new` ones. Changes nothing if they do not fit. */
static bool resize(text *t, size_t at, size_t old, size_t new)
{
    if (t->size - old + new > t->max_size)
        return false;
    memmove(t->data + at + new, t->data + at + old, t->size - at - old);
    t->size = t->size - old + new;
    return true;
}

/* The kernel's encoder would do, but the kernel is what is being tested. */
static void set_header(const text *t, size_t at, size_t stream, size_t length)
{
    const uint64_t header = (uint64_t)stream << 56 | length;

    for (size_t i = 0; i < HEADER; i++)
        t->data[at + i] = (uint8_t)(header >> (56 - 8 * i));
}

/* Lengths near a multiple of 32 are where copy widths change. */
static size_t some_length(const text *t)
{
    const size_t length = below(t, (size_t)1 << below(t, 10));

    return below(t, 4) ? length : (length | 31) + below(t, 3);
}

static void fill(const text *t, size_t at, size_t size)
{
    static const char *const starts[] = {"", "2026-01-02T03:04:05.123456789Z ", "a=b,c=d ", " ",
                                         "2026-01-02T03:04:05+01:00 k=%C3+v "};
    const char *start = starts[below(t, sizeof starts / sizeof *starts)];

    for (size_t i = 0; i < size; i++)
        t->data[at + i] = (uint8_t)(*start ? *start++ : 'a' + (int)below(t, 26));
    if (size > 0 && below(t, 2))
        t->data[at + size - 1] = '\n';
}

static void insert_frame(text *t, size_t at)
{
    const size_t length = some_length(t);

    if (resize(t, at, 0, HEADER + length)) {
        set_header(t, at, below(t, 8) ? 1 + below(t, 2) : below(t, 4), length);
        fill(t, at + HEADER, length);
    }
}

static void change_frame(text *t, const ref_frame *f)
{
    const size_t payload = (size_t)(f->payload - t->data);
    const size_t at = payload - HEADER;
    const size_t cut = below(t, f->size + 1);
    const size_t extra = some_length(t);
    const size_t stream = (size_t)f->stream;

    switch (below(t, 9)) {
    case 0: /* remove it */
        resize(t, at, HEADER + f->size, 0);
        break;
    case 1: /* repeat it */
        if (resize(t, at, 0, HEADER + f->size))
            memcpy(t->data + at, t->data + payload + f->size, HEADER + f->size);
        break;
    case 2: /* divide it */
        if (resize(t, payload + cut, 0, HEADER)) {
            set_header(t, at, stream, cut);
            set_header(t, payload + cut, stream, f->size - cut);
        }
        break;
    case 3: /* give it another end */
        if (resize(t, payload + cut, f->size - cut, extra)) {
            set_header(t, at, stream, cut + extra);
            fill(t, payload + cut, extra);
        }
        break;
    case 4: /* move it to another stream */
        set_header(t, at, below(t, 4), f->size);
        break;
    case 5: /* damage it, but seldom: that hides every later frame */
        if (below(t, 4) == 0)
            t->data[at + below(t, HEADER)] = (uint8_t)below(t, 6);
        else if (below(t, 8) == 0) /* a length that overflows when anything is added */
            set_header(t, at, stream, (UINT32_MAX >> below(t, 2)) - below(t, 16));
        break;
    case 6: /* make the limit, a capacity or a read just fit it, or just not */
        t->data[below(t, 2) ? 1 : below(t, FUZZ_HEAD)] = (uint8_t)(f->size + below(t, 3) - 1);
        break;
    default:
        insert_frame(t, below(t, 2) ? at : payload + f->size);
    }
}

/* Small reads, buffers and budgets are where state is lost, and one small choice rarely does it. */
static void change_head(const text *t)
{
    const size_t settings = FUZZ_HEAD - FUZZ_CHOICES;
    const size_t bound = (size_t)2 << below(t, 8);

    if (below(t, 4))
        t->data[below(t, settings)] = (uint8_t)below(t, bound);
    else
        for (size_t i = settings; i < FUZZ_HEAD; i++)
            t->data[i] = (uint8_t)below(t, bound);
}

size_t mutate_frames(uint8_t *data, size_t size, size_t max_size, uint64_t *random)
{
    static ref_frame room[REF_ROOM(REACH) / sizeof(ref_frame)];
    text t = {data, size, max_size, random};

    if (size < FUZZ_HEAD) {
        if (resize(&t, size, 0, FUZZ_HEAD - size))
            memset(data + size, 0, FUZZ_HEAD - size);
        return t.size;
    }
    for (size_t changes = 1 + below(&t, 4); changes > 0; changes--) {
        const size_t body = t.size - FUZZ_HEAD;
        const ref_stream ref =
            ref_decode_into(room, data + FUZZ_HEAD, body < REACH ? body : REACH, UNMUX_FRAMED, 0);

        if (ref.count > 0)
            change_frame(&t, &ref.frames[below(&t, ref.count)]);
        else
            insert_frame(&t, FUZZ_HEAD);
    }
    while (below(&t, 3))
        change_head(&t);
    return t.size;
}

fuzz_extras strip_input(uint8_t *data, size_t *size)
{
    const size_t head = fuzz_head_at(data, *size);
    fuzz_extras extras = {0};

    if (head != 0 && head != SCALE_SIZE)
        memcpy(&extras, data + head - FUZZ_EXTRAS, FUZZ_EXTRAS);
    *size -= head;
    memmove(data, data + head, *size);
    return extras;
}

/* Counters overflow at these powers of two. 2^48 nanoseconds are three days. */
static uint8_t some_power(uint64_t *random)
{
    static const uint8_t powers[] = {8, 15, 16, 16, 24, 31, 31, 32, 32, 32, 32, 48, 63, 64};

    if (random_below(random, 8) == 0)
        return (uint8_t)(1 + random_below(random, 64));
    return powers[random_below(random, sizeof powers)];
}

/* Draws each field anew, with a chance of one in `odds`. */
static void change_extras(fuzz_extras *extras, uint32_t odds, uint64_t *random)
{
    memcpy(extras->mark, FUZZ_EXTRAS_MARK, sizeof extras->mark);
    for (size_t i = 0; i < FUZZ_AGES; i++) {
        if (random_below(random, odds) > 0)
            continue;
        extras->ages[i].power = random_below(random, 4) ? some_power(random) : 0;
        extras->ages[i].shortfall = (uint8_t)random_below(random, 2U << random_below(random, 8));
    }
    for (size_t i = 0; i < FUZZ_SETTINGS; i++)
        if (random_below(random, odds) == 0)
            extras->settings[i] = (uint8_t)random_next(random);
}

static size_t prepend(uint8_t *data, size_t size, const fuzz_extras *extras)
{
    memmove(data + FUZZ_EXTRAS, data, size);
    memcpy(data, extras, FUZZ_EXTRAS);
    return FUZZ_EXTRAS + size;
}

/* An old state seldom reaches a new edge, so the corpus cannot be relied on to keep one. */
size_t add_extras(uint8_t *data, size_t size, size_t max_size, fuzz_extras extras, uint64_t *random)
{
    const bool had_extras = extras.mark[0] != 0;
    const bool toggles = random_below(random, 3) == 0;

    if (had_extras == toggles || size + FUZZ_EXTRAS > max_size)
        return size;
    change_extras(&extras, had_extras ? 8 : 2, random);
    return prepend(data, size, &extras);
}

/* Buffers and counters overflow at powers of two. Most sizes are at or near one from 4 to 64 KiB,
 * as daemons' frames and hosts' reads are. Each doubling after that gets about as much time as the
 * last. */
static uint32_t real_size(uint64_t *random)
{
    uint32_t size = 4096U << random_below(random, 6);

    while (size > 65536 && size < SCALE_MOST && random_below(random, 2))
        size *= 2;
    switch (random_below(random, 4)) {
    case 0:
        return size;
    case 1: /* give or take a header */
        return size - 9 + random_below(random, 19);
    case 2: /* with a prefix */
        return size + random_below(random, 64);
    default:
        return size / 2 + random_below(random, size / 2);
    }
}

/* A head that has evolved on small inputs mostly ends a large stream early, or cuts it small. */
static void clear_the_way(fuzz_head *head, uint64_t *random)
{
    if (random_below(random, 8))
        head->limit = 0;
    if (random_below(random, 2))
        head->mode = 0;
    if (random_below(random, 2))
        memset(head->choices, 0, FUZZ_CHOICES);
    /* The first setting holds flags, and the others sizes or faults. */
    if (random_below(random, 2))
        head->settings[0] = (uint8_t)random_next(random);
    for (size_t i = 1; i < FUZZ_SETTINGS; i++)
        if (random_below(random, 4))
            head->settings[i] = 0;
}

/* Draws the size of a read, and of one to three parts that together fit in `room`. */
static void choose_parts(fuzz_scale *scale, size_t room, uint64_t *random)
{
    const uint32_t parts = 1 + random_below(random, 7);

    for (int part = SCALE_BACKLOG; part <= SCALE_LENGTH; part++) {
        const uint32_t wanted = parts >> part & 1 ? real_size(random) : 0;

        scale->numbers[part] = wanted < room ? wanted : (uint32_t)room;
        room -= scale->numbers[part];
    }
    if (random_below(random, 3))
        scale->numbers[SCALE_READ] = random_below(random, 2) ? 65536 : real_size(random);
    scale->numbers[SCALE_WORKLOAD] = random_below(random, 256);
    scale->numbers[SCALE_FRAME] = random_below(random, 256);
}

static void choose_padding(fuzz_extras *extras, size_t room, uint64_t *random)
{
    const size_t wanted = random_below(random, 2) ? 65536 : real_size(random) / 4;
    const size_t padding = wanted < room / SCALE_PADDED ? wanted : room / SCALE_PADDED;

    memcpy(extras->mark, FUZZ_EXTRAS_MARK, sizeof extras->mark);
    for (size_t i = 0; i < sizeof extras->padding; i++)
        extras->padding[i] = (uint8_t)(padding >> 8 * i);
}

size_t add_scale(uint8_t *data, size_t size, size_t limit, uint64_t *random)
{
    const size_t room = limit > SMALL_INPUT ? limit - SMALL_INPUT : 0;
    fuzz_extras extras = strip_input(data, &size);
    fuzz_scale scale = {0};

    memset(extras.padding, 0, sizeof extras.padding);
    if (random_below(random, 2)) /* large inputs are few, so more of them get extras */
        change_extras(&extras, 2, random);
    if (random_below(random, 4) == 0) {
        size = write_log(data, size, random);
        choose_padding(&extras, room, random);
        memset(((fuzz_head *)data)->settings + 1, 0, 2); /* each line buffer holds the whole log */
    } else {
        if (size >= FUZZ_HEAD)
            clear_the_way((fuzz_head *)data, random);
        choose_parts(&scale, room, random);
    }
    if (extras.mark[0])
        size = prepend(data, size, &extras);
    memmove(data + SCALE_SIZE, data, size);
    scale_store(data, &scale);
    return SCALE_SIZE + size;
}
