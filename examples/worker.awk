# A warm worker in awk: it multiplies the values of two sources, which come with a tab between them.
#
#     falcon-submit --worker -k -- awk -W interactive -f examples/worker.awk ::: 2 3 ::: 10 100
#
# Debian's awk is mawk, which waits for a full buffer of input unless it has -W interactive. Leave
# that option out for any other awk.
BEGIN { FS = "\t" }

{
    print $1 * $2
    fflush()
}
