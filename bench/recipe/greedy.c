/* Linked with --wrap, this makes the recipe's callback greedy: it decodes all that it is handed. */
#include "unmux_pump.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker chooses the name */
bool __wrap_unmux_feed(unmux_connection *connection, const void *data, size_t size)
{
    connection->input = (unmux_input){data, size};
    unmux_pump(connection, NULL);
    return true;
}
