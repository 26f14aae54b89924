#!/usr/bin/env bats
# ocs-sched demand, and through it the readers that every command shares.

load ../support/common
load ../support/sim
load ../support/traffic

SAMPLES=$BATS_TEST_DIRNAME/traffic
MATRIX='[[0,1500,20],[300,0,4000],[50,60000,0]]'

MACS=020000000002020000000001
IPV4=450000140000000040110000
IPV6=6000000000001140
SITE=20010db8000000

racks() {
    pcap
    packet 500 1514 $MACS 0800 $IPV4 0a000101 0a000201
    packet 100 100 $MACS 8100 0007 0800 $IPV4 0a000102 0a000201
    packet 2700 60 $MACS 0800 $IPV4 0a000201 0a000101
    packet 2800 70 $MACS 0800 $IPV4 0a000101 0a000102
    packet 2900 900 $MACS 86dd $IPV6 ${SITE}01 0000000000000001 ${SITE}02 0000000000000001
    packet 3000 42 $MACS 0806 0001
    packet 3000 80 $MACS 0800 $IPV4 0a000101 e0000005
    packet 3000 90 ffffffffffff 020000000001 0800 $IPV4 0a000101 0a0001ff
    packet 3000 200 $MACS 0800 4500
}

@test "a matrix is the same in every spelling" {
    for text in '0,1500,20\n300,0,4000\n50,60000,0' \
        '\xef\xbb\xbf0;1500,0;20,0\r\n\r\n300;0;"4000"\r\n;;\r\n50;6e4;0\r\n' \
        '# bytes\n   0  1500    20\n 300     0  4000\n  50 60000     0\n' \
        '-\t1500\t20\t\r300\t-\t4000\t\r50\t60000\t-\t\r' \
        ',1500,20\n300,,4000\n50,60000,\n' \
        ',0,1,2\n0,0,1500,20\n1,300,0,4000\n2,50,60000,0\n' \
        '0,0 1500,0 20\n300 0 4000,0\n50 60000 0' '0,\t1500,\t20\n300,\t0,\t4000\n50,\t60000,\t0' \
        "// bytes, by sender\n$MATRIX" "$MATRIX" "$(jq . <<<"$MATRIX")" "$(jq -c '.[]' <<<"$MATRIX")" "{\"matrix\":$MATRIX,\"x\":[{}]}" \
        '0 1500 20 300 0 4000 50 60000 0'; do
        reads "$text" "$MATRIX"
    done
    same "$(gzip <"$SAMPLES/plain.csv" | demand .bytes -)" "$MATRIX"
    same "$(cat said)" ''
}

@test "labels may be above, beside or both, and rows are matched by them" {
    for text in 'a,b,c\n0,1500,20\n300,0,4000\n50,60000,0' 'a 0 1500 20\nb 300 0 4000\nc 50 60000 0' \
        'Monday\nsrc,a,b,c\nc,50,60000,\na,,1500,20\nb,300,,4000' \
        '"a" "b" "c"\n"a" 0 1500 20\n"b" 300 0 4000\n"c" 50 60000 0' \
        ',to a,to b,to c\na,0,1500,20\nb,300,0,4000\nc,50,60000,0' \
        "{\"bytes\":$MATRIX,\"labels\":[\"a\",\"b\",\"c\"]}"; do
        reads "$text" "[\"a\",\"b\",\"c\"] $MATRIX"
    done
    reads ',src,dst,bytes\nsrc1,a,b,5\nsrc2,b,a,7' '["a","b"] [[0,5],[7,0]]'
    reads ',sender,receiver\nsender,0,7\nreceiver,9,0' '["sender","receiver"] [[0,7],[9,0]]'
    reads ',src,dst,bytes\n0,1,0,7' '[[0,0],[7,0]]'
    reads 'rack,10,20\n20,1,\n10,,2' '["10","20"] [[0,2],[1,0]]'
    reads ',a,b,c\na,,,\nb,1,,\nc,,2,' '["a","b","c"] [[0,0,0],[1,0,0],[0,2,0]]'
    reads 'x,0,1\ny,2,0' '["x","y"] [[0,1],[2,0]]'
    reads 'rack,a,b,7\na,0,1,2\nb,3,0,4\n7,5,6,0' '["a","b","7"] [[0,1,2],[3,0,4],[5,6,0]]'
    refuses ',a,b\na,0,1\nc,1,0' "t:3: row 2 is for 'c', which has no column"
    refuses ',a,b\nc,0,1\nb,1,0' "row 1 is for 'c', which has no column"
    refuses 'rack,a,b\n"a\nx",0,1\nb,2,0' 'control character'
    refuses ',a,a\na,0,1\na,1,0' "t:1: the label 'a' occurs twice"
    refuses 'a,\xe9\n0,1\n1,0' 'not UTF-8'
    refuses '{"labels":["a"],"bytes":[[0,1],[1,0]]}' '1 labels for 2 ports'
}

