/* Any text, as the address of a switch and as the name of a DPDK device. */
#include "fuzz.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <string.h>

#include "net/address.h"
#include "net/devargs.h"

/* These two take the place of the C library's, so that no name server is asked. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};
    static struct addrinfo answer = {.ai_addr = (struct sockaddr *)&address};
    *pai = &answer;
    return inet_aton(name, &address.sin_addr) ? 0 : EAI_NONAME;
}

void freeaddrinfo(struct addrinfo *ai)
{
}

static void as_address(const char *text)
{
    struct error error;
    struct address address;
    struct address again;
    if (address_parse(text, &address, &error))
        REQUIRE(address_parse(address_format(address).text, &again, &error) &&
                address_is_same(address, again));
}

/* An argument that is added to a good device is found, unless a list was left open. */
static void as_device(const char *text)
{
    struct error error;
    if (!devargs_check(text, &error)) {
        REQUIRE(error.status == STATUS_BAD_INPUT);
        return;
    }
    char *longer = mem_printf("%s,added=yes", text);
    char *value = devargs_value(longer, "added", "no");
    REQUIRE(devargs_name(text).size > 0 && (strcmp(value, "yes") == 0 || strchr(text, '[')));
    free(value);
    free(longer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = mem_strndup((const char *)data, size);
    as_address(text);
    as_device(text);
    free(text);
    return 0;
}
