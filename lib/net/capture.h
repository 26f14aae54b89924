/* Capture files, through libpcap: pcap and pcapng are read, and pcap is written. */
#pragma once

#include "io/input.h"

/* Where the host saw a packet, as a Linux cooked header tells. `tcpdump -i any` writes those. */
struct capture_cooked {
    uint8_t version; /* 1 or 2; or 0 for another link, and then all members are 0 */
    bool is_outgoing;
    bool is_loopback;
    uint16_t addressee;   /* the packet type of packet(7): to this host, to another, and so on */
    uint16_t tunnel_type; /* the interface's ARPHRD_ type if it is a TUN or an IP tunnel, or 0 */
    uint32_t interface;   /* its index, which version 1 lacks */
    uint64_t sender;      /* the start of the sender's link address */
    size_t ethernet_size; /* of the frame, with an Ethernet header and without VLAN tags */
    size_t tag_size;      /* of its VLAN tags, which version 2 mostly drops */
    size_t body_limit;    /* so much of the body fits the snap length, with or without tags */
};

struct capture_packet {
    int64_t date;     /* nanoseconds since 1970 */
    size_t wire_size; /* of the whole frame; less may have been captured */
    uint16_t type;    /* the EtherType after any VLAN tags; 0 if the frame does not give one */
    int vlan;         /* the outer tag's id, or -1 */
    bool is_to_group; /* the link says that it is multicast or broadcast */
    struct span body; /* what follows the link's headers; valid until the next read */
    struct capture_cooked cooked;
};

struct capture_reader;

/* Whether a file that starts with these bytes is a capture. */
bool capture_recognise(struct span start);

/* Opens a capture, which may be gzipped; "-" is stdin. Its link type must be Ethernet, Linux cooked
 * or raw IP. If the file stops within a packet, that counts as its end, and `warn` is called. */
struct capture_reader *capture_open(const char *path, error_warner *warn, void *context,
                                    struct error *error);

/* Like capture_open(), for an open input, which it takes over even if it fails. */
struct capture_reader *capture_from(struct input *input, error_warner *warn, void *context,
                                    struct error *error);
void capture_close(struct capture_reader *reader);

/* Reads the next packet. It blocks if it must, and so never returns INPUT_WAIT. */
enum input_status capture_read(struct capture_reader *reader, struct capture_packet *packet,
                               struct error *error);

/* Makes the bytes of a file of Ethernet frames, and appends them to `out`. Does no I/O. */
struct capture_writer;

struct capture_writer *capture_writer_create(struct buf *out);
void capture_writer_destroy(struct capture_writer *writer);
void capture_write(struct capture_writer *writer, int64_t date, struct span frame, struct buf *out);
