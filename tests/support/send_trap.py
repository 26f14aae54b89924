"""Sends a trap to the subnet manager of a simulated fabric, which ibsim has no command for.

Usage: send_trap.py SM-LID errors SWITCH-LID PORT
       send_trap.py SM-LID renamed LID
"""
import ctypes
import struct
import sys

SUBNET_CLASS, TRAP_METHOD, NOTICE = 1, 5, 2
LINK_INTEGRITY, LOCAL_CHANGE = 129, 144
MAD_SIZE = 256


def main(sm_lid, kind, lid, port='0'):
    if kind == 'errors':
        # OpenSM holds a port to be unhealthy after ten of these.
        count, number, details = 12, LINK_INTEGRITY, struct.pack('>2xHB', int(lid), int(port))
    else:
        # The capabilities are those of an adapter in ibsim, so only the description has changed.
        count, number = 1, LOCAL_CHANGE
        details = struct.pack('>2xHxBIH', int(lid), 1, 0x50c048, 1)
    head = struct.pack('>4B4xQH', 1, SUBNET_CLASS, 1, TRAP_METHOD, 1, NOTICE).ljust(64, b'\0')
    notice = struct.pack('>B2xBHH2x', 0x81, 2, number, int(lid)) + details

    umad = ctypes.CDLL('libibumad.so.3')
    fd = umad.umad_open_port(None, 0)
    agent = umad.umad_register(fd, SUBNET_CLASS, 1, 0, None)
    size = umad.umad_size()
    packet = ctypes.create_string_buffer(bytes(size) + head + notice, size + MAD_SIZE)
    umad.umad_set_addr(packet, int(sm_lid), 0, 0, 0)
    for _ in range(count):
        if umad.umad_send(fd, agent, packet, MAD_SIZE, 0, 0) < 0:
            sys.exit('cannot send the trap')


main(*sys.argv[1:])
