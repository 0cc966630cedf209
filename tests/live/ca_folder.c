/* Preloaded, this makes any libcurl act as 8.21 does when it is built with a folder of authorities:
 * it trusts that folder, here $CA_FOLDER, unless it is given another. A null path is no other. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>

CURLcode(curl_easy_setopt)(CURL *easy, CURLoption option, ...)
{
    CURLcode (*real)(CURL *, CURLoption, ...) = dlsym(RTLD_NEXT, "curl_easy_setopt");
    va_list arguments;

    va_start(arguments, option);
    void *value = va_arg(arguments, void *); /* a long is passed in the same way */
    va_end(arguments);
    if (option == CURLOPT_CAPATH && !value)
        value = getenv("CA_FOLDER");
    return real(easy, option, value);
}

CURL *curl_easy_init(void)
{
    CURL *(*real)(void) = dlsym(RTLD_NEXT, "curl_easy_init");
    CURL *easy = real();

    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    return easy;
}
