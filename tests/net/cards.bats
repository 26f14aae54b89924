#!/usr/bin/env bats
# What DPDK ports do for network cards, without one: a mock of sysfs shows DPDK a card, and a
# preloaded library gives virtual devices a card's habits.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/dpdk

setup_file() {
    read -ra dpdk < <(pkg-config --cflags --libs-only-L libdpdk)
    cc -D_GNU_SOURCE -shared -fPIC "$ROOT/tests/net/mock/card.c" "${dpdk[@]}" \
        -Wl,--no-as-needed -lrte_ethdev -lrte_mbuf -o "$BATS_FILE_TMPDIR/card.so"
}

# Leaves in $mocked the words that run a command on such devices.
use_mock() {
    mocked=(env LD_PRELOAD="$BATS_FILE_TMPDIR/card.so" MOCK_LOG="$PWD/asked"
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:verify_asan_link_order=0")
}

# make_card ADDRESS KERNEL-DRIVER: an Intel 82599.
make_card() {
    export SYSFS_PCI_DEVICES=$PWD/Devices FALCON_DPDK_ARGS=--no-huge
    local card=$SYSFS_PCI_DEVICES/$1
    mkdir -p "$card"
    echo 0x8086 | tee "$card/vendor" >"$card/subsystem_vendor"
    echo 0x10fb | tee "$card/device" >"$card/subsystem_device"
    echo 0x020000 >"$card/class"
    for _ in {1..7}; do echo 0x0 0x0 0x0; done >"$card/resource"
    ln -s "../../drivers/$2" "$card/driver"
}

# The cards for whose sake DPDK considered physical addresses, as its log tells.
physical_for() {
    FALCON_DPDK_ARGS+=' --log-level=lib.eal:debug --log-level=pci*:debug' run -3 "$@"
    sed -n "s/.* for device \(.*\) wants IOVA as 'PA'/\1/p" <<<"$output" | xargs
}

@test "the cards that are named, and no others, decide between physical and virtual addresses" {
    make_card ffff:fe:00.0 uio_pci_generic
    make_card ffff:fe:00.1 igb_uio
    make_card ffff:fe:00.2 ixgbe
    start=(falcon-swctl start --listen 127.0.0.1:0 --dpdk-port)
    same "$(physical_for "${start[@]}" ffff:fe:00.0)" ffff:fe:00.0
    same "$(physical_for "${start[@]}" net_null0 --dpdk-port ffff:fe:00.2 --dpdk-port FFFF:FE:00.1,key=1)" ffff:fe:00.1
    same "$(physical_for "${start[@]}" ffff:fe:00.2)" ''
    fails_plainly 3 'needs physical addresses' "${start[@]}" ffff:fe:00.0
    start_switch
    same "$(physical_for falcon-exec --dpdk-port ffff:fe:00.0)" ffff:fe:00.0
}

@test "buffers and rings go on the card's NUMA node, or anywhere if that is full" {
    use_mock
    for case in '0 pool 1 queue 1' '1 pool -1 queue -1'; do
        MOCK_NODE=1 MOCK_NODE_IS_FULL=${case%% *} "${mocked[@]}" falcon-swctl start --listen 127.0.0.1:0 --dpdk-port net_null0
        falcon-swctl stop
        same "$(xargs <asked)" "${case#* }"
        rm asked
    done
}

@test "a bridge does not start on a port that refuses promiscuous mode, unless it has no filter" {
    use_mock
    start=("${mocked[@]}" falcon-swctl start --listen 127.0.0.1:0 --dpdk-port net_null0 --dpdk-port net_null1)
    MOCK_PROMISCUOUS_ERRNO=1 fails_plainly 3 'net_null0 refuses promiscuous mode' "${start[@]}"
    fails 3 'no switch runs' falcon-swctl status
    MOCK_PROMISCUOUS_ERRNO=95 "${start[@]}" # ENOTSUP
}

@test "one port that refuses promiscuous mode serves under its own MAC address" {
    use_mock
    make_star
    MOCK_PROMISCUOUS_ERRNO=1 inside 0 "${mocked[@]}" falcon-swctl start --listen "$FALCON_SWITCH" --dpdk-port net_af_packet1,iface=port1
    port_has ".mac == $(inside 0 ip -j link show port1 | jq '.[0].address')"
    start_executor_inside 1
    same "$(inside 1 falcon-submit echo served)" served
}

@test "a client on a card that it shares with the kernel takes only its own datagrams" {
    use_mock
    make_star
    start_star_switch af_packet
    start_executor_inside 2
    export FALCON_DPDK_PORT=net_af_packet0,iface=wire
    for driver in mlx5_pci net_mlx4; do
        same "$(MOCK_DRIVER=$driver inside 1 "${mocked[@]}" falcon-submit echo served)" served
        [[ $(xargs <asked) == 'isolate 1 pool -1 queue -1 steer 10.0.0.1:'[1-9]* ]]
        rm asked
        # The kernel has asked. With no ARP on the wire next time, only its table can tell.
        mac=$(inside 1 ip -j neighbour show 10.0.0.100 | jq -er '.[0].lladdr')
        inside 1 ip neighbour replace 10.0.0.100 dev wire lladdr "$mac" nud permanent
    done
    MOCK_DRIVER=mlx5_pci MOCK_FLOW_ERROR='no room' fails_plainly 3 '(no room); use net_af_packet' inside 1 "${mocked[@]}" falcon-submit true
    rm asked
    inside 1 "${mocked[@]}" falcon-submit true
    same "$(xargs <asked)" 'pool -1 queue -1'
}
