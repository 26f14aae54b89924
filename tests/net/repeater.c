/* repeater CAPTURE [N]: an eavesdropper, who sends the lists of a capture to its switch on loopback
 * again, each as it was and once as another task. It clears the mark by which the switch would
 * refuse a repeat, and sends from 127.0.0.N. Prints how many it has sent. */

#include <stdio.h>
#include <stdlib.h>

#include "cli/program.h"
#include "net/udp.h"
#include "switch/capture/datagram.h"
#include "switch/capture/dissect.h"

int main(int argc, char **argv)
{
    program_start("repeater");
    struct error error;
    uint32_t source = INADDR_LOOPBACK - 1 + (argc > 2 ? (uint8_t)strtoul(argv[2], NULL, 10) : 1U);
    struct udp *udp = udp_open((struct address){source, 0}, &error);
    struct capture_reader *reader =
        udp && argc >= 2 ? capture_open(argv[1], program_warner, NULL, &error) : NULL;
    if (!reader)
        return program_report(&error);
    size_t sent = 0;
    for (struct capture_packet captured; capture_read(reader, &captured, &error) == INPUT_ITEM;) {
        struct packet_udp datagram;
        struct wire_packet list;
        uint64_t token = 0;
        char room[WIRE_SIZE_MAX];
        if (!dissect_udp(&captured, &datagram) || !datagram_open(datagram.payload, &token, &list) ||
            list.op != WIRE_SUBMIT || !list.full || !list.count)
            continue;
        datagram.to.ip = INADDR_LOOPBACK;
        list.status = WIRE_RAN;
        udp_send(udp, datagram.to, wire_encode(&list, token, room));
        list.tasks[list.count - 1].serial += 1000;
        udp_send(udp, datagram.to, wire_encode(&list, token, room));
        sent += 2 * (size_t)list.count;
    }
    udp_flush(udp);
    printf("%zu\n", sent);
    capture_close(reader);
    udp_close(udp);
    return STATUS_DONE;
}
