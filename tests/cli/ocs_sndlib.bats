#!/usr/bin/env bats
# SNDlib's networks and demand matrices, in XML and in the native format.

load ../support/common
load ../support/traffic

XML=$BATS_TEST_DIRNAME/sndlib/network.xml
NATIVE=$BATS_TEST_DIRNAME/sndlib/network.txt
# 0.8 and 2 x 0.04 Mbit/s, for 900 s.
RIGHT='west>east=90000000 east>west=9000000'

# edited FILE SCRIPT EXPECTED [OPTION]...
edited() {
    sed -E "$2" "$1" >t
    same "$(pairs t "${@:4}")" "$3"
}

# broken FILE SCRIPT MESSAGE [OPTION]...
broken() {
    sed -E "$2" "$1" >t
    fails 2 "$3" ocs-sched demand t "${@:4}"
}

@test "a demand is its rate for the granularity, and the nodes are the ports" {
    for file in "$XML" "$NATIVE"; do
        same "$(demand '.labels, .bytes' "$file" | xargs)" '[west,east,idle] [[0,90000000,0],[9000000,0,0],[0,0,0]]'
        same "$(cat said)" ''
        edited "$file" 's/15min/1h/; s/MBITPERSEC/BITSPERSEC/' 'west>east=360 east>west=36'
        edited "$file" 's/15min/2 days/; s/MBIT/KBIT/' 'west>east=17280000 east>west=1728000'
        edited "$file" 's/15min/1month/; s/MBIT/GBIT/' 'west>east=259200000000000 east>west=25920000000000'
        edited "$file" 's/MBITPERSEC/ERLANG/' 'west>east=800 east>west=80' --unit 1kB
        broken "$file" 's/MBITPERSEC/ERLANG/' "'ERLANG' is no unit such as MBITPERSEC; give the bytes"
        broken "$file" 's/15min/often/' "'often' is no granularity such as 5min"
    done
    serves_every_command "$XML" 99000000
}

@test "what a network does not state is assumed with a warning" {
    edited "$XML" '/<meta>/,/<.meta>/d' 'west>east=100000 east>west=10000'
    said 'states no unit, so the demands are taken for Mbit/s; this is the traffic of one second'
    edited "$NATIVE" /granularity/d 'west>east=100000 east>west=10000'
    said 'states no granularity; this is the traffic of one second'
}

@test "a granularity that passes the limit on bytes is refused, with the unit of one second" {
    months='s/15min/6month/; s/ 0.8 /3e6/'
    broken "$XML" "$months" 'limit of 10^18 bytes; for the traffic of one second, give --unit 125000'
    fails 2 'give --unit 125000' ocs-sched demand - < <(cat t "$XML")
    edited "$XML" "$months" 'west>east=375000000000 east>west=10000' --unit 125kB
    broken "$XML" 's/ 0.8 /8e16/; s/MBITPERSEC/BITSPERSEC/' 'give --unit 0.125'
    same "$(demand '.bytes[0][1] / 1e15' t --unit 0.125)" 10
    broken "$XML" 's/ 0.8 /1e300/' 'the bytes add up to more than the limit of 10^18'
}

@test "XML may be spelled in any way" {
    edited "$XML" 's/ xmlns="[^"]*"//; 1d' "$RIGHT"
    edited "$XML" 's/<(\/?)([a-z])/<\1s:\2/g; s/xmlns=/xmlns:s=/; 1d' "$RIGHT"
    edited "$XML" 's/ 0.8 /<![CDATA[0.]]><!-- 9 -->\&#56;/; 1a<!DOCTYPE network>' "$RIGHT"
    edited "$XML" 's|<demands>|&<demand xmlns="urn:other"><source>none</source></demand>|' "$RIGHT"
    edited "$XML" '1i$ cat network.xml\n' "$RIGHT"
    edited "$XML" '1c<!-- a comment\n  of two lines -->' "$RIGHT"
    same "$(sed '1c<!-- a comment -->' "$XML" | tr -d '\n' | pairs -)" "$RIGHT"
    edited "$XML" 's/west/K\xf6ln/' "${RIGHT//west/Köln}"
    same "$(tr -d '\n' <"$XML" | pairs -)" "$RIGHT"
    same "$(sed 's/ISO-8859-1/UTF-16/; s/$/\r/' "$XML" | iconv -t UTF-16 | pairs -)" "$RIGHT"
}

