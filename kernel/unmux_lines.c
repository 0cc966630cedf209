/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_lines.h"

#include <string.h>

/* Four layers, each built on those before it: the grammar of a prefix; a line's buffer; fragments,
 * which handle every input; and whole lines, a shortcut for the usual input. */

typedef struct job {
    unmux_lines *lines;
    unmux_line_sink *sink;
    void *context;
    const unmux_decoder *decoder;
    bool refused;
} job;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The bytes up to and including the first `mark`, or 0 if there is none. */
static size_t through(uint8_t mark, const uint8_t *data, size_t size)
{
    const uint8_t *found = (const uint8_t *)memchr(data, mark, size);

    return found ? (size_t)(found - data) + 1 : 0;
}

/* memcmp() is not among the functions that a freestanding host is asked for. */
static bool same(const uint8_t *a, const uint8_t *b, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* ---- The grammar of a prefix ---- */

/* The scanner's states. Those below DETAILS are places in a timestamp. */
enum {
    DETAILS = UNMUX_SPACE_ + 1,
    KEY,
    VALUE,
    FOUND,
    ABSENT = UNMUX_NO_STAMP_
};

static bool is_alphanumeric(uint8_t c)
{
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* `key=value,key=value`, query-escaped, or nothing at all; then a space. */
static int scan_details(int state, uint8_t c)
{
    static const uint8_t marks[] = {'%', '+', '-', '.', '_', '~'};

    if (c == ' ')
        return state == KEY ? ABSENT : FOUND;
    if (c == '=')
        return state == KEY ? VALUE : ABSENT;
    if (c == ',')
        return state == VALUE ? KEY : ABSENT;
    if (is_alphanumeric(c) || memchr(marks, c, sizeof marks))
        return state == DETAILS ? KEY : state;
    return ABSENT;
}

static const uint8_t usual_stamp[] = UNMUX_LOCAL_TIME_ "Z "; /* as dockerd spells it */
#define USUAL_SIZE (sizeof usual_stamp - 1)

static uint64_t word_at(const uint8_t *data)
{
    uint64_t word;

    memcpy(&word, data, sizeof word);
    return word;
}

/* Tests eight bytes at once. Adding 0x7f sets the top bit of each that differs from the pattern,
 * and adding 9 less spares the digits. */
static inline uint64_t misfits(const uint8_t *data, size_t at)
{
    const uint64_t each = UINT64_MAX / 0xff, pattern = word_at(usual_stamp + at);
    const uint64_t digits = ~((pattern ^ '0' * each) + 0x7f * each) >> 7 & each;
    const uint64_t difference = word_at(data + at) ^ pattern;

    return (difference | (difference + (0x7f * each - 9 * digits))) & 0x80 * each;
}

static inline bool has_usual_stamp(const uint8_t *data, size_t size)
{
    return size >= USUAL_SIZE && !(misfits(data, 0) | misfits(data, 8) | misfits(data, 16) |
                                   misfits(data, USUAL_SIZE - 8));
}

/* Runs the scanner until it decides or the bytes end. Returns how many could be a prefix. */
static size_t scan(const unmux_lines *lines, int *state, const uint8_t *data, size_t size)
{
    size_t i = 0;

    if (*state == 0 && !lines->timestamps) {
        *state = DETAILS;
    } else if (*state == 0 && has_usual_stamp(data, size)) {
        *state = UNMUX_SPACE_;
        i = USUAL_SIZE - 1;
    }
    for (; i < size && *state != FOUND; i++) {
        const uint8_t c = data[i];

        *state = *state < DETAILS ? unmux_scan_stamp_(*state, c) : scan_details(*state, c);
        if (*state == ABSENT)
            break;
        if (*state == DETAILS && !lines->details)
            *state = FOUND;
    }
    return i;
}

/* ---- A line's buffer ----
 *
 * It has size_ bytes: the line's prefix_, then text not yet delivered, then held_ that may yet be a
 * fragment's prefix. continued_ says that the line's first part has been delivered. */

/* The buffer may be null, and C allows no arithmetic on that. */
static const uint8_t *text_of(const unmux_line_buffer *b)
{
    return b->data ? b->data + b->prefix_ : (const uint8_t *)"";
}

static size_t text_size(const unmux_line_buffer *b)
{
    return b->size_ - b->prefix_ - b->held_;
}

static bool is_open(const unmux_line_buffer *b)
{
    return b->size_ > b->held_ || b->continued_;
}

/* The text's size, less any UTF-8 character that its end cuts. */
static size_t whole_characters(const uint8_t *text, size_t size)
{
    for (size_t back = 1; back <= smaller(size, 3); back++) {
        const uint8_t c = text[size - back];

        if ((c & 0xc0) != 0x80)
            return c >= (back == 1 ? 0xc0 : back == 2 ? 0xe0 : 0xf0) ? size - back : size;
    }
    return size;
}

/* Removes `size` bytes at `at`. */
static void cut_out(unmux_line_buffer *b, size_t at, size_t size)
{
    b->size_ -= size;
    if (b->size_ > at)
        memmove(b->data + at, b->data + at + size, b->size_ - at);
}

static void forget_prefix(unmux_line_buffer *b)
{
    cut_out(b, 0, b->prefix_);
    b->prefix_ = 0;
}

/* Offers a part of the line whose prefix is at `prefix`. A first part's text must follow that. */
static bool offer(job *j, unmux_line_buffer *b, unmux_input prefix, unmux_input text, bool last)
{
    const unmux_stream stream = b == &j->lines->err ? UNMUX_STDERR : UNMUX_STDOUT;
    const size_t before = b->continued_ ? 0 : prefix.size;
    const unmux_line line = {text.data - before, before, text.data,   text.size,  stream,
                             !b->continued_,     last,   prefix.data, prefix.size};

    j->refused = !j->sink(j->context, &line);
    if (!j->refused)
        b->continued_ = !last;
    return !j->refused;
}

/* Offers text under the buffer's prefix. It comes from the input only if the buffer has none. */
static bool deliver(job *j, unmux_line_buffer *b, const uint8_t *text, size_t size, bool last)
{
    const unmux_input prefix = {b->prefix_ > 0 ? b->data : text, b->prefix_};

    if (!offer(j, b, prefix, (unmux_input){text, size}, last))
        return false;
    cut_out(b, b->prefix_, smaller(size, text_size(b)));
    if (last)
        forget_prefix(b);
    return true;
}

static bool deliver_buffered(job *j, unmux_line_buffer *b, size_t size, bool last)
{
    return deliver(j, b, text_of(b), size, last);
}

/* Gives up the least that it can: whole characters, or else a cut one, or else the prefix. */
static void make_room(job *j, unmux_line_buffer *b)
{
    const size_t size = text_size(b), whole = whole_characters(text_of(b), size);

    if (size > 0 || !b->continued_)
        deliver_buffered(j, b, whole > 0 ? whole : size, false);
    else
        forget_prefix(b);
}

static void append(unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    if (size > 0)
        memcpy(b->data + b->size_, data, size);
    b->size_ += size;
}

/* Takes text, up to the end of one line, with no copy if it can. Returns how much. */
static size_t take_text(job *j, unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    const size_t room = b->capacity - b->size_;
    const bool direct = b->size_ == (b->continued_ ? b->prefix_ : 0);
    const size_t reach = direct ? size : smaller(size, room), line = through('\n', data, reach);

    if (direct && (line > 0 || size > room)) {
        const size_t whole = line > 0 ? line : whole_characters(data, size);
        const size_t part = whole > 0 ? whole : size;

        return deliver(j, b, data, part, line > 0) ? part : 0;
    }
    if (room == 0) {
        make_room(j, b);
        return 0;
    }
    append(b, data, line > 0 ? line : reach);
    if (line == 0)
        return reach;
    if (deliver_buffered(j, b, text_size(b), true))
        return line;
    b->size_ -= line;
    return 0;
}

/* ---- Fragments ----
 *
 * scan_ is the scanner's state while a prefix is due. After that it is FOUND or ABSENT, and in raw
 * input fragment_ counts the text since the last prefix. */

enum {
    FRAGMENT = 16384,               /* where dockerd cuts a line */
    LONGEST_FRAGMENT = 3 * FRAGMENT /* once json-file has made each bad byte a U+FFFD */
};

/* Whether a fragment with the held prefix continues the open line. */
static bool continues(const unmux_lines *lines, const unmux_line_buffer *b)
{
    const uint8_t *next = b->data + b->size_ - b->held_;
    const bool any_time = lines->timestamps && !lines->split_stamps;
    const size_t from = any_time ? through(' ', b->data, b->prefix_) : 0;
    const size_t next_from = any_time ? through(' ', next, b->held_) : 0;

    return b->prefix_ == 0 || (b->prefix_ - from == b->held_ - next_from &&
                               same(b->data + from, next + next_from, b->prefix_ - from));
}

/* The held bytes are a prefix: a repeat to drop, or the start of a line. */
static bool accept_prefix(job *j, unmux_line_buffer *b)
{
    if (is_open(b) && continues(j->lines, b))
        b->size_ -= b->held_;
    else if (!is_open(b) || deliver_buffered(j, b, text_size(b), true))
        b->prefix_ = b->held_;
    else
        return false;
    b->held_ = b->fragment_ = 0;
    return true;
}

/* Takes bytes where a prefix is due, and returns how many. */
static size_t take_prefix(job *j, unmux_line_buffer *b, const unmux_piece *piece, size_t longest)
{
    const size_t reach = smaller(piece->size, b->capacity - b->held_);
    int state = b->scan_;
    const size_t size = scan(j->lines, &state, piece->data, reach);

    if (state != FOUND && (size < piece->size || piece->last))
        state = ABSENT;
    if (b->size_ == 0 && !b->continued_ && state >= FOUND) { /* a line that may need no copy */
        const unmux_input prefix = {piece->data, state == FOUND ? size : 0};
        const uint8_t *text = prefix.data + prefix.size;
        const size_t line = through('\n', text, smaller(piece->size - prefix.size, longest));

        if (line > 0 && !offer(j, b, prefix, (unmux_input){text, line}, true))
            return 0;
        if (line > 0 || state == ABSENT) {
            b->scan_ = ABSENT;
            return prefix.size + line;
        }
    }
    if (size > b->capacity - b->size_) {
        make_room(j, b);
        return 0;
    }
    append(b, piece->data, size);
    b->held_ += size;
    if (state == FOUND && !accept_prefix(j, b)) {
        b->size_ -= size;
        b->held_ -= size;
        return 0;
    }
    b->scan_ = (uint8_t)state;
    return size;
}

static size_t take_framed(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    const size_t taken = b->scan_ < FOUND ? take_prefix(j, b, piece, SIZE_MAX)
                                          : take_text(j, b, piece->data, piece->size);

    if (b->scan_ == ABSENT)
        b->held_ = 0; /* it was text all along */
    if (piece->last && taken == piece->size)
        b->scan_ = 0;
    return taken;
}

/* Whether the daemon has lengthened this raw fragment, so that its end must be searched for. */
static bool is_overdue(const unmux_line_buffer *b)
{
    return b->fragment_ >= FRAGMENT && b->fragment_ <= LONGEST_FRAGMENT && b->prefix_ > 1 &&
           b->prefix_ <= b->capacity / 2;
}

/* Turns held bytes into text, until those that are left could start an overdue repeat. */
static void release(unmux_line_buffer *b)
{
    for (; b->held_ > 0; b->held_--, b->fragment_++)
        if (is_overdue(b) && b->held_ < b->prefix_ &&
            same(b->data + b->size_ - b->held_, b->data, b->held_))
            return;
}

/* Takes raw bytes in search of an overdue repeat of the line's prefix, and returns how many. */
static size_t take_overdue(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    const uint8_t c = piece->data[0];

    if (b->size_ == b->capacity) {
        make_room(j, b);
        return 0;
    }
    if (c != b->data[b->held_]) {
        b->held_--;
        b->fragment_++;
        release(b);
        return 0;
    }
    append(b, &c, 1);
    if (++b->held_ == b->prefix_) {
        accept_prefix(j, b); /* it drops a repeat, which cannot fail */
        b->scan_ = FOUND;
    }
    return 1;
}

/* How many of the piece's bytes come before the next place where a prefix could start. */
static size_t sure_text(const unmux_line_buffer *b, const unmux_piece *piece)
{
    if (b->scan_ == FOUND)
        return smaller(piece->size, FRAGMENT - b->fragment_);
    if (!is_overdue(b))
        return piece->size;
    const size_t reach = smaller(piece->size, FRAGMENT);
    const size_t start = b->held_ > 0 ? 1 : through(b->data[0], piece->data, reach);

    return start > 0 ? start - 1 : reach;
}

static size_t take_raw(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    size_t taken;

    if (b->scan_ < FOUND) {
        taken = take_prefix(j, b, piece, FRAGMENT);
        if (b->scan_ == ABSENT)
            release(b);
    } else if ((taken = sure_text(b, piece)) > 0) {
        taken = take_text(j, b, piece->data, taken);
        b->fragment_ += smaller(taken, SIZE_MAX - b->fragment_);
    } else {
        taken = take_overdue(j, b, piece);
    }
    if (taken > 0 && piece->data[taken - 1] == '\n')
        b->fragment_ = b->scan_ = 0;
    else if (b->scan_ == FOUND && b->fragment_ == FRAGMENT)
        b->scan_ = 0;
    return taken;
}

static size_t take_message(job *j, const unmux_piece *p)
{
    const unmux_line line = {p->data,  0,       p->data, p->size, p->stream,
                             p->first, p->last, p->data, 0};

    j->refused = !j->sink(j->context, &line) && p->size > 0;
    return j->refused ? 0 : p->size;
}

/* A drain's sink. It delivers at most one line and leaves the rest, so that each is charged to the
 * budget. If it takes nothing, and was not refused, it has still changed state. */
static size_t take_piece(void *context, const unmux_piece *piece)
{
    job *j = (job *)context;
    unmux_line_buffer *b = piece->stream == UNMUX_STDERR ? &j->lines->err : &j->lines->out;

    if (piece->stream == UNMUX_DAEMON_ERROR)
        return take_message(j, piece);
    if (piece->size == 0)
        return 0;
    if (!j->lines->timestamps && !j->lines->details)
        return take_text(j, b, piece->data, piece->size);
    return j->decoder->mode == UNMUX_RAW ? take_raw(j, b, piece) : take_framed(j, b, piece);
}

/* ---- Whole lines ---- */

/* Call between frames. Delivers those that lie whole in the input and are one new line each, and
 * leaves the first that is anything else. */
static inline void take_whole_lines(job *j, unmux_decoder *d, unmux_input *in, unmux_budget *budget,
                                    bool prefixed)
{
    const unmux_lines *lines = j->lines;
    const unsigned streams = (is_open(&lines->out) ? 0U : 3U) | (is_open(&lines->err) ? 0U : 4U);
    const size_t longest_prefix = smaller(lines->out.capacity, lines->err.capacity);
    const size_t longest = d->max_frame > 0 ? d->max_frame : SIZE_MAX;
    const uint8_t *h = in->data, *const end = h + smaller(in->size, budget->bytes);
    unmux_line line = {NULL, 0, NULL, 0, UNMUX_STDOUT, true, true, NULL, 0};
    size_t frames = budget->frames;

    while (frames > 0 && end - h > UNMUX_HEADER_SIZE) {
        const uint8_t *payload = h + UNMUX_HEADER_SIZE;
        const uint32_t stream = unmux_read_stream_(h);
        const size_t length = unmux_read_length_(h + UNMUX_LENGTH_AT_);
        size_t prefix = 0;

        if (stream > UNMUX_STDERR || !(streams >> stream & 1) ||
            length - 1 >= smaller((size_t)(end - payload), longest))
            break;
        if (prefixed) {
            const size_t reach = smaller(length, longest_prefix);
            int state = 0;

            if (!lines->details && has_usual_stamp(payload, reach))
                prefix = USUAL_SIZE;
            else if (prefix = scan(lines, &state, payload, reach), state != FOUND)
                break;
        }
        if (memchr(payload + prefix, '\n', length - prefix) != payload + length - 1)
            break;
        line.prefix = line.line_prefix = payload;
        line.prefix_size = line.line_prefix_size = prefix;
        line.text = payload + prefix;
        line.text_size = length - prefix;
        line.stream = (unmux_stream)(stream + !stream);
        frames--;
        if (!j->sink(j->context, &line)) {
            j->refused = true;
            break;
        }
        d->stream = (uint8_t)stream;
        h = payload + length;
    }

    const size_t used = (size_t)(h - in->data);
    d->offset += used;
    *in = (unmux_input){h, in->size - used};
    *budget = (unmux_budget){budget->bytes - used, frames};
}

/* Lets the fragment layer see one piece. */
static unmux_status take_one_piece(job *j, unmux_decoder *d, unmux_input *in, unmux_budget *budget)
{
    const size_t later = budget->frames - (budget->frames > 0);

    budget->frames -= later;
    const unmux_status status = unmux_drain(d, in, budget, take_piece, j);
    budget->frames += later;
    return status;
}

unmux_status unmux_drain_lines(unmux_decoder *d, unmux_input *in, unmux_budget *budget,
                               unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    unmux_budget unlimited = {SIZE_MAX, SIZE_MAX};
    job j = {lines, sink, context, d, false};

    if (!budget)
        budget = &unlimited;
    for (;;) {
        if (in->size > 0 && d->mode == UNMUX_FRAMED && unmux_finish(d) == UNMUX_OK)
            take_whole_lines(&j, d, in, budget, lines->timestamps || lines->details);
        const unmux_status status = j.refused ? UNMUX_BLOCKED : take_one_piece(&j, d, in, budget);

        if (j.refused || status == UNMUX_NEED_INPUT || status == UNMUX_FAILED)
            return status;
        if (budget->bytes == 0 || budget->frames == 0)
            return UNMUX_YIELDED;
    }
}

static bool flush(job *j, unmux_line_buffer *b)
{
    const size_t size = whole_characters(text_of(b), text_size(b));

    return size == 0 || deliver_buffered(j, b, size, false);
}

bool unmux_flush_lines(unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, NULL, false};

    return flush(&j, &lines->out) && flush(&j, &lines->err);
}

static bool finish(job *j, unmux_line_buffer *b)
{
    b->held_ = 0;
    return !is_open(b) || deliver_buffered(j, b, text_size(b), true);
}

bool unmux_finish_lines(unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, NULL, false};

    return finish(&j, &lines->out) && finish(&j, &lines->err);
}
