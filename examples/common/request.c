#include "request.h"

#include <curl/mprintf.h>
#include <string.h>

#include "checked.h"

enum {
    SWITCHING_PROTOCOLS = 101
};

static bool is_success(long status)
{
    return status / 100 == 2 || status == SWITCHING_PROTOCOLS;
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    struct request *request = context;
    const bool is_blank = line[0] == '\r' || line[0] == '\n';

    (void)one;
    if (is_blank) {
        curl_easy_getinfo(request->curl, CURLINFO_RESPONSE_CODE, &request->status);
        if (is_success(request->status) && request->on_head)
            request->on_head(request->context);
    }
    return size;
}

static size_t on_bytes(char *data, size_t one, size_t size, void *context)
{
    struct request *request = context;

    (void)one;
    if (!is_success(request->status)) {
        curl_msnprintf(request->refusal, sizeof request->refusal, "%.*s", (int)size, data);
        return 0; /* that is enough to name the cause, so end the transfer */
    }
    request->paused = !request->on_body(request->context, data, size);
    return request->paused ? CURL_WRITEFUNC_PAUSE : size;
}

char *request_url(const char *collection, const char *name, const char *action)
{
    char *escaped = checked(curl_easy_escape(NULL, name, 0));
    char *url = checked(curl_maprintf("http://docker/%s/%s/%s", collection, escaped, action));

    curl_free(escaped);
    return url;
}

void request_open(struct request *request, const char *socket_path, const char *url)
{
    CURL *curl = checked(curl_easy_init());

    request->curl = curl;
    request->status = 0;
    request->paused = false;
    request->refusal[0] = '\0';
    request->fault[0] = '\0';
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket_path);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, request->fault);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, request);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, request);
}

static const char *describe_status(struct request *request)
{
    char *location = NULL;

    curl_easy_getinfo(request->curl, CURLINFO_REDIRECT_URL, &location);
    request->refusal[strcspn(request->refusal, "\r\n")] = '\0';
    if (request->status / 100 == 3)
        curl_msnprintf(request->fault, sizeof request->fault, "HTTP %ld: a redirect to %s",
                       request->status, location ? location : "another URL");
    else
        curl_msnprintf(request->fault, sizeof request->fault, "HTTP %ld: %s", request->status,
                       request->refusal);
    return request->fault;
}

const char *request_fault(struct request *request, CURLcode result)
{
    if (request->status != 0 && !is_success(request->status))
        return describe_status(request);
    if (result != CURLE_OK)
        return request->fault[0] ? request->fault : curl_easy_strerror(result);
    if (request->status == 0)
        return "the connection closed inside the response's headers";
    return NULL;
}
