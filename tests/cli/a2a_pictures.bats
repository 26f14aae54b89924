#!/usr/bin/env bats
# The names and the cables in the picture of a plan.

load ../support/common

# draw JQ-FILTER: draws a changed SFT(2;2,6) into ./svg, and lists its switches' labels in ./labels.
draw() {
    a2a-plan topo --sft 2,2,6 | jq "$1" | a2a-plan plan - | a2a-plan export - --as svg -o svg
    xmllint --noout svg
    sed -n 's/.*monospace[^>]*>\(.*\)<.text>/\1/p' svg >labels
}

# rename JQ-STRING: gives each leaf this name, in which . is its number.
rename() {
    draw "walk(if type == \"string\" and startswith(\"leaf\") then .[4:] | $1 else . end)"
    same "$(sort -u labels | wc -l)" 8
    [ "$(LC_ALL=C wc -L <labels)" -le 60 ]
}

@test "long names show the part in which they differ" {
    for name in '"<\(.)>" + "x" * 90' '"x" * 90 + "<\(.)>"' '"x" * 21 + "<\(.)>" + "x" * 60' '"é" * 40 + "<\(.)>" + "語" * 40'; do
        rename "$name"
        same "$(grep -c '&#60;[0-5]&#62;' labels)" 6
        run -1 grep '?' labels
    done
}

@test "names that differ in several places, or only in length, are numbered" {
    rename '"x" * (60 + tonumber)'
    rename '"x" * 30 + "\(tonumber % 2)" + "x" * 60 + . + "x" * 30'
    same "$(grep -c '([23])$' labels)" 4
}

@test "a cable with more lanes is wider, and the legend has each width" {
    draw '.links[0].lanes = 2 | .links[1].lanes = 4'
    same "$(sed -n 's/.*stroke-width="\([0-9]\).*<title>leaf[01].* - .*/\1/p' svg | xargs)" '3 5 1 1'
    same "$(sed -n 's/.*h12".*stroke-width="\([0-9]\).*/\1/p' svg | xargs)" '1 3 5'
    draw .cables_assumed=true
    run -1 grep 'Flows at once' svg
    grep -q 'cables is assumed' svg
}