@test "numbers are labels only beside a corner cell that is no amount" {
    reads ',5,3\n5,0,1\n3,2,0' '["5","3"] [[0,1],[2,0]]'
    refuses ',5,3\n7,0,1\n8,2,0' "t:2: row 1 is for '7', which has no column"
    refuses ',5,3\n5,,1\n3,1,' "t:1: this row may be traffic or the ports' numbers; give --from matrix"
    reads ',5,3\n5,,1\n3,1,' '[[0,5,3],[5,0,1],[3,1,0]]' --from matrix
    reads '-,5,3\n5,-,1\n3,1,-' '[[0,5,3],[5,0,1],[3,1,0]]'
    refuses 'x,0,1\n0,x,5\n1,6,x' "t:1: this row may be traffic or the ports' numbers; give --from matrix"
    refuses '- 1 2 3\n1 - 5 6\n2 7 - 8\n3 9 4 -' "t:1: this row may be traffic or the ports' numbers"
    reads 'x,0,1\n0,x,5\n1,6,x' '[[0,0,1],[0,0,5],[1,6,0]]' --from matrix
    reads 'port,0,1\n0,x,5\n1,6,x' '[[0,5],[6,0]]'
    reads '-,1,2\n1,-,5\n7,6,-' '[[0,1,2],[1,0,5],[7,6,0]]'
    reads '-,2,3\n2,-,5\n3,5,-' '[[0,2,3],[2,0,5],[3,5,0]]'
    reads '-,1\n1,-' '[[0,1],[1,0]]'
    refuses '0,1,2\n0,1500,20\n300,0,4000\n50,60000,0' 'a row of port numbers needs a # before it'
}

@test "a spreadsheet's error is no comment below a line that could start a coflow trace" {
    refuses '0 1\n#N/A 0\n2 0\n' "t:2: row 2, column 1: '#N/A' is not a number"
    refuses '2\t0\n# note\n#REF!\t0\n' "t:3: row 2, column 1: '#REF!' is not a number"
    reads '0 1\n# note: 7\n2 0\n' '[[0,1],[2,0]]'
    reads '2 1\n# note\n1 0 1 0 1 1:2\n' '[[0,2000000],[0,0]]'
}

@test "the line above a matrix is never taken for labels, or skipped, in silence" {
    reads 'Rack traffic\n0 1\n2 0' '["Rack","traffic"] [[0,1],[2,0]]'
    said "t:1: took this line for the ports' labels"
    reads 'a,b\n0,1500,20\n300,0,4000\n50,60000,0' "$MATRIX"
    said 't:1: took this line for a title'
    reads 'Run 7\n0 1\n2 0' '[[0,1],[2,0]]'
    said 't:1: took this line for a title'
    reads 'Traffic from a to b\n,a,b\na,0,1\nb,2,0' '["a","b"] [[0,1],[2,0]]'
    same "$(cat said)" ''
}

