# The forms in which people save files, for the tests of every reader. See falcon-files(7).
# shellcheck disable=SC2016,SC2034 # a prompt has a dollar; the tests use the lists

CLI=$ROOT/tests/cli

# The forms. Each rewrites stdin.
mark() { printf '\xef\xbb\xbf' && cat; }
crlf() { sed 's/$/\r/'; }
utf16le() { mark | crlf | iconv -f UTF-8 -t UTF-16LE; }
utf16be() { mark | iconv -f UTF-8 -t UTF-16BE; }
utf32() { mark | iconv -f UTF-8 -t UTF-32LE; }
returns() { tr '\n' '\r'; }
utf16gz() { utf16le | gzip; }
blanks() { echo && sed G; }
unended() { head -c -1; }
prompt() { echo 'ann@login:~/runs$ jq "{a, b}" input' && cat; }
powershell() { { printf '%s\n' 'PS C:\Users\ann> type input' && cat; } | utf16le; }
title() { lines 'Export of 3 March' '' && cat; }
dated() { echo '2024-03-01 export' && cat; }
underlined() { lines 'Weekly report, cluster B' ====== && cat; }
bars() { tr , '|'; }
semicolons() { tr , ';'; }
tabs() { tr , '\t'; }
commas() { tr ,. ';,'; }
tabs_commas() { tr ,. '\t,'; }
quoted() { sed 's/[^,]*/"&"/g'; }
quoted_commas() { quoted | tr . ,; }
capitals() { sed '1s/.*/\U&/'; }
reversed() { awk -F, '{ for (i = NF; i; i--) printf "%s%s", $i, (i > 1 ? "," : "\n") }'; }
pretty() { jq .; }
capital_keys() { jq -c 'with_entries(.key |= ascii_upcase)'; }
compact() { jq -c .; }
array() { jq -s .; }
array_line() { jq -sc .; }

BYTES='mark crlf returns utf16le utf16be utf16gz blanks unended'
LIST="$BYTES prompt powershell"
TEXT="$LIST title dated underlined"
CELLS='semicolons tabs quoted'
NUMBERS='commas tabs_commas quoted_commas'
TABLE="$TEXT $CELLS $NUMBERS bars capitals reversed"
DOCUMENT="$TEXT pretty compact"
SPREAD='pretty array array_line'

# alike FORMS SAMPLE COMMAND...: the command, which reads the file `in`, prints the same for each.
alike() {
    local form
    cp "$2" in
    "${@:3}" >expected
    [ -s expected ]
    for form in $1; do
        "$form" <"$2" >in
        "${@:3}" >got && cmp got expected && continue
        echo "$2 is misread in the form $form" >&2
        return 1
    done
}
