#!/usr/bin/env bats
# AF_XDP ports. These load programs into the kernel and attach them to its drivers, where a fault
# can take the machine down. They run only with FALCON_TEST_XDP=1, which is for a virtual machine.
# shellcheck disable=SC2154 # variables set by common.bash

load ../support/common
load ../support/hosts
load ../support/dpdk

need_consent() {
    [ "${FALCON_TEST_XDP:-}" = 1 ] || skip "AF_XDP is tested only with FALCON_TEST_XDP=1"
}

@test "a job runs across namespaces through AF_XDP ports" {
    need_consent
    make_star
    echo leak:xsk_umem__create >leaks # libxdp's own, as a device is closed
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
    start_star_switch af_xdp 2>said || ! grep 'raw socket' said || skip "the kernel has no AF_XDP"
    same "$(cat said)" ''
    run_across
}

@test "AF_XDP devices that would lose packets are refused" {
    need_consent
    make_star
    inside 0 ip link add wide numrxqueues 2 numtxqueues 2 type veth peer name other
    fails_plainly 3 "run 'ethtool -L wide combined 1'" inside 0 falcon-swctl start --listen "$FALCON_SWITCH" \
        --dpdk-port net_af_xdp0,iface=wide
    fails_plainly 2 'would take all of wire' inside 1 falcon-submit --dpdk-port net_af_xdp0,iface=wire true
}