@test "a line above the data that may be a damaged row is refused" {
    refuses 'a,b,5\nsrc,dst,bytes\nb,a,7' 't:1: this may be a damaged row of the table that starts on line 2'
    refuses 'O,l,2,3\n0,1,2,0' 't:1: this may be a damaged row' --from flat
    refuses '0,1,5B\n1,0,7' 't:1: this may be a damaged row' --from flows
    refuses 'Traffic of 2024\nsrc dst bytes\na b 7' 'lines above the header were read as flows' --from flows
    refuses '"src":0,"dst":1,"bytes":5}\n{"src":1,"dst":0,"bytes":7}' 't:1: expected a list or an object'
}

@test "the labels' column may be any" {
    for text in 'a,b,c,rack\n0,1500,20,a\n300,0,4000,b\n50,60000,0,c' 'a,,b,c\n50,c,60000,\n,a,1500,20\n300,b,,4000' \
        '0 1500 20 a\n300 0 4000 b\n50 60000 0 c'; do
        reads "$text" "[\"a\",\"b\",\"c\"] $MATRIX"
    done
    refuses 'a,b,c\n0,l,2\n3,0,4\n4,5,0' "t:2: row 1, column 2: 'l' is not a number"
}

@test "Unix times count from the earliest, to the nanosecond" {
    rows src,dst,bytes,start_s 0,1,1,1700000002.000000001 0,1,1,1700000000.5 0,1,1,
    same "$(demand '.start_s // 0' t --as flows | xargs)" '1.500000001 0 0'
    said 'took start_s for Unix times'
    head='src,dst,bytes,start_s\n0,1,1,'
    refuses "${head}1700000000000" 'too large, even for a Unix time; give it in seconds'
    refuses "${head}1.7e9\n0,1,1,5" "t:3: start_s: '5' mixes Unix times with seconds from 0"
    refuses "${head}1.7e9\n0,1,1,3e9" 'span over 30 years'
}

@test "what demand prints is read back unchanged" {
    same "$(ocs-sched demand "$SAMPLES/labelled.csv")" "$(cat "$SAMPLES/demand.json")"
    rows '{"labels":["#1","a;b;c;d;e;f","x,\"y\"","\ufeffé","7"],"bytes":[[0,999999999999999999,0,0,0],' \
        '[0,0,0,0,0],[0,0,0,0,0],[0,0,0,0,0],[1,0,0,0,0]]}'
    ocs-sched demand t -o first
    has "$(cat first)" '[0,999999999999999999,'
    for form in json csv; do
        ocs-sched demand first --as $form | ocs-sched demand - | cmp - first
    done
    for labels in '"bytes","dst","src"' '"=1+1","-x","@a"' '"[1]","a","{b}"' '"x","NA","-"' '"3","1","2"' '";","|","\""' \
        '"7","a","1 2"' '"0 1 2","a","b"' '"; src;dst;","a","|0|1|"'; do
        ocs-sched demand - -o first <<<"{\"labels\":[$labels],\"bytes\":$MATRIX}"
        ocs-sched demand first --as csv | ocs-sched demand - | cmp - first
    done
    reads ',a\na,0\n\n,a\na,0' '["a"] [[0]]'
    reads '0\n\n0' '[[0]]'
}

@test "a bad matrix is named by row and column" {
    refuses '0,1,2\n\n3,0\n4,5,0' 't:3: row 2, column 3 is missing'
    refuses '0,1\n3,0,7' 't:2: row 2, column 3 is one too many'
    refuses '0,1,2\n3,0,-4\n4,5,0' "t:2: row 2, column 3: '-4' is negative"
    refuses '[[0,1],\n[-2,0]]' "t:2: row 2, column 1: '-2' is negative"
    refuses '0,l,2\n3,0,4\n4,5,0' "row 1, column 2: 'l' is not a number"
    refuses 'O,1,2\n3,0,4\n4,5,0' "row 1, column 1: 'O' is not a number"
    refuses '0,,2\n3,0,4\n4,5,0' 'write 0 for no traffic'
    refuses '0,nan\ninf,0' "'nan' is not a number"
    refuses '0,1,2\n3,0,4' 'row 3 is missing'
    refuses '0,1\n2,0\n3,4' 't:3: row 3 is one too many'
    refuses '0,1,1,1\n1,0,1,1\n1,1,0,1' 'row 4 is missing'
    refuses '[[0,1],[2,0]' 'cut short'
    refuses '[[0,1],\n[2 0]]' "t:2: expected ',' or ']', and found '0]]'"
    refuses '{"format":"ocs-demand/2"}' 'the format is ocs-demand/2'
    refuses '{"format":"ocs-schedule/1","ports":3}' 'where ocs-demand/1 was expected'
    refuses '{"ports":3,"bytes":[[0]]}' 'ports is 3, but the matrix has 1'
    refuses '\xff\xfe0\0,' 'the UTF-16 text is cut short'
    refuses 'PK\3\4\0\0' 'unpack an archive'
}

