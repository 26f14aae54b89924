#!/usr/bin/env bats
# Installing and packaging, always into a temporary folder.
# shellcheck disable=SC2154 # variables set by common.bash
# shellcheck disable=SC2030,SC2031 # each test sets its own PATH

load ../support/common

# The build is taken as it is, and nothing is inherited from a make that runs the tests.
run_make() {
    env -u MAKEFLAGS -u DESTDIR -u DPDK make -s -C "$ROOT" -o all -o man BUILD="$BUILD" "$@"
}

files_in() {
    (cd "$1" && find . ! -type d | sed 's|^\./||' | LC_ALL=C sort)
}

version() {
    a2a-plan --version | cut -d' ' -f2
}

setup_file() {
    export INSTALLED="$BATS_FILE_TMPDIR/my tools"
    (umask 077 && run_make install PREFIX="$INSTALLED")
}

# compile pkg-config-FLAGS ARGUMENT...
compile() {
    local flags sanitize=()
    ! grep -q libasan "$INSTALLED/lib/libfalcon.so.1" || sanitize=('-fsanitize=address,undefined')
    # shellcheck disable=SC2162,SC2086 # pkg-config escapes spaces
    read -a flags < <(PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig pkg-config $1 falcon)
    cc "${sanitize[@]}" "${@:2}" "${flags[@]}"
}

@test "an installation has every program and page, for everyone to read, and does not need the build" {
    same "$(ls "$INSTALLED/bin")" "$(ls "$ROOT/bin")"
    same "$(ls "$INSTALLED/share/bash-completion/completions")" "$(ls "$ROOT/bin")"
    same "$(files_in "$INSTALLED/share/man" | sed 's|.*/\(.*\)|\1.md|' | LC_ALL=C sort)" "$(files_in "$ROOT/man")"
    [ -s "$INSTALLED/share/man/man3/falcon.3" ]
    [ -s "$INSTALLED/share/doc/falcon-tools/schedules/skewed.svg" ] # the README's picture
    same "$(find "$INSTALLED" ! -perm -444)" ''
    same "$(readelf -d "$INSTALLED"/bin/* "$INSTALLED"/lib/*.so | grep -cE 'RPATH|RUNPATH')" 0
    examples=$INSTALLED/share/falcon-tools/examples
    grep -Fx "ExecStart=\"$INSTALLED/bin/falcon-exec\"" "$examples/falcon-exec.service"
    has "$(PATH=$INSTALLED/bin:$PATH "$examples/cluster.sh" | xargs)" 'left 10 right 10'
}

@test "the installed P4 program, DPDK module, plug-in and library work together" {
    PATH=$INSTALLED/bin:$PATH
    share=$INSTALLED/share/falcon-tools
    compile --cflags -O2 -shared -fPIC "$share/examples/primes.c" -o primes.so
    compile '--cflags --libs' "$share/examples/count_primes.c" -o count_primes
    has "$(ldd count_primes)" "$INSTALLED/lib/libfalcon.so.1"
    memif=net_memif0,socket=$BATS_TEST_TMPDIR/memif
    start_switch --program "$share/p4/falcon.spec" --dpdk-port "$memif,role=server"
    FALCON_DPDK_PORT=$memif start_executor 2 --plugin primes.so
    grep -qF "$INSTALLED/lib/falcon-dpdk.so" "/proc/$pid/maps"
    same "$(falcon-submit --function primes ::: 0-1000)" 168
}

@test "the installed library starts the installed switch and executor, wherever the tree is moved" {
    compile '--cflags --libs' "$ROOT/tests/cli/library_tasks.c" -Wl,--enable-new-dtags -o tasks
    # shellcheck disable=SC2016 # for the task's shell
    parent='sh=readlink /proc/$PPID/exe'
    same "$(./tasks local -- "$parent")" "0 [$INSTALLED/bin/falcon-exec]"
    cp -a "$INSTALLED" moved
    same "$(LD_LIBRARY_PATH=moved/lib ./tasks local -- "$parent")" "0 [$PWD/moved/bin/falcon-exec]"
}

@test "DESTDIR is in no file, and uninstall removes our files alone, without a build" {
    mkdir -p stage/opt/f/bin
    touch stage/opt/f/bin/other
    run_make install DESTDIR="$PWD/stage" PREFIX=/opt/f
    same "$(files_in stage/opt/f | grep -vx bin/other)" "$(files_in "$INSTALLED")"
    same "$(grep -rlF "$PWD" stage)" ''
    grep -x prefix=/opt/f stage/opt/f/lib/pkgconfig/falcon.pc
    run_make uninstall DESTDIR="$PWD/stage" PREFIX=/opt/f BUILD="$PWD/none" DPDK=no
    same "$(files_in stage)$(find stage -name 'falcon*')" opt/f/bin/other
    fails 2 'PREFIX must be an absolute path' run_make install DESTDIR="$PWD/stage/" PREFIX=here
}

