/* The example gateway's rival, linked in place of examples/common/turns.c. In each pass of the
 * loop it drains all that has arrived, with no budget. Everything else is the same, so it too
 * writes to each client at most once a pass. */
#include "examples/common/checked.h"
#include "examples/common/turns.h"

enum {
    MAX_READY = 65536
};

static unmux_node *ready[MAX_READY]; /* a removed one leaves a null */
static size_t count;
static struct event *pass_end;
static unmux_serve *serve_node;

static void drain_all(evutil_socket_t fd, short events, void *context)
{
    (void)fd;
    (void)events;
    (void)context;
    for (size_t i = 0; i < count; i++) {
        if (ready[i])
            serve_node(ready[i]->context, NULL);
    }
    count = 0;
}

void turns_init(struct event_base *base, uint64_t turn_ns, unmux_serve *serve)
{
    (void)turn_ns;
    pass_end = checked(event_new(base, -1, 0, drain_all, NULL));
    serve_node = serve;
}

void turns_wake(unmux_node *node)
{
    if (count == MAX_READY)
        errx(EXIT_FAILURE, "too many logs");
    ready[count++] = node;
    event_active(pass_end, 0, 0);
}

void turns_remove(unmux_node *node)
{
    for (size_t i = 0; i < count; i++) {
        if (ready[i] == node)
            ready[i] = NULL;
    }
}