@test "what could be misread is refused, or told of" {
    refuses '0;1.000\n2;0' "'1.000' may have a mark for thousands"
    reads '0;1,500\n0.250;0' '[[0,1500],[250,0]]' --unit KB
    refuses 'from,to,size\n0,1,5\n1,2,3\n2,0,4' 'no column is called bytes'
    refuses 'Dear all,\nplease find attached' 't:1: this starts no matrix'
    reads 'id,src,dst,bytes\n#7,0,1,5\n"#8",1,0,6' '[[0,0],[6,0]]'
    said 't:2: skipped this line'
    reads ',a,Total\na,0,1\nTotal,1,0' '["a","Total"] [[0,1],[1,0]]'
    said "took 'Total' for a port"
    reads '{"unit":"MB","bytes":[[0]]}' '[[0]]'
    said "ignored 'unit'"
    reads '0,1\n0,0\n\n0,0\n3,0' '[[0,1],[3,0]]'
}

@test "a diagonal and fractions are told of, and --unit scales" {
    reads '7,1.5\n0.4,2' '[[0,2],[0,0]]'
    said 'left out 9 bytes from a port to itself'
    said 'rounded 2 amounts to whole bytes'
    reads '0,1.5\n0.4,0' '[[0,1500000],[400000,0]]' --unit MB
    same "$(cat said)" ''
    reads '0,80\n16,0' '[[0,10],[2,0]]' --unit bit
    reads 'src,dst,bytes\n0,1,2' '[[0,8192],[0,0]]' --unit 4KiB
    refuses '' "'Mbps' is not a size" --unit Mbps
}

@test "a series is summed, picked from, or spread over time" {
    for text in '0,1\n2,0\n\n0,30\n0,0' '0 1 2 0\n0 30 0 0' '[[[0,1],[2,0]],[[0,30],[0,0]]]' \
        '[[0,1,2,0],[0,30,0,0]]' '{"bytes":[[0,1],[2,0]]}\n{"bytes":[[0,30],[0,0]]}'; do
        from=()
        [[ $text != *0?1?2?0* ]] || from=(--from flat)
        reads "$text" '[[0,31],[2,0]]' "${from[@]}"
        said 'summed 2 matrices of 2 ports'
        reads "$text" '[[0,30],[0,0]]' --pick 2 "${from[@]}"
        same "$(demand '[.bytes, .start_s]' t --as flows --interval 5ms "${from[@]}" | xargs)" '[1,null] [2,null] [30,0.005]'
    done
    refuses '0 1 2 0' 'beyond the last matrix, number 1' --pick 2 --from flat
    refuses '[[[0,1],[2,0]],[[0]]]' 'matrix 2 has 1 ports, and the first has 2'
    refuses 'a,b\n0,1\n1,0\n\na,c\n0,1\n1,0' 'not a number'
    same "$(demand .bytes "$SAMPLES/flat.txt" --from flat)" "$MATRIX"
}

