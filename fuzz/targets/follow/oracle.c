#include "oracle.h"

#include "fuzz/model/check.h"

void oracle_open(oracle *o, const model_daemon *d, int64_t since)
{
    memset(o, 0, offsetof(oracle, line));
    o->daemon = d;
    o->since = since;
}

static int count_copies(const model_container *c, int number)
{
    int copies = 1;

    while (number + copies < c->size && c->log[number + copies].kind == TWIN)
        copies++;
    return copies;
}

/* If the daemon left out the start of its line, that is a loss, which oracle_close() judges. */
static bool continues_shown(const account *a, const model_container *c, const model_record *r)
{
    return r->continues && a->shown[daemon_record_before(c, r->number)->number] > 0;
}

/* Checks the record at the start of the text, and returns how much of the text is that record's. */
static size_t see_record(oracle *o, int stream, const char *text, size_t size, bool starts_line,
                         bool after_stamp)
{
    static char wanted[LONGEST_WIRE];
    char *end;

    if (o->reported && !memchr(text, '>', size)) /* it was cut short, or follows a gap */
        return size;
    if (o->reported && starts_line && text[0] != '<') /* its start was shown before the gap */
        return strcspn(text, "<");
    CHECK(text[0] == '<');
    const long index = strtol(text + 1, &end, 10);
    const long number = strtol(end + 1, NULL, 10);

    CHECK(index >= 0 && index < o->daemon->count);
    const model_container *c = &o->daemon->containers[index];
    account *a = &o->accounts[index];

    CHECK(number >= 0 && number < c->size);
    const model_record *r = &c->log[number];
    const size_t wanted_size = daemon_text(o->daemon, c, (int)number, wanted);
    const bool lacks_newline = size + 1 == wanted_size && wanted[size] == '\n';
    const size_t taken = lacks_newline || (o->reported && size < wanted_size) ? size : wanted_size;
    const bool follows_last = a->last_shown[stream] > 0 && !o->reported && o->since == 0;

    CHECK_LE(taken, size);
    CHECK_BYTES(text, wanted, taken);
    CHECK_EQ(r->stream == UNMUX_STDERR, stream);
    CHECK_LE(a->first_allowed, number + count_copies(c, (int)number) - 1);
    CHECK(r->time >= o->since || o->daemon->since_seeks || after_stamp);

    const bool repeated = ++a->shown[number] > count_copies(c, (int)number);
    const bool out_of_order = number + 1 < a->last_shown[stream];
    const bool split = starts_line && follows_last && continues_shown(a, c, r);
    const bool joined = !starts_line && !r->continues && !o->daemon->podman && !after_stamp;

    CHECK(!repeated);
    CHECK(!out_of_order);
    CHECK(!split);
    CHECK(!joined);
    a->last_shown[stream] = (int)number + 1;
    return taken;
}

static void end_line(oracle *o, int stream)
{
    const char *line = o->line[stream];
    const size_t size = o->size[stream];

    o->line[stream][size] = '\0';
    for (size_t at = 0; at < size;) {
        /* A timestamp may stay in a TTY's line, but only with a report. */
        const bool has_stamp = o->daemon->tty && o->reported && line[at] == '1' && at > 0;

        if (has_stamp)
            at += strcspn(line + at, "<");
        if (at < size)
            at += see_record(o, stream, line + at, size - at, at == 0, has_stamp);
    }
    o->size[stream] = 0;
}

void oracle_see_line(oracle *o, const unmux_line *line)
{
    const int stream = line->stream == UNMUX_STDERR;

    NOTE("    shown: %.*s", line->text_size < 8 ? (int)line->text_size - 1 : 8, line->text);
    if (line->first)
        end_line(o, stream);
    CHECK_LE(o->size[stream] + line->text_size + 1, sizeof o->line[stream]);
    memcpy(o->line[stream] + o->size[stream], line->text, line->text_size);
    o->size[stream] += line->text_size;
    if (line->last)
        end_line(o, stream);
}

int oracle_first_unshown(const oracle *o, const model_container *c)
{
    const account *a = &o->accounts[c - o->daemon->containers];

    for (int i = a->first_owed; i < c->size; i++) {
        const model_record *r = &c->log[i];
        const int first_copy = r->number > a->first_owed ? r->number : a->first_owed;

        if (r->kind != DAMAGE && r->time >= o->since && a->shown[r->number] <= i - first_copy)
            return i;
    }
    return c->size;
}

/* Every tail that a client would try is then empty, with no error. */
static bool looks_empty(const model_daemon *d, const model_container *c)
{
    return d->hides_errors && c->log[c->oldest].kind == DAMAGE &&
           c->log[c->size - 1].kind == DAMAGE;
}

void oracle_close(oracle *o)
{
    end_line(o, 0);
    end_line(o, 1);
    for (int i = 0; i < o->daemon->count && !o->reported; i++) {
        const model_container *c = &o->daemon->containers[i];
        const account *a = &o->accounts[i];
        const int unshown = oracle_first_unshown(o, c);
        const int owed_runs = a->known_runs < c->named_runs ? a->known_runs : c->named_runs;
        const bool lost_in_silence = unshown < c->size && c->log[unshown].run <= owed_runs &&
                                     !(a->end_was_lost && c->removed) && !looks_empty(o->daemon, c);

        NOTE("Container %d: %d records, of which %d is the first not shown", i, c->size, unshown);
        CHECK(!lost_in_silence);
    }
}
