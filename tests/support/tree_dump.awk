# Prints the ibnetdiscover dump of a fat tree. Set with -v:
#
#   sizes     the hosts of each leaf, as a list that is repeated
#   leaves    in each pod
#   uplinks   of a leaf, one to each switch above it
#   pods      if set, there is a third level, with `tops` spines above each of a pod's switches
#   lmc       default 0
#   rate      of the hosts' links; default 4xEDR, which the other cables have
#   adapters  of one computer; default 1

function add_switch(name) {
    switches[++switch_count] = name
    lid[name] = switch_count
    return name
}

function switch_id(name) {
    return sprintf("\"S-%016x\"", 4096 + lid[name])
}

function add_end(here, there) {
    lines[here] = lines[here] sprintf("[%d]\t%s[%d]\t\t# \"%s\" lid %d 4xEDR\n",
        ports[here], switch_id(there), ports[there], there, lid[there])
}

function add_cable(a, b) {
    ports[a]++
    ports[b]++
    add_end(a, b)
    add_end(b, a)
}

function add_host(leaf, guid, name, host_lid) {
    guid = 1048576 + 2 * host_count
    name = sprintf("n%d mlx5_%d", int(host_count / adapters), host_count % adapters)
    host_lid = 1024 + host_count++ * 2 ^ lmc
    lines[leaf] = lines[leaf] sprintf("[%d]\t\"H-%016x\"[1](%x) \t\t# \"%s\" lid %d %s\n",
        ++ports[leaf], guid, guid + 1, name, host_lid, rate)
    hosts[host_count] = sprintf("caguid=0x%x\nCa\t1 \"H-%016x\"\t\t# \"%s\"\n", guid, guid, name) \
        sprintf("[1](%x) \t%s[%d]\t\t# lid %d lmc %d \"%s\" lid %d %s\n",
            guid + 1, switch_id(leaf), ports[leaf], host_lid, lmc, leaf, lid[leaf], rate)
}

function add_pod(pod, above, i, j, leaf) {
    for (i = 0; i < uplinks; i++)
        add_switch(above (pod * uplinks + i))
    for (i = pod * leaves; i < (pod + 1) * leaves; i++) {
        leaf = add_switch("leaf" i)
        for (j = 0; j < size[i % size_count + 1]; j++)
            add_host(leaf)
        for (j = 0; j < uplinks; j++)
            add_cable(leaf, above (pod * uplinks + j))
    }
}

BEGIN {
    size_count = split(sizes, size, ",")
    rate = rate ? rate : "4xEDR"
    adapters = adapters ? adapters : 1
    for (pod = 0; pod < (pods ? pods : 1); pod++)
        add_pod(pod, pods ? "mid" : "spine")
    for (top = 0; pods && top < uplinks * tops; top++) {
        add_switch("spine" top)
        for (pod = 0; pod < pods; pod++)
            add_cable("mid" (pod * uplinks + int(top / tops)), "spine" top)
    }
    for (i = 1; i <= switch_count; i++) {
        name = switches[i]
        printf "switchguid=0x%x(%x)\nSwitch\t%d %s\t\t# \"%s\" enhanced port 0 lid %d lmc 0\n%s\n",
            4096 + i, 4096 + i, ports[name], switch_id(name), name, i, lines[name]
    }
    for (i = 1; i <= host_count; i++)
        print hosts[i]
}