@test "a square is one matrix whatever its values, and several flat matrices need --from" {
    reads '0,5,6,0\n0,3,7,0\n0,2,1,0\n0,4,9,0' '[[0,5,6,0],[0,0,7,0],[0,2,0,0],[0,4,9,0]]'
    reads '0 1 2 0\n0 1 2 0\n0 1 2 0\n0 1 2 0' '[[0,4],[8,0]]' --from flat
    for count in 1 2 3 5 8; do
        refuses "$(yes 0 1 2 0 | head -n $count)" 'if each row is a whole matrix, give --from flat'
    done
    refuses "$(yes $'0 1 2 0\n' | head -n 16)" 'give --from matrix or --from flat'
    reads '0 1 2 0\n0 1 2 0\n0 1 2 0\n0 1 2 0' '[[0,1,2,0],[0,0,2,0],[0,1,0,0],[0,1,2,0]]' --from matrix
    reads '0 1 2 3\n1 0 2 3\n1 2 0 3\n1 2 3 0' '[[0,5],[7,0]]' --from flat
    refuses '0 1 2' 'not n x n' --from flat
    { printf '0 7' && printf ' 0%.0s' {3..4225}; } >t
    same "$(demand '[.ports, .bytes[0][1]]' t)" '[65,7]'
}

@test "--interval makes a series that reads back" {
    for form in json csv; do
        ocs-sched demand "$SAMPLES/flows.csv" --interval 400ms --as $form >series
        same "$(demand '.bytes | flatten | add' series --interval 1s | xargs)" '4000 1500 0 60000'
        same "$(demand .labels series --pick 3)" '["east","north","west"]'
    done
    fails 2 'give a longer --interval' ocs-sched demand "$SAMPLES/flows.csv" --interval 1ns
}

@test "a flow list is the same in every spelling" {
    jq -s . "$SAMPLES/flows.jsonl" >list
    jq -S '{flows: .}' list >wrapped
    jq . "$SAMPLES/flows.jsonl" >pretty
    printf '%s\r\n' 'Run 7' 'Bytes;Destination;SRC;Start s;ID;Compute-s;After;note' '1500;north;east;0,5;load;;;x' \
        '4000;west;north;;sort;2e-6;load' '60000;"north";west;1,25;send;;"[""load"",""sort""]"' >t
    for file in "$SAMPLES"/flows.{csv,jsonl} list wrapped pretty t; do
        ocs-sched demand "$file" --as flows 2>said | cmp - "$SAMPLES/flows.jsonl"
    done
    said "ignored 'note'"
    reads 'src,"a\nnote",dst,bytes\na,,b,5' '["a","b"] [[0,5],[0,0]]'
    reads 'src,dst,bytes,"a\nnote"\na,b,5,"two\nlines"\nb,a,6,' '["a","b"] [[0,5],[6,0]]'
}

@test "ports are numbers or sorted names, and --ports adds idle ones" {
    reads 'src dst bytes\n2 0 5\n02 0.0 6' '[[0,0,0],[0,0,0],[11,0,0]]'
    reads 'src,dst,bytes\nh10,h9,5\ndst,src,bytes\nh10,h9,6' '["h9","h10"] [[0,6],[5,0]]'
    reads 'src,dst,bytes\n1,O,5' '["1","O"] [[0,5],[0,0]]'
    said 'numbers are names too'
    reads '0,1,5\n1,0,6' '[[0,5],[6,0]]' --from flows
    reads '0,1\n2,0' '[[0,1,0],[2,0,0],[0,0,0]]' --ports 3
    reads 'src,dst,bytes\na,spare0,1' '["a","spare0","spare1"] [[0,1,0],[0,0,0],[0,0,0]]' --ports 3
    refuses '0,1\n2,0' 'it has 2 ports, more than --ports 1' --ports 1
}

