/* The kernel's queue, for queue.js, which provides the memory for the nodes. */
#include "unmux_queue.h"

/* Imported. Neither may throw, since an exception would leave the queue in the middle of a turn. */
double host_milliseconds(void);
bool host_visit(unmux_node *node, size_t *bytes, size_t *frames);

static unmux_queue queue;

size_t node_size(void)
{
    return sizeof(unmux_node);
}

void wake(unmux_node *node)
{
    node->context = node;
    unmux_queue_wake(&queue, node);
}

static uint64_t now(void)
{
    return (uint64_t)(host_milliseconds() * 1e6);
}

static unmux_status serve(void *node, unmux_budget *budget)
{
    return host_visit(node, &budget->bytes, &budget->frames) ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}

/* Returns whether to call it again. */
bool turn(uint32_t nanoseconds)
{
    return unmux_queue_turn_for(&queue, nanoseconds, now, serve);
}
