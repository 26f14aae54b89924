/* IPv4 socket addresses: an IP address and a port. */
#pragma once

#include <netinet/in.h>

#include "base/error.h"

/* Both fields are in host byte order. */
struct address {
    uint32_t ip;
    uint16_t port;
};

struct address_text {
    char text[sizeof "255.255.255.255:65535"];
};

/* Reads HOST:PORT, looking the host up if it is a name. */
bool address_parse(const char *text, struct address *address, struct error *error);
struct address_text address_format(struct address address);

bool address_is_loopback(struct address address);

static inline bool address_is_same(struct address a, struct address b)
{
    return a.ip == b.ip && a.port == b.port;
}

/* Returns a number that is unique to the address, as a key for tables. */
static inline uint64_t address_key(struct address address)
{
    return (uint64_t)address.ip << 16 | address.port;
}

struct sockaddr_in address_to_socket(struct address address);
struct address address_from_socket(const struct sockaddr_in *socket_address);

/* These return what bind() and connect() do. */
int address_bind(int fd, struct address address);
int address_connect(int fd, struct address address);

/* The address that a socket is bound to. */
struct address address_of(int fd);