@test "DPDK=no asks for no DPDK, compiles nothing that includes it, and installs all but the module" {
    mkdir pc
    for name in jansson libsodium zlib libpcap expat; do lines "Name: $name" 'Description: x' 'Version: 1' >"pc/$name.pc"; done
    PKG_CONFIG_LIBDIR=$PWD/pc fails 2 'The build needs: libdpdk-dev' run_make libraries
    PKG_CONFIG_LIBDIR=$PWD/pc run_make libraries DPDK=no
    env -u MAKEFLAGS make -n -C "$ROOT" BUILD="$PWD/build" DPDK=no >commands
    grep -q ' -c bin/falcon-swctl/start.c ' commands
    (cd "$ROOT" && grep -rl --include='*.c' '<rte_' bin lib && echo rte_) >dpdk
    same "$(grep -cFf dpdk commands)" 0
    run_make install DPDK=no PREFIX="$PWD/few"
    same "$(files_in few)" "$(files_in "$INSTALLED" | grep -vx lib/falcon-dpdk.so)"
}

@test "without the module a job runs, and what needs DPDK says what is missing" {
    run_make install DPDK=no PREFIX="$PWD/few"
    PATH=$PWD/few/bin:$PATH
    same "$(falcon-submit --local echo ran)" ran
    missing='falcon-dpdk.so in ../lib beside the program, and a portable or DPDK=no build lacks it'
    fails 3 "DPDK ports need $missing" falcon-swctl start --listen 127.0.0.1:0 --dpdk-port net_null0
    fails 3 "needs $missing" falcon-swctl start --listen 127.0.0.1:0 --engine swx
    start_switch
    start_executor 1
    { cat "$ROOT/p4/falcon.spec" && echo; } >other.spec
    fails 3 "needs $missing" falcon-swctl load other.spec
    falcon-swctl load "$ROOT/p4/falcon.spec"
    same "$(falcon-submit echo still)" still
}

@test "a module of another version is refused" {
    run_make install DPDK=no PREFIX="$PWD/few"
    cc -shared -x c - -o few/lib/falcon-dpdk.so <<<'const char falcon_dpdk_version[] = "falcon-dpdk/0";'
    fails 3 'from another version of Falcon' few/bin/falcon-swctl start --listen 127.0.0.1:0 --engine swx
}

# linked_for PARTS: the programs and tests that a fresh build makes for these parts.
linked_for() {
    env -u MAKEFLAGS make -n -C "$ROOT" BUILD="$PWD/b" tools PARTS="$1" |
        sed -En "s,^echo '  LD  $PWD/b/((bin|tests/unit)/.*)',\1,p" | LC_ALL=C sort | xargs
}

@test "PARTS builds only the unit tests that it names, and the programs only for other tests" {
    same "$(linked_for 'unit/net/loop_test.c tests/unit/switch/port/')" \
        'tests/unit/net/loop_test tests/unit/switch/port/bridge_test'
    same "$(linked_for cli/install.bats)" "$(cd "$ROOT" && echo bin/*)"
}

@test "a portable build without micromamba says what it needs" {
    mkdir path
    ln -s "$(command -v realpath)" path
    fails 1 'needs micromamba' env PATH="$PWD/path" "$ROOT/.ci/sysroot" 2.28 glibc
}

@test "CC may be several words" {
    run_make libraries CC='env cc'
    fails 2 'The build needs: gcc' run_make libraries CC='env no-such-cc'
}

@test "the source archive has every file, and no build" {
    run_make dist BUILD="$PWD"
    tar -xzf "falcon-tools-$(version).tar.gz"
    for name in Makefile README.md CHANGELOG.md .ci bin examples lib man p4 schedules tests; do
        diff -r "$ROOT/$name" "falcon-tools-$(version)/$name"
    done
    [ ! -e "falcon-tools-$(version)/build" ]
}

@test "the package depends on the libraries and DPDK's drivers, and its programs run" {
    command -v dpkg-shlibdeps || skip 'this is not Debian'
    env -C "$ROOT" .ci/deb "$PWD" "$BUILD" "$(version)" yes
    depends=$(dpkg-deb --field falcon-tools_"$(version)"_*.deb Depends)
    for name in libglpk libjansson libsodium libpcap libexpat1 librte-eal librte-mempool-ring librte-net-memif; do
        has "$depends" "$name"
    done
    tr , "\n" <<<"$depends" | awk '{ print $1 }' | xargs dpkg-query -W
    dpkg-deb --raw-extract ./*.deb root
    (cd root && md5sum --quiet -c DEBIAN/md5sums)
    same "$(root/usr/bin/falcon-submit --local echo packed)" packed
    same "$(grep -c rpath root/usr/lib/pkgconfig/falcon.pc)" 0
}

# offers WORD...: what completes the last of them.
offers() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _falcon_tools "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}

@test "completion offers commands, kinds and options, and leaves values to the shell" {
    # shellcheck source=examples/completion.bash
    . "$INSTALLED/share/bash-completion/completions/a2a-plan"
    for program in "$ROOT"/bin/*; do complete -p "${program##*/}"; done
    same "$(offers trace-replay s)" 'sim sweep stats'
    same "$(offers a2a-plan plan --fail)" '--fail --failures --fail-slow'
    same "$(offers a2a-plan plan '')" ''
    same "$(offers ocs-sched gen all)" all-to-all
    same "$(offers ocs-sched gen -o s)" ''
    same "$(offers ocs-sched gen ring --po)" --ports
    same "$(offers falcon-submit -k --kee)" --keep-order
    same "$(offers falcon-submit -- ls --kee)" ''
}
