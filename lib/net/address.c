#include "net/address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"

bool address_parse(const char *text, struct address *address, struct error *error)
{
    const char *colon = strchr(text, ':');
    uint64_t port = 0;
    if (colon && strchr(colon + 1, ':'))
        return error_input(error, "'%s' is not HOST:PORT; IPv6 is not supported", text);
    if (!colon || colon == text || !number_parse(colon + 1, 0, UINT16_MAX, &port, error))
        return error_input(error, "'%s' is not HOST:PORT, such as 10.0.0.1:7411", text);
    address->port = (uint16_t)port;
    AUTO_FREE char *host = mem_strndup(text, (size_t)(colon - text));
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
    if (failure)
        return error_system(error, "cannot find an IPv4 address for %s: %s", host,
                            gai_strerror(failure));
    address->ip = address_from_socket((const struct sockaddr_in *)found->ai_addr).ip;
    freeaddrinfo(found);
    return true;
}

struct address_text address_format(struct address address)
{
    struct address_text out;
    snprintf(out.text, sizeof out.text, "%u.%u.%u.%u:%u", address.ip >> 24, address.ip >> 16 & 255,
             address.ip >> 8 & 255, address.ip & 255, (unsigned)address.port);
    return out;
}

bool address_is_loopback(struct address address)
{
    return address.ip >> 24 == IN_LOOPBACKNET;
}

struct sockaddr_in address_to_socket(struct address address)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.ip)}};
}

struct address address_from_socket(const struct sockaddr_in *socket_address)
{
    return (struct address){ntohl(socket_address->sin_addr.s_addr),
                            ntohs(socket_address->sin_port)};
}

int address_bind(int fd, struct address address)
{
    struct sockaddr_in local = address_to_socket(address);
    return bind(fd, (const struct sockaddr *)&local, sizeof local);
}

int address_connect(int fd, struct address address)
{
    struct sockaddr_in remote = address_to_socket(address);
    return connect(fd, (const struct sockaddr *)&remote, sizeof remote);
}

struct address address_of(int fd)
{
    struct sockaddr_in local = {0};
    socklen_t size = sizeof local;
    getsockname(fd, (struct sockaddr *)&local, &size);
    return address_from_socket(&local);
}