@test "a bad flow is named" {
    head='id,src,dst,bytes,after\n'
    refuses "${head}z,0,1,1,b\na,0,1,1,c\nb,0,1,1,a\nc,0,1,1,b" 't:4: flows wait in a cycle, so none can start: b after a after c after b'
    refuses "${head}a,0,1,1,a" 'a after a'
    refuses "${head}a,0,1,1,\nb,0,1,1,a;q" "t:3: after: no flow has the id 'q'"
    refuses "${head}a,0,1,1,\na,0,1,1," "t:3: the id 'a' is already that of the flow on line 2"
    refuses 'src,dst,bytes,after\n0,1,1,\n0,1,1,0' 'flows are numbered from 1'
    refuses "${head}a,0,1,-1," "t:2: bytes: '-1' is negative"
    refuses "${head}a,-1,1,1," 'port -1 is not'
    refuses "${head}a,0,,1," 'the flow has no dst'
    refuses 'src,dst,bytes\n0,1,1,000' 'the row has 4 cells'
    refuses "src,dst,bytes,\"note\n$(printf %0999d 0)" 't:1: a quote is never closed'
    refuses 'src,dst,size\n0,1,1' 'no column is called bytes'
    refuses '{"src":0,"dst":1,"bytes":1,"after":"1\\u00002"}' 'has a control character'
    refuses 'src,dst,bytes,after\n0,1,1,"[""1\\u00002""]"' 'has a control character'
    refuses '{"src":0,"dst":1,"bytes":1}\n{"src":0,"dst":1}' 't:2: the flow has no bytes'
    refuses '{"src":0,"dst":1,"bytes":1,"src":2}' 'src twice'
    refuses '{"src":0,"dst":1,"bytes":1}\n[[0]]' 'a matrix, where a flow list was expected'
}

@test "a long chain of flows needs no stack, and a long cycle is named in brief" {
    seq 100000 | awk 'BEGIN { print "src,dst,bytes,after" } { print "0,1,1," $1 + 1 }' >t
    same "$(cat t - <<<1,0,1, | demand .bytes -)" '[[0,100000],[1,0]]'
    echo 1,0,1,1 >>t
    fails 2 '11 after 12 after 99989 more after 1' ocs-sched demand t
}

@test "too many ports are refused before memory is taken, and too many bytes before they overflow" {
    # ASan cannot start under a cap on memory.
    grep -q __asan_init "$BUILD/bin/ocs-sched" || ulimit -v 100000
    refuses 'src,dst,bytes\n0,4096,1' 'the limit is 4096 ports'
    refuses '4097 1\n1 0 1 0 1 1:1' 't:1: 4097 ports are more than the limit of 4096'
    refuses '{"ports":1e9' 'more than the limit of 4096'
    refuses "$(seq -s, 5000)" 't:1: 5000 ports are more'
    refuses "src,dst,bytes\n$(seq -f 'h%g,h1,1' 4097)" "t:4098: 'h4097' is one port more"
    refuses '' 'from 1 to 4096' --ports 4097
    refuses '0,18446744073709551617\n0,0' 'row 1, column 2'
    refuses '0,2e6\n0,0' 'more than the limit of 10^18' --unit TB
    refuses '0,1e18\n1,0' 'add up to more'
    refuses 'src,dst,bytes\n0,1,1e18\n0,1,1e18' 't:3: the bytes add up to more'
}

