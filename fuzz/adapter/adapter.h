/* What you write to put your own decoder in a campaign. example.c is a whole one. */
#ifndef FUZZ_ADAPTER_H
#define FUZZ_ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Points at the next read, which is valid until the next call. Returns its size, or 0 at the end.
 */
typedef size_t adapter_source(const uint8_t **data);

/* Takes payload, in pieces of any size: stream 0 or 1 is stdout, 2 stderr, 3 a daemon's message. */
typedef void adapter_sink(int stream, const void *data, size_t size);

/* Decodes one framed stream with a new decoder, and frees it. Returns false if the decoder reported
 * an error: the stream was malformed or truncated, or held a daemon's message. */
bool adapter_decode(adapter_source *source, adapter_sink *sink);

/* Whether the decoder claims to refuse bad headers and truncation. If not, what it does from such a
 * fault on is checked only by the sanitizers. */
extern const bool adapter_is_strict;

#ifdef __cplusplus
}
#endif

#endif
