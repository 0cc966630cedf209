#include "line_oracle.h"

static unmux_line_buffer make_buffer(const fuzz_input *input, uint8_t setting, size_t least)
{
    const size_t age = fuzz_age_in_memory(input, AGE_OF_BUFFER);
    size_t size = fuzz_capacity(input, setting);

    if (!input->full_read)
        size--; /* so that it can be 0 */
    size = MAX(size, least);
    if (size + age == 0)
        return (unmux_line_buffer){0};
    return (unmux_line_buffer){.data = fuzz_alloc_enlarged(size, age), .capacity = size + age};
}

void open_lines(line_oracle *o, unmux_lines *lines, const fuzz_input *input, const ref_stream *ref,
                size_t least)
{
    const uint8_t *set = input->head.settings;

    *lines = (unmux_lines){.timestamps = set[0] & TIMESTAMPS,
                           .details = set[0] & DETAILS,
                           .split_stamps = set[0] & SPLIT_STAMPS};
    *o = (line_oracle){.messages.ref = ref};
    for (int i = 0; i < 2; i++) {
        unmux_line_buffer *buffer = i ? &lines->err : &lines->out;
        expected_lines *e = &o->streams[i];

        *buffer = make_buffer(input, set[1 + i], least);
        e->ref = (ref_lines){.stream = ref,
                             .of_stderr = i,
                             .timestamps = lines->timestamps,
                             .details = lines->details,
                             .split_stamps = lines->split_stamps,
                             .capacity = buffer->capacity,
                             .room = fuzz_scratch(input->size)};
        e->more = ref_next_line(&e->ref, &e->line);
    }
    NOTE("Lines: timestamps %d, details %d, split_stamps %d; buffers of %zu and %zu bytes",
         lines->timestamps, lines->details, lines->split_stamps, lines->out.capacity,
         lines->err.capacity);
}

static void expect_prefix(const expected_lines *e, const unmux_line *line)
{
    const ref_line *want = &e->line;
    const bool remembers_prefix = line->first || e->done < want->forgets_at;

    CHECK_EQ(line->prefix_size, line->first ? want->prefix_size : 0);
    CHECK_BYTES(line->prefix, want->start, line->prefix_size);
    CHECK(line->text == line->prefix + line->prefix_size);
    CHECK_EQ(line->line_prefix_size, remembers_prefix ? want->prefix_size : 0);
    if (line->first)
        CHECK(line->line_prefix == line->prefix);
    else
        CHECK_BYTES(line->line_prefix, want->start, line->line_prefix_size);
}

/* A part has ended short of its line's end. */
static void expect_good_cut(const expected_lines *e, bool flushing)
{
    const ref_line *want = &e->line;
    const size_t prefixes = want->prefix_size + want->next_prefix;

    CHECK(flushing || prefixes + want->text_size > e->ref.capacity);
    CHECK(!want->end || e->done < want->text_size);
    if (prefixes + 4 <= e->ref.capacity && e->done < want->text_size &&
        want->text[e->done] >> 6 == 2)
        CHECK_EQ(ref_cut_character(want->text, e->done), 0);
}

static void expect_text(expected_lines *e, const unmux_line *line, bool flushing)
{
    CHECK(e->more);
    CHECK_EQ(line->first, !e->open);
    expect_prefix(e, line);
    CHECK_LE(line->text_size, e->line.text_size - e->done);
    CHECK_BYTES(line->text, e->line.text + e->done, line->text_size);
    e->done += line->text_size;
    e->total += line->text_size;
    e->open = !line->last;
    if (line->last) {
        CHECK_EQ(e->done, e->line.text_size);
        e->more = ref_next_line(&e->ref, &e->line);
        e->done = 0;
    } else {
        CHECK(line->text_size > 0 || (line->prefix_size > 0 && !flushing));
        expect_good_cut(e, flushing);
    }
}

void expect_line(line_oracle *o, const unmux_line *line)
{
    NOTE("  Line on stream %d: %zu bytes of prefix, %zu of text, first %d, last %d", line->stream,
         line->prefix_size, line->text_size, line->first, line->last);
    CHECK(line->text != NULL);
    if (line->stream == UNMUX_DAEMON_ERROR) {
        const unmux_piece piece = {line->text, line->text_size, line->stream, line->first,
                                   line->last};

        CHECK(line->prefix == line->text && line->prefix_size == 0 && line->line_prefix_size == 0);
        skip_to_message(&o->messages);
        expect_piece(&o->messages, &piece, piece.size);
    } else {
        CHECK(line->stream == UNMUX_STDOUT || line->stream == UNMUX_STDERR);
        expect_text(&o->streams[line->stream == UNMUX_STDERR], line, o->flushing);
    }
}

void expect_lines_before(const line_oracle *o, const uint8_t *place)
{
    for (const expected_lines *e = o->streams; e < o->streams + 2; e++)
        CHECK(!e->line.end || e->line.end > place);
}

/* What a flush may keep back of a line: bytes that may yet be a prefix, and a cut character. */
static size_t kept_back(const ref_line *line)
{
    if (line->end)
        return 0;
    return line->undecided + ref_cut_character(line->text, line->text_size - line->undecided);
}

void expect_flushed(const line_oracle *o, const ref_stream *so_far)
{
    for (const expected_lines *e = o->streams; e < o->streams + 2; e++) {
        ref_lines again = e->ref;
        size_t text = 0;
        size_t kept = 0;

        again.stream = so_far;
        again.room = fuzz_scratch(so_far->offset);
        again.frame = 0;
        again.at = 0;
        again.interrupted = false;
        for (ref_line line; ref_next_line(&again, &line); text += line.text_size)
            kept = kept_back(&line);
        CHECK_LE(text - kept, e->total);
    }
}

void expect_no_more_lines(line_oracle *o)
{
    CHECK(!skip_to_message(&o->messages));
    CHECK(!o->streams[0].more && !o->streams[1].more);
}
