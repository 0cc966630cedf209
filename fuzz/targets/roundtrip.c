/* Frames that are encoded come back as they were. The body is a list of five-byte records, a stream
 * and a length, so frames of up to 4 GiB are tried. They cost nothing, as every payload lies in
 * address space that cannot be read.
 *
 * settings[0]         if odd, a header's end arrives with its payload
 * settings[1]         if odd, pieces are put back
 * settings[2]         if not 0, the last frame is tried again with a limit within 1 of its length
 * extras.settings[0]  if odd, it is also read by a pump, or as raw input if this is 3 modulo 4 */
#include <sys/mman.h>

#include "fuzz/harness/harness.h"
#include "unmux_pump.h"

enum {
    RECORD = 5,
    MAX_FRAMES = 16,
    READABLE = 1 << 16 /* whole pages, of any size */
};

/* Where size_t allows, a read is longer than 32 bits can count. */
static const size_t longest_read = (size_t)(SIZE_MAX > UINT32_MAX ? (1ULL << 32) + 16 : 1 << 26);
static uint8_t *header;
static uint8_t *payload; /* right after it, and unreadable */

typedef struct frame {
    unmux_stream stream;
    uint32_t length;
} frame;

static void map_wire(void)
{
    uint8_t *map = mmap(NULL, READABLE + longest_read, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    CHECK(map != MAP_FAILED && mprotect(map, READABLE, PROT_READ | PROT_WRITE) == 0);
    payload = map + READABLE;
    header = payload - UNMUX_HEADER_SIZE;
}

/* Takes a piece of a frame that has `left` bytes to go, and returns how many it kept. */
static uint32_t take(fuzz_input *input, unmux_decoder *d, unmux_input in, frame f, uint32_t left)
{
    const uint8_t *end = in.data + in.size;
    const size_t offered = (size_t)(end - payload);
    const size_t size = MIN(offered, left);
    size_t taken = input->head.settings[1] & 1 && left == f.length ? fuzz_choose(input) + 1U : size;
    unmux_piece piece;

    NOTE("Read, size %zu, with %zu of the payload to go", in.size, (size_t)left);
    CHECK(unmux_next(d, &in, &piece));
    CHECK(piece.data == payload);
    CHECK_EQ(piece.size, size);
    CHECK_EQ(piece.stream, f.stream);
    CHECK_EQ(piece.first, left == f.length);
    CHECK_EQ(piece.last, left == size);
    if (taken < size) {
        NOTE("Put back all but %zu", taken);
        unmux_put_back(d, &in, &piece, taken);
    } else {
        taken = size;
    }
    CHECK(in.data == payload + taken && in.data + in.size == end);
    CHECK_EQ(d->stream, f.stream);
    CHECK_EQ(d->remaining, left - taken);
    return (uint32_t)taken;
}

static void send(fuzz_input *input, unmux_decoder *d, frame f)
{
    const size_t cut = fuzz_choose(input) % UNMUX_HEADER_SIZE;
    const size_t wanted = fuzz_size(fuzz_choose(input));
    unmux_input in = {header, cut};
    unmux_piece piece;

    NOTE("Frame: stream %d, length %zu. A read cuts its header after %zu of its 8 bytes",
         (int)f.stream, (size_t)f.length, cut);
    memset(header, 0xff, UNMUX_HEADER_SIZE);
    unmux_encode_header(header, f.stream, f.length);
    CHECK(!unmux_next(d, &in, &piece));
    CHECK_EQ(unmux_finish(d), cut > 0 ? UNMUX_CUT_HEADER : UNMUX_OK);
    in.size = UNMUX_HEADER_SIZE - cut;
    if (input->head.settings[0] & 1) {
        in.size += MIN(wanted, longest_read);
    } else if (f.length > 0) {
        CHECK(!unmux_next(d, &in, &piece));
        CHECK_EQ(d->stream, f.stream);
        CHECK_EQ(d->remaining, f.length);
        CHECK_EQ(unmux_finish(d), UNMUX_CUT_PAYLOAD);
        in.size = MIN(wanted, longest_read);
    }

    /* A long payload has a middle too. */
    uint32_t left = f.length - take(input, d, in, f, f.length);
    for (size_t read = left / 2 % longest_read + 1; left > 0; read = longest_read) {
        CHECK_EQ(unmux_finish(d), UNMUX_CUT_PAYLOAD);
        left -= take(input, d, (unmux_input){payload, read}, f, left);
    }
    CHECK_EQ(unmux_finish(d), UNMUX_OK);
}

static void try_limit(frame f, uint32_t limit)
{
    const bool allowed = limit == 0 || f.length <= limit;
    unmux_decoder d = {.max_frame = limit};
    unmux_input in = {header, UNMUX_HEADER_SIZE + longest_read};
    unmux_piece piece;

    NOTE("The last frame again, with max_frame %zu", (size_t)limit);
    CHECK_EQ(unmux_next(&d, &in, &piece), allowed);
    CHECK_EQ(d.error, allowed ? UNMUX_OK : UNMUX_TOO_LONG);
    CHECK(allowed || d.offset == 0);
}

/* A host that reads one frame, with a buffer that holds all of it. */
typedef struct host {
    fuzz_input *input;
    unmux_connection connection;
    uint64_t unsent;
    uint64_t unread; /* payload that the sink has yet to take */
    bool may_refuse;
} host;

/* The header already lies at the buffer's start, and nothing else is looked at. */
static ptrdiff_t read_all(void *context, uint8_t *buffer, size_t size)
{
    host *h = context;
    const size_t got = (size_t)MIN(h->unsent, size);

    NOTE("  Read %zu of %zu bytes", got, size);
    CHECK(buffer == header && size > 0);
    h->unsent -= got;
    return (ptrdiff_t)got;
}

static size_t take_some(void *context, const unmux_piece *piece)
{
    host *h = context;
    const size_t left = h->may_refuse ? fuzz_choose(h->input) : 0;
    const size_t taken = left < piece->size ? piece->size - left : piece->size;

    CHECK_LE(piece->size, h->unread);
    h->unread -= taken;
    h->may_refuse = false;
    return taken;
}

/* The first call has a chosen budget and may be refused, and the second must finish. */
static void pump_frame(fuzz_input *input, frame f, bool raw)
{
    const uint64_t size = UNMUX_HEADER_SIZE + (uint64_t)f.length;
    host h = {.input = input, .unsent = size, .unread = raw ? size : f.length, .may_refuse = true};
    unmux_connection *c = &h.connection;
    unmux_budget budget = fuzz_choose_budget(input);

    /* A second read would start with the header again. */
    budget.bytes = MAX(budget.bytes, UNMUX_HEADER_SIZE);
    const size_t granted = budget.bytes;

    NOTE("The last frame again, through a pump%s, with a budget of %zu bytes",
         raw ? " as raw input" : "", granted);
    *c = (unmux_connection){.read = read_all,
                            .sink = take_some,
                            .context = &h,
                            .buffer = header,
                            .capacity = UNMUX_HEADER_SIZE + longest_read};
    c->decoder.mode = raw ? UNMUX_RAW : UNMUX_FRAMED;
    const unmux_action action = unmux_pump(c, &budget);

    CHECK_EQ(granted - budget.bytes, c->decoder.offset);
    CHECK_EQ(c->decoder.offset + c->input.size + h.unsent, size);
    CHECK(action != UNMUX_CALL_AGAIN || budget.bytes == 0 || budget.frames == 0);
    h.may_refuse = false;
    CHECK_EQ(unmux_pump(c, NULL),
             f.stream == UNMUX_DAEMON_ERROR && !raw ? UNMUX_CLOSE_DAEMON_ERROR : UNMUX_CLOSE_CLEAN);
    CHECK_EQ(h.unread, 0);
    CHECK_EQ(c->decoder.offset, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_input input = fuzz_parse(data, size);
    const uint64_t first_offset = fuzz_age(&input, AGE_OF_OFFSET) & INT64_MAX;
    unmux_decoder d = {.mode = input.head.mode & 1 ? UNMUX_AUTO : UNMUX_FRAMED,
                       .offset = first_offset};
    uint64_t sent = 0;
    frame f = {0};

    if (!header)
        map_wire();
    NOTE("Decoder: mode %s", d.mode == UNMUX_AUTO ? "auto" : "framed");
    for (size_t at = 0; at + RECORD <= input.size && at / RECORD < MAX_FRAMES; at += RECORD) {
        const uint8_t *r = input.body + at;

        /* The shift makes lengths of every magnitude equally likely. */
        f = (frame){(unmux_stream)(r[0] & 3),
                    (r[1] + 256U * (r[2] + 256U * (r[3] + 256U * r[4]))) >> (r[0] >> 3)};
        send(&input, &d, f);
        sent += UNMUX_HEADER_SIZE + (uint64_t)f.length;
        CHECK_EQ(d.offset, first_offset + sent);
    }
    if (sent > 0 && input.head.settings[2])
        try_limit(f, f.length - 1 + input.head.settings[2] % 3U);
    if (sent > 0 && input.extras.settings[0] % 2)
        pump_frame(&input, f, input.extras.settings[0] % 4 == 3);
    return 0;
}
