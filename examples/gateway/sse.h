/* The format of a server-sent event. */
#ifndef GATEWAY_SSE_H
#define GATEWAY_SSE_H

#include <event2/buffer.h>

/* Appends an event whose data is the text as a JSON string. A carriage return or a newline would
 * end the data, and let a log forge events, so they are escaped with the other control characters.
 * Bytes that are not UTF-8, which a JSON library would refuse, are kept as they are. */
void sse_append(struct evbuffer *output, const char *name, const void *text, size_t size);

#endif
