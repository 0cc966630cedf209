#include "listeners.h"

#include <string.h>
#include <sys/queue.h>

#include "hash.h"
#include "memory.h"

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

static void insert(entry *e, container *c, const char *key)
{
    if (e->container)
        LIST_REMOVE(e, link);
    e->container = c;
    e->hash = hash_text(key);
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
    notify(hash_text(e->name), e);
    for (const char *at = e->id; *at; at++) {
        start_of_id = hash_bytes(start_of_id, at, 1);
        notify(start_of_id, e);
    }
}
