/* A non-blocking UDP socket that sends and receives in batches. Where the kernel has segmentation
 * offload (GSO and GRO), a run of datagrams passes through it as one packet, called a train
 * here. */
#pragma once

#include "base/buf.h"
#include "net/address.h"

/* The payload of one Ethernet frame. */
enum { UDP_PAYLOAD_MAX = 1472 };

struct udp;

/* Returns NULL on failure, and leaves errno set. */
struct udp *udp_open(struct address local, struct error *error);
void udp_close(struct udp *udp);

/* Has a server on 0.0.0.0 send to each peer from the address that the peer last sent to. The kernel
 * would choose by the route, and a stateful firewall drops an answer from another address. */
void udp_answer_from_destination(struct udp *udp);

int udp_fd(const struct udp *udp);

/* Returns how many small datagrams the socket's receive buffer holds. */
size_t udp_buffer(const struct udp *udp);

/* Calls `receive` for each datagram of one batch. A longer datagram is cut to UDP_PAYLOAD_MAX. */
typedef void udp_receiver(void *context, struct address from, struct span payload);
void udp_receive(struct udp *udp, udp_receiver *receive, void *context);

/* Copies a datagram into the batch, which leaves when it is full or flushed. Datagrams to one
 * destination keep their order, and runs of one size go through the kernel as one packet. What the
 * kernel will not take is lost, as on the network. */
void udp_send(struct udp *udp, struct address to, struct span payload);
void udp_flush(struct udp *udp);

/* Call this before a flush to a peer that answers. If trains get no answer, the path may be
 * dropping them, and datagrams are then sent singly for a time. */
void udp_check_gso(struct udp *udp);

/* The address that this host sends from to reach `remote`. Nothing is sent. */
bool udp_source_for(struct address remote, struct address *source, struct error *error);

/* Whether some socket here receives on `port` of every address of this host. */
bool udp_port_is_wildcard(uint16_t port);
