#include "listeners.h"

#include <string.h>
#include <sys/queue.h>

#include "memory.h"

#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

enum {
    BUCKETS = 1 << 14
};

typedef struct entry {
    LIST_ENTRY(entry) link;
    uint64_t hash;
    container *container; /* null until it is in the table */
} entry;

typedef struct listener {
    entry by_argument; /* a name, or an ID or the start of one */
    entry by_id;
    char id[LONGEST_ID + 1];
    uint64_t last_event;
} listener;

static LIST_HEAD(, entry) table[BUCKETS];
static uint64_t event_count;

/* FNV-1a, so that one pass hashes every start of an ID. */
static uint64_t extend(uint64_t hash, char next)
{
    return (hash ^ (uint8_t)next) * UINT64_C(0x100000001b3);
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = EMPTY_HASH;

    for (; *text; text++)
        hash = extend(hash, *text);
    return hash;
}

static void insert(entry *e, container *c, const char *key)
{
    if (e->container)
        LIST_REMOVE(e, link);
    e->container = c;
    e->hash = hash_of(key);
    LIST_INSERT_HEAD(&table[e->hash % BUCKETS], e, link);
}

void listeners_update(container *c)
{
    if (!c->listener) {
        c->listener = needed(calloc(1, sizeof *c->listener));
        insert(&c->listener->by_argument, c, c->machine.settings.name);
    }
    if (strcmp(c->listener->id, c->machine.id) != 0) {
        memcpy(c->listener->id, c->machine.id, sizeof c->listener->id);
        insert(&c->listener->by_id, c, c->machine.id);
    }
}

static void notify(uint64_t hash, const event *e)
{
    for (entry *at = LIST_FIRST(&table[hash % BUCKETS]); at; at = LIST_NEXT(at, link)) {
        container *c = at->container;

        if (at->hash != hash || c->listener->last_event == event_count)
            continue;
        c->listener->last_event = event_count;
        machine_event(&c->machine, e);
        c->wake(c);
    }
}

void listeners_notify(const event *e)
{
    uint64_t start_of_id = EMPTY_HASH;

    event_count++;
    notify(hash_of(e->name), e);
    for (const char *at = e->id; *at; at++) {
        start_of_id = extend(start_of_id, *at);
        notify(start_of_id, e);
    }
}