@test "a comment of markup above a table is its title" {
    reads '<!-- generated -->\n0 1\n2 0' '[[0,1],[2,0]]'
    reads '<!-- generated -->\nsrc,dst,bytes\n0,1,5' '[[0,5],[0,0]]'
}

@test "joined files are a series" {
    for file in "$XML" "$NATIVE"; do
        { cat "$file" && sed 's/15min/5min/' "$file"; } >series
        same "$(pairs series)" 'west>east=120000000 east>west=12000000'
        said 'summed 2 matrices of 3 ports'
        same "$(pairs series --pick 2)" 'west>east=30000000 east>west=3000000'
        same "$(demand '.start_s // 0' series --as flows --interval 15m | xargs)" '0 0 900 900'
        fails 2 "the first network of the series has no node 'new'" ocs-sched demand - < <(cat "$file" && sed s/idle/new/ "$file")
    done
    same "$(cat "$XML" "$XML" | tr -d '\n' | pairs - --pick 2)" "$RIGHT"
    tar -czf archive series
    fails 2 'this is a tar archive; unpack it' ocs-sched demand archive
}

@test "nodes that are addresses can be grouped" {
    addresses='s/west/10.0.1.1/; s/east/10.0.2.1/; s/idle/10.0.2.2/'
    edited "$XML" "$addresses" '10.0.1.0/24>10.0.2.0/24=90000000 10.0.2.0/24>10.0.1.0/24=9000000' --prefix 24
    lines '10.0.1.0/24 west' '10.0.2.0/24 east' >map
    edited "$NATIVE" "$addresses" "$RIGHT" --map map
    broken "$XML" '' "t:10: the node 'west' is not an IP address" --map map
    broken "$XML" 's/west/10.9.9.9/' "t:10: the node '10.9.9.9' is not in the map" --map map
}

@test "a fault is named by its line" {
    broken "$XML" '21s/east/north/' "t:23: the demand's target 'north' is not a node"
    broken "$XML" 's/ 0.8 /-1/' "t:23: the demand's value '-1' is not a number from 0"
    broken "$XML" 22d "t:22: the demand's value '' is not"
    broken "$XML" 22p 't:23: the demand has <demandValue> twice'
    broken "$XML" 11p "t:12: the node 'east' occurs twice"
    broken "$XML" '11s/ id=/ name=/' 't:11: the node has no id'
    broken "$XML" '20s/<.source>/<\/target>/' 't:20: bad XML: mismatched tag'
    broken "$XML" 23q 'it ends before </network>'
    broken "$XML" '/<demands>/,/<.demands>/d' 'has no section of demands'
    broken "$XML" 's/network\b/graphml/g' 't:2: this XML is not a network of SNDlib'
    broken "$NATIVE" 's/ 1 0.8/ 0.8/' 't:21: a demand must be ID ( SOURCE TARGET )'
    broken "$NATIVE" 21q 'ends before the ) of its last section'
    broken "$NATIVE" '1s/network/solution/' 't:1: this file of SNDlib is not a network'
    broken "$XML" '' 'this is a network of SNDlib, where a matrix was expected' --from matrix
}

@test "entities, and markup without end, are refused" {
    {
        echo '<!DOCTYPE network [<!ENTITY e0 "1111111111">'
        for n in {1..12}; do echo "<!ENTITY e$n \"$(printf "&e$((n - 1));%.0s" {1..10})\">"; done
        echo ']><network><meta><unit>&e12;</unit></meta></network>'
    } >t
    fails 2 't:1: a DTD and its entities are not read' ocs-sched demand t
    broken "$XML" '1a<!DOCTYPE network SYSTEM "other.dtd">' 't:2: a DTD and its entities are not read'
    broken "$XML" 's/ 0.8 /\&rate;/' 't:22: bad XML: undefined entity'
    fails 2 'nested deeper than the limit of 64' ocs-sched demand - < <(echo '<network>' && yes '<a>')
    fails 2 'a tag or comment is longer than the limit' ocs-sched demand - < <(echo '<network><!--' && yes)
    fails 2 'a value is longer than the limit' ocs-sched demand - < <(echo '<network><meta><unit>' && yes 1234567)
    fails 2 '4097 ports are more' ocs-sched demand - < <(echo '<network><networkStructure><nodes>' && seq -f '<node id="n%g"/>' 5000)
}