@test "endless input, and a few bytes that stand for too many, are refused" {
    fails 2 'longer than the limit of 448 MiB' ocs-sched demand - < <(echo 0,1 && cat /dev/zero)
    grep -q __asan_init "$BUILD/bin/ocs-sched" || ulimit -v 1000000
    rows src,dst,bytes 10.0.0.1,10.0.0.2,1
    fails 2 'a NUL byte shows that this is not text' ocs-sched plot /dev/zero
    fails 2 'stdin:1: this starts no matrix' ocs-sched plot - < <(yes)
    fails 2 'a NUL byte shows that this is not text' ocs-sched demand t --map /dev/zero
    fails 2 'longer than the limit of 4 MiB' ocs-sched demand t --map - < <(echo ::/0 a && cat /dev/zero)
    fails 2 'stdin:1: no line has an address' ocs-sched demand t --map - < <(yes)
    fails 2 'more entries than the limit of 4000000' ocs-sched demand t --map - < <(yes ::/0,a)
    fails 2 'more flows than the limit of 4000000 for a pipe' ocs-sched sim - < <(echo src,dst,bytes && yes 0,1,1)
    fails 2 'limit of 256 MiB for a pipe' ocs-sched demand - < <(echo '{"note":[' && yes "\"$(printf %09000d 0)\",")
    fails 2 'a pipe has brought more flows than the limit' ocs-sched demand - \
        < <(echo 2 1 && yes "1 0 99 $(printf '0 %.0s' {1..99}) 99 $(printf '1:1 %.0s' {1..99})")
    fails 2 'lines in a row without data than the limit of 2000000' ocs-sched demand - < <(yes '')
    fails 2 'depth limit of 64' ocs-sched demand - < <(yes [)
    refuses "src,dst,bytes\n$(printf h%01000d 0),b,1" 'longer than the limit of 1000 bytes'
    refuses "2 1\n1 0 8000 $(printf '0 %.0s' {1..8000}) 8000 $(printf '1:1 %.0s' {1..8000})" 't:2: the coflow has more flows than the limit'
    refuses 'src,dst,bytes,start_s\n0,4095,1,596' '597 matrices, and the limit is 596' --interval 1s
}

@test "a file with no traffic is an empty demand" {
    for text in '' '\n \n' '# none\n' '[]' 'src,dst,bytes\n' '{"format":"ocs-demand/1","ports":0,"bytes":[]}'; do
        reads "$text" '[]'
    done
    reads '' '[[0,0],[0,0]]' --ports 2 --from capture
    reads '2 0\n' '[[0,0],[0,0]]'
}

@test "a reducer's bytes come equally from its mappers" {
    same "$(demand .bytes "$SAMPLES/coflows.txt")" '[[0,0,0,333334],[0,0,0,333333],[0,0,0,333333],[500000,0,0,0]]'
    said 'left out 2000000 bytes from a port to itself'
    same "$(demand '[.src, .dst, .start_s]' "$SAMPLES/coflows.txt" --as flows | tail -n 2 | xargs)" '[3,0,0.0105] [3,3,0.0105]'
    reads '2 5\n1 0 1 0 1 1:1' '[[0,1048576],[0,0]]' --unit MiB
    said 'read 1 coflow, though the first line says 5'
    refuses '2 1\n1 0 1 2 1 1:1' "t:2: '2' is not a port"
    refuses '2 1\n1 0 1 0 2 1:1' 'the counts do not fit'
    refuses '2 1\n1 0 1 0 1 1:-1' 'is negative'
}

@test "a capture counts wire length, and accounts for every packet" {
    racks >t
    same "$(gzip <t | demand '.labels, .bytes' - --prefix 24 | xargs)" \
        '[10.0.1.0/24,10.0.2.0/24,2001:db8:0:1::/64,2001:db8:0:2::/64] [[0,1614,0,0],[60,0,0,0],[0,0,0,900],[0,0,0,0]]'
    said 'stdin: of 9 packets (3056 bytes): 5 used (2644 bytes), 2 multicast or broadcast (170 bytes), 1 not IP (42 bytes), 1 cut before their addresses (200 bytes)'
    said 'left out 70 bytes from a port to itself'
    same "$(demand .labels t --prefix 15,32)" '["10.0.0.0/15","2001:db8::/32"]'
    same "$(demand .ports t)" 5
    same "$(demand '.start_s // 0' t --as flows | xargs)" '0.0004 0 0.0026 0.0027 0.0028'
    same "$(demand '.bytes | flatten | add' t --prefix 24 --interval 2ms | xargs)" '100 1514 960'
    { pcap 101 && packet 0 40 $IPV4 0a000101 0a000201; } >raw
    same "$(demand .bytes raw)" '[[0,40],[0,0]]'
}

@test "a capture that is cut off is used as far as it goes" {
    racks | head -c 150 >t
    same "$(demand '.bytes | flatten | add' t)" 1614
    said 'cut short after 2 whole packets'
    same "$(racks | gzip | head -c -4 | demand .ports -)" 5
    said 'cut short after 9 whole packets'
}

@test "captures that were joined with cat are named as such" {
    fails 2 'another capture starts after 9 packets; join captures with mergecap' ocs-sched demand - < <(racks && racks)
}

@test "a map gives each address the port of its longest block" {
    racks >t
    lines address,rack '10.0.0.0/8 west # the rest' 10.0.1.0/24,east 'idle 192.0.2.1' >map
    same "$(demand '.labels, .bytes' t --map map | xargs)" '[west,east,idle] [[0,60,0],[1614,0,0],[0,0,0]]'
    said '1 not in the map (900 bytes)'
    same "$(demand .labels t --map map --prefix 24,32)" '["west","east","idle","2001:db8::/32"]'
    lines '10.0.1.0/24 2' '::/0 0' >map
    reads 'src,dst,bytes\n10.0.1.9,fe80::1,5' '[[0,0,0],[0,0,0],[5,0,0]]' --map map
    refuses 'src,dst,bytes\n10.0.2.9,::1,5' "t:2: src: '10.0.2.9' is not in the map" --map map
    refuses '0,1\n1,0' 'a matrix has no addresses for --map' --map map
    refuses '' 'would replace an input' --map map -o map
    refuses '' "'33' is not the bits" --prefix 33
    lines '10.0.1.0/24 a' '10.0.1.7/24 b' >map
    refuses '' "map:2: 10.0.1.0/24 is already on port 'a'" --map map
    lines '10.0.1.0/33 a' >map
    refuses '' "map:1: '10.0.1.0/33' is not an address" --map map
}

@test "a map may have a title, and a mistyped entry is none" {
    flow='src,dst,bytes\n10.0.1.9,::1,5'
    lines 'Racks, as of 01.02.2024 10:00:00, v1.2' 'Confidential' 'I.P. address;rack' '10.0.1.0/24;a' '::/0;b' >map
    reads "$flow" '["a","b"] [[0,5],[0,0]]' --map map
    for entry in '10.0.1/24 a' '1O.0.1.0/24 a' 'a fe80::g' '10 3'; do
        lines "$entry" '::/0 b' >map
        refuses "$flow" 'map:1: ' --map map
    done
    lines '10.0.1.0/24 a spare' >map
    refuses "$flow" 'map:1: the line has 3 cells' --map map
    lines 'Dear all' 'please find attached' >map
    refuses "$flow" 'no line has an address' --map map
    printf '::/0 b\n10.0.1.0\0x a' >map
    refuses "$flow" 'is not an address' --map map
    fails 2 'stdin cannot be both the map and' ocs-sched check - t --map - </dev/null
}

@test "a capture's bytes are not taken for text" {
    { pcap 101 && packet 13 13 $IPV4 0d0d0d01 0d0d0d02; } >t
    same "$(demand .labels t)" '["13.13.13.1","13.13.13.2"]'
    has "$(ocs-sched plot - <t)" '>13.13.13.2<'
}

@test "real captures" {
    [ -n "${FALCON_TEST_DATA:-}" ] || skip 'FALCON_TEST_DATA is not set'
    same "$(demand .ports "$FALCON_TEST_DATA/captures/vrrp.pcap")" 0
    said 'of 165 packets (13680 bytes): 0 used (0 bytes), 165 multicast'
    demand . "$FALCON_TEST_DATA/captures/babel.pcap"
    said 'of 25 packets (2846 bytes)' # a cooked header is 2 bytes longer than Ethernet's
    total=$(demand '.bytes | flatten | add' "$FALCON_TEST_DATA/captures/OSPFv2_Capture_FINAL.pcapng")
    said 'of 30 packets (5364 bytes)'
    said "used ($total bytes)"
    said "broadcast ($((5364 - total)) bytes)"
}

@test "-o never replaces the input, and keeps the old file on failure" {
    refuses '0,1\n1,0' 'would replace an input' -o ./t
    # shellcheck disable=SC2094 # which is the mistake to catch
    fails 2 'would replace an input' ocs-sched demand - -o t <t
    echo old >out
    refuses '0,1\n1' 'row 2' -o out
    same "$(cat out)" old
    fails 2 'cannot open' ocs-sched demand absent
    fails 2 'cannot read' ocs-sched demand .
}
