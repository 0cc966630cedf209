/* Writes logs as a daemon cuts them into fragments, with small flaws. */
#include "corpus/random.h"
#include "mutator.h"

enum {
    LONGEST_PREFIX = 640,
    FALSE_START = 4,
    LONGEST_TEXT = 80,
    LONGEST_RECORD = UNMUX_HEADER_SIZE + FALSE_START + LONGEST_PREFIX + LONGEST_TEXT,

    /* The head's first setting, as the lines target reads it. */
    TIMESTAMPS = 1,
    DETAILS = 2,
    RUNS = 32,

    /* With RUNS, these stand for 8 bytes less than 16 KiB and 48 KiB of text. */
    SHORT_RUN = 0xfe,
    LONG_RUN = 0xff
};

typedef struct buffer {
    uint8_t *data;
    size_t size;
} buffer;

typedef struct writer {
    uint64_t *random;
    uint8_t flags;
    bool raw;
    buffer prefix; /* the last that was written whole */
    buffer log;
} writer;

static uint32_t below(const writer *w, size_t bound)
{
    return random_below(w->random, (uint32_t)bound);
}

static void put_byte(buffer *b, uint8_t byte)
{
    b->data[b->size++] = byte;
}

static void put_string(buffer *b, const char *string)
{
    while (*string)
        put_byte(b, (uint8_t)*string++);
}

/* Each is valid in a key or a value, and they include the ends of each range that is. */
static void put_letters(const writer *w, buffer *b, size_t count)
{
    static const char letters[] = "amzAMZ059%+-._~";
    const uint8_t letter = (uint8_t)letters[below(w, sizeof letters - 1)];

    memset(b->data + b->size, letter, count);
    b->size += count;
}

static void put_timestamp(const writer *w, buffer *b)
{
    static const char *const ends[] = {".123456789Z ",      ".123456789Z ", ".999999999Z ",
                                       ".000000000Z ",      ".5Z ",         "Z ",
                                       ".123456789-07:00 ", "+01:00 "};

    put_string(b, "2026-01-02T03:04:05");
    put_string(b, ends[below(w, sizeof ends / sizeof *ends)]);
}

static void put_details(const writer *w, buffer *b)
{
    const uint32_t pairs = below(w, 4);

    for (uint32_t i = 0; i < pairs; i++) {
        if (i > 0)
            put_byte(b, ',');
        put_letters(w, b, 1 + below(w, 3));
        put_byte(b, '=');
        put_letters(w, b, below(w, 3 + (512 >> below(w, 10)) / pairs));
    }
    put_byte(b, ' ');
}

static void renew_prefix(writer *w)
{
    w->prefix.size = 0;
    if (w->flags & TIMESTAMPS)
        put_timestamp(w, &w->prefix);
    if (w->flags & DETAILS)
        put_details(w, &w->prefix);
}

/* Anywhere in the prefix, but often near its end. */
static size_t some_place(const writer *w)
{
    const size_t size = w->prefix.size;
    const size_t reach = size > 4 && below(w, 2) ? 4 : size;

    return size - 1 - below(w, reach);
}

static void put_prefix(writer *w)
{
    if (below(w, 8) == 0)
        renew_prefix(w);
    uint8_t *copy = memcpy(w->log.data + w->log.size, w->prefix.data, w->prefix.size);
    const size_t at = some_place(w);
    size_t size = w->prefix.size;

    switch (below(w, 12)) {
    case 0:
    case 1:
    case 2: /* mostly still valid */
        copy[at] ^= 1;
        break;
    case 3:
        copy[at] ^= (uint8_t)(1 << below(w, 8));
        break;
    case 4:
        copy[at] = (uint8_t)below(w, 128);
        break;
    case 5:
        size--;
        memmove(copy + at, copy + at + 1, size - at);
        break;
    case 6:
        size = below(w, 2) ? at : 0;
        break;
    case 7: /* a false start, which may overlap the real one */
        w->log.size += 1 + below(w, size < FALSE_START ? size : FALSE_START);
        memcpy(w->log.data + w->log.size, w->prefix.data, size);
        break;
    default:
        break;
    }
    w->log.size += size;
}

/* Makes a raw fragment end at or near a place where its next prefix may start. */
static void put_run(writer *w)
{
    if (below(w, 4) == 0) { /* or far beyond the last such place */
        put_byte(&w->log, LONG_RUN);
        put_byte(&w->log, SHORT_RUN);
    }
    put_byte(&w->log, below(w, 3) ? SHORT_RUN : LONG_RUN);
    put_letters(w, &w->log, below(w, 2) ? 8 : 6 + below(w, 5));
}

static void put_text(writer *w)
{
    static const char *const words[] = {
        "text", "x", " ", "2", "\r", "\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80", "\xbf", "\n"};

    if (w->raw && w->flags & RUNS && below(w, 3)) {
        put_run(w);
        if (below(w, 4))
            return;
    }
    for (uint32_t count = below(w, 2U << below(w, 4)); count > 0; count--)
        put_string(&w->log, words[below(w, sizeof words / sizeof *words)]);
    if (below(w, 4) == 0)
        put_byte(&w->log, '\n');
}

static void put_record(writer *w, uint8_t stream)
{
    uint8_t *header = w->log.data + w->log.size;

    if (!w->raw)
        w->log.size += UNMUX_HEADER_SIZE;
    const size_t start = w->log.size;

    put_prefix(w);
    put_text(w);
    if (w->raw)
        return;
    const size_t length = w->log.size - start;

    memset(header, 0, UNMUX_HEADER_SIZE);
    header[0] = stream;
    header[6] = (uint8_t)(length >> 8);
    header[7] = (uint8_t)length;
}

/* All that the log needs, or about one or two prefixes. */
static uint8_t some_capacity(const writer *w)
{
    const size_t capacity = w->prefix.size * (1 + below(w, 2)) + below(w, 8);

    return below(w, 2) && capacity < 192 ? (uint8_t)capacity : 0;
}

static void set_head(const writer *w, fuzz_head *head)
{
    head->mode = w->raw ? UNMUX_RAW : UNMUX_FRAMED;
    if (below(w, 4) == 0)
        head->mode = UNMUX_AUTO;
    head->limit = 0;
    head->settings[0] = w->flags;
    head->settings[1] = some_capacity(w);
    head->settings[2] = some_capacity(w);
    head->settings[3] = below(w, 2) ? 0 : (uint8_t)below(w, 64);
    if (below(w, 2))
        memset(head->choices, 0, sizeof head->choices);
}

size_t write_log(uint8_t *data, size_t size, uint64_t *random)
{
    uint8_t prefix[LONGEST_PREFIX];
    writer w = {.random = random, .prefix.data = prefix, .log = {data, FUZZ_HEAD}};
    uint8_t stream = (uint8_t)(UNMUX_STDOUT + random_below(random, 2));

    w.raw = below(&w, 3) == 0;
    w.flags = (uint8_t)(below(&w, 64) << 2 | (1 + below(&w, 3)));
    renew_prefix(&w);
    if (size < FUZZ_HEAD)
        memset(data, 0, FUZZ_HEAD);
    set_head(&w, (fuzz_head *)data);
    for (uint32_t records = 2 + below(&w, 4); records > 0; records--) {
        if (w.log.size + LONGEST_RECORD > SMALL_INPUT - FUZZ_EXTRAS)
            break;
        put_record(&w, stream);
        if (below(&w, 6) == 0)
            stream = (uint8_t)below(&w, 4);
    }
    return w.log.size;
}

bool log_is_due(uint64_t *random)
{
    return random_below(random, 16) == 0;
}
