# make           build the programs into build/bin; installs nothing
# make demo      install missing packages, build, and run a job
# make test      install missing packages, build, and run the tests; PARTS='unit/io cli/batch.bats'
#                builds and runs only those folders or files of tests/
# make bench     measure speed and memory; PARTS=calls, delay, falcon, streams, resources, graph, a2a,
#                sim, sweep, mpi, placement or ocs picks one
# make simulate  run 100,000 schedules of faults in virtual time, and show that they find faults
# make fuzz      run each fuzzer for $(FUZZ_SECONDS); PARTS names some
# make lint      check format, and run the static analysers
# make python    put the package falcon_tasks into build/python, and its wheel into build
# make man       render the manual into build/man
# make p4        compile the P4 profiles again, with $(P4C), $(P4C_TOFINO) and $(BFAS)
# make install   copy the build to $(DESTDIR)$(PREFIX); make uninstall removes it
# make deb       install missing packages, build, and make a Debian package in build
# make dist      pack the source into build
# make portable  make a tarball in build that runs on glibc 2.28 or later, with nothing installed
#
# make check-debian13  build and run a job in a Debian 13 root; takes root
# make check-portable  run a job from the tarball in a bare Debian 12 root; takes root
# make check-glibc     build against glibc 2.28 and 2.34, and run the tarball on each
#
# DPDK=no leaves out the module that has the DPDK ports and the swx engine.

BUILD  ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
DPDK   ?= yes
SYSTEMS ?= $(BUILD)/systems
PYTHON ?= /usr/bin/python3
P4C    ?= p4c-dpdk
P4C_TOFINO ?= p4c-barefoot
BFAS   ?= bfas
FUZZ_SECONDS ?= 60
JOBS   := $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

VERSION  := $(shell sed -n 's/.*PROGRAM_VERSION "\(.*\)"/\1/p' lib/cli/program.h)
LANGUAGE := -std=gnu17 -D_GNU_SOURCE -Ilib
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes \
            -Wmissing-prototypes -Wvla -Wno-unused-parameter
# The same objects go into programs and shared libraries.
CODE     := -fPIC -fvisibility=hidden
LIBS     := -Wl,--as-needed -ljansson -lsodium -lz -lglpk -lpcap -lexpat -lm -ldl -pthread

# Lazy, because DPDK may be installed by this very run. Only the module uses these.
DPDK_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libdpdk)) -DALLOW_EXPERIMENTAL_API
DPDK_LIBS   = $(shell pkg-config --libs libdpdk)
MPI_CFLAGS  = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpi-c))
MPI_LIBS    = $(shell pkg-config --libs mpi-c)
SMPI_CFLAGS = -isystem /usr/include/smpi
OPENSM_INCLUDE ?= /usr/include/infiniband
# Tests find the module by an RPATH. A sanitizer's dlopen() would not see a RUNPATH.
TEST_LIBS   = -lcmocka -Wl,--disable-new-dtags,-rpath,$(abspath $(BUILD)/lib)

sources  = $(sort $(shell find $(1) -name '*.c'))
objects  = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
PROGRAMS := $(patsubst %,$(BUILD)/%,$(wildcard bin/*))
LIBRARY  := $(BUILD)/obj/internal.a
DPDK_MODULE  := $(BUILD)/lib/falcon-dpdk.so
DPDK_SOURCES := $(wildcard lib/net/dpdk/*.c lib/switch/engine/dpdk/*.c)
PUBLIC       := $(BUILD)/include/falcon.h $(BUILD)/lib/libfalcon.so
# The plug-ins of a2a-plan are built where the headers of their hosts are installed.
MPI_SOURCES    := $(wildcard lib/a2a/mpi/*.c)
OPENSM_SOURCES := $(wildcard lib/a2a/opensm/*.c)
MPI_LIBRARY    := $(BUILD)/lib/liba2a-mpi.so
OPENSM_ENGINE  := $(BUILD)/lib/libosm-a2a.so
MPI_USER     := $(BUILD)/tests/support/mpi/user
SMPI_TIMERS  := $(BUILD)/smpi/timer $(BUILD)/smpi/timer-a2a
TRANSLATOR   := $(BUILD)/obj/translate
NATIVE       := $(BUILD)/obj/falcon_spec
SUPPORT  := $(BUILD)/obj/support.a
C_TESTS  := $(patsubst %.c,$(BUILD)/%,$(call sources,tests/unit) $(wildcard tests/model/*_test.c))
C_TOOLS  := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/net/*.c tests/cli/old_kernel.c))
PLUGINS  := $(BUILD)/examples/primes.so $(BUILD)/tests/cli/plugin.so
CALLERS  := $(BUILD)/examples/count_primes $(patsubst %.c,$(BUILD)/%,$(wildcard tests/cli/library_*.c))
WORKERS  := $(BUILD)/examples/worker
EXTENDED := $(BUILD)/examples/trace-replay
BENCH_PLUGIN := $(BUILD)/tests/bench/plugin.so
BENCHERS := $(patsubst %.c,$(BUILD)/%,$(filter-out %/plugin.c,$(wildcard tests/bench/*.c))) $(BENCH_PLUGIN)
FUZZERS  := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*.c))
PAGES    := $(patsubst %.md,$(BUILD)/%,$(wildcard man/*.md))

MODULES  := $(if $(filter no,$(DPDK)),,$(DPDK_MODULE))
PACKAGES := $(if $(MODULES),dpdk) build

OLDEST_GLIBC := 2.28
PORTABLE     := $(BUILD)/falcon-tools-$(VERSION)-linux-$(shell uname -m).tar.gz
conda    = $(abspath $(SYSTEMS))/glibc-$(1)
sysroot  = $(call conda,$(1))/$(shell uname -m)-conda-linux-gnu/sysroot

# A build against the glibc and the libraries that .ci/sysroot has fetched. Without -B and -L, gcc
# would prefer this system's C library. Unlike a RUNPATH, an RPATH wins over LD_LIBRARY_PATH.
ifdef FOR_GLIBC
CONDA   := $(call conda,$(FOR_GLIBC))
SYSROOT := $(call sysroot,$(FOR_GLIBC))
override CPPFLAGS += --sysroot=$(SYSROOT) -isystem $(CONDA)/include
override LDFLAGS  += --sysroot=$(SYSROOT) -B$(SYSROOT)/usr/lib64 -L$(SYSROOT)/usr/lib64 -L$(CONDA)/lib \
                     -Wl,-rpath-link,$(SYSROOT)/lib64:$(CONDA)/lib \
                     -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/falcon-tools'
export PKG_CONFIG_LIBDIR := $(CONDA)/lib/pkgconfig
export CPPFLAGS
endif

.PHONY: all demo test bench simulate fuzz fuzzers benchers lint man p4 python clean tools libraries \
        renderer install uninstall deb dist portable check-debian13 check-portable check-glibc
.SECONDEXPANSION:
.SECONDARY:
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

PLUG_INS := $(if $(shell pkg-config --exists mpi-c 2>/dev/null && echo yes),$(MPI_LIBRARY)) \
            $(if $(wildcard $(OPENSM_INCLUDE)/opensm/osm_opensm.h),$(OPENSM_ENGINE))

all: $(PROGRAMS) $(PUBLIC) $(MODULES) $(if $(FOR_GLIBC),,$(PLUG_INS))
ifndef FOR_GLIBC
	@$(if $(filter $(MPI_LIBRARY),$(PLUG_INS)),,echo 'liba2a-mpi.so is left out; it needs libopenmpi-dev, or another MPI as mpi-c.pc')
	@$(if $(filter $(OPENSM_ENGINE),$(PLUG_INS)),,echo 'libosm-a2a.so is left out; it needs libopensm-dev and libibumad-dev, or OPENSM_INCLUDE')
endif

libraries:
	@CC='$(CC)' .ci/packages check $(PACKAGES)
renderer:
	@.ci/packages check man

$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	@echo '  CC  $<'
	@$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) $(EXTRA) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(call objects,$(DPDK_SOURCES)): EXTRA = $(DPDK_CFLAGS)
$(call objects,$(MPI_SOURCES)): EXTRA = $(MPI_CFLAGS)
$(call objects,$(OPENSM_SOURCES)): EXTRA = -isystem $(OPENSM_INCLUDE)
$(call objects,lib/switch/engine/spec.c): p4/falcon.spec
$(call objects,tests/support/rig.c): $(wildcard p4/*.spec)
$(BUILD)/obj/tests/%.o: EXTRA = -Itests

# The native engine is p4/falcon.spec, translated by a tool that is built first.
$(TRANSLATOR): $(call objects,lib/switch/engine/spec.c $(wildcard lib/switch/engine/translate*.c lib/base/*.c lib/io/*.c lib/cli/*.c))
	$(link)
$(NATIVE).c: p4/falcon.spec $(TRANSLATOR)
	@$(TRANSLATOR) $< > $@
$(NATIVE).o: $(NATIVE).c
	@echo '  CC  $<'
	@$(CC) $(LANGUAGE) $(CODE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(LIBRARY): $(call objects,$(filter-out $(DPDK_SOURCES) $(MPI_SOURCES) $(OPENSM_SOURCES) %_main.c,$(call sources,lib))) $(NATIVE).o
$(SUPPORT): $(call objects,$(wildcard tests/support/*.c))
$(LIBRARY) $(SUPPORT):
	@rm -f $@ && $(AR) rcsP $@ $^

# Nothing refers to a simulated scheduler, so an archive would leave it out. Each registers itself.
$(BUILD)/bin/trace-replay $(FUZZERS) $(filter $(BUILD)/tests/bench/quincy_%,$(BENCHERS)) \
    $(filter $(BUILD)/tests/unit/sim% $(BUILD)/tests/unit/study%,$(C_TESTS)): $(call objects,$(wildcard lib/sim/schedulers/*.c))

# For a test that the manual's scheduler needs no more than its one file.
$(EXTENDED): $(call objects,examples/shortest_first.c $(call sources,bin/trace-replay lib/sim/schedulers)) $(LIBRARY)
	$(link)

$(BUILD)/tests/%: private EXTRA_LIBS = $(TEST_LIBS)
$(BUILD)/tests/bench/peer_load: private EXTRA_LIBS = -lgearman
$(BUILD)/tests/bench/simgrid_queue: private EXTRA_LIBS = -lsimgrid
$(BUILD)/tests/bench/quincy_graph: private EXTRA_LIBS = -Wl,--wrap=mincost_improve

define link
@mkdir -p $(@D)
@echo '  LD  $@'
@$(CC) $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter-out %.o,$^) $(LIBS) $(EXTRA_LIBS) -o $@
endef

$(BUILD)/bin/%: $$(call objects,$$(call sources,bin/$$*)) $(LIBRARY)
	$(link)

$(BUILD)/include/falcon.h: lib/falcon/falcon.h
	@install -D -m 644 $< $@
$(BUILD)/lib/libfalcon.so: $(BUILD)/lib/libfalcon.so.1
	@ln -sf $(<F) $@
$(BUILD)/lib/libfalcon.so.1: private EXTRA_LIBS = -shared -Wl,-soname,$(@F)
$(BUILD)/lib/libfalcon.so.1: $(call objects,lib/falcon/client/libfalcon.c) $(LIBRARY)
	$(link)

$(BUILD)/lib/libfalcon-batch.so: private EXTRA_LIBS = -shared -Wl,-rpath,'$$ORIGIN'
$(BUILD)/lib/libfalcon-batch.so: $(call objects,lib/python/batch.c) $(BUILD)/lib/libfalcon.so.1
	$(link)

$(DPDK_MODULE): private EXTRA_LIBS = -shared $(DPDK_LIBS)
$(DPDK_MODULE): $(call objects,$(DPDK_SOURCES)) $(LIBRARY)
	$(link)

$(MPI_LIBRARY): private EXTRA_LIBS = -shared $(MPI_LIBS)
$(MPI_LIBRARY): $(call objects,$(MPI_SOURCES)) $(LIBRARY)
	$(link)

$(MPI_USER): $(addprefix tests/support/mpi/,user.c trace.c trace.h)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(MPI_CFLAGS) $(CFLAGS) $(LDFLAGS) $(filter %.c,$^) $(MPI_LIBS) -o $@

# SimGrid loads a copy of the program for each rank, so the library is linked in, not preloaded.
# It cannot load sanitized code, so a sanitized build takes plain programs.
ifeq ($(findstring -fsanitize,$(CFLAGS)),)
$(BUILD)/obj/smpi/%.o: %.c | libraries
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) $(SMPI_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/smpi/timer-a2a: $(patsubst %.c,$(BUILD)/obj/smpi/%.o,$(MPI_SOURCES)) $(LIBRARY)
$(SMPI_TIMERS): tests/support/mpi/timer.c
	@mkdir -p $(@D)
	@smpicc $(CFLAGS) $< $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -o $@
else
$(SMPI_TIMERS) &: tests/support/mpi/timer.c $(MPI_LIBRARY) | $(BUILD)/plain/lib/libfalcon.so.1
	@$(MAKE) BUILD=$(BUILD)/plain CFLAGS=-O2 LDFLAGS= $(SMPI_TIMERS:$(BUILD)/%=$(BUILD)/plain/%)
	@install -D -t $(BUILD)/smpi $(SMPI_TIMERS:$(BUILD)/%=$(BUILD)/plain/%)
endif

# OpenSM's own program defines the functions that the engine calls. The engine is never unloaded, as
# its thread may be stuck in a file system when OpenSM ends.
$(OPENSM_ENGINE): private EXTRA_LIBS = -shared -Wl,-z,nodelete
$(OPENSM_ENGINE): $(call objects,$(OPENSM_SOURCES)) $(LIBRARY)
	$(link)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT) $(LIBRARY) | $(MODULES)
	$(link)

$(BUILD)/tests/bench/call_load: private EXTRA_LIBS = -Wl,-rpath,$(abspath $(BUILD)/lib)
$(BUILD)/tests/bench/call_load: %/tests/bench/call_load: %/obj/tests/bench/call_load.o %/lib/libfalcon.so $(LIBRARY)
	$(link)

# These are built as a user's would be, from the public header and library alone.
$(BENCH_PLUGIN): tests/bench/work.h
$(PLUGINS) $(BENCH_PLUGIN): $(BUILD)/%.so: %.c $(PUBLIC)
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(CFLAGS) -I$(BUILD)/include -shared -fPIC $< -o $@
$(CALLERS): $(BUILD)/%: %.c $(PUBLIC)
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(CFLAGS) -I$(BUILD)/include $< -L$(BUILD)/lib -lfalcon -Wl,-rpath,$(abspath $(BUILD)/lib) -o $@
$(WORKERS): $(BUILD)/%: %.c
	@mkdir -p $(@D)
	@$(CC) $(WARNINGS) $(CFLAGS) $< -o $@

# The wheel's switch has no commands for captures, which spares its users libpcap.
$(BUILD)/obj/slim/main.o: bin/falcon-swctl/main.c | libraries
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CODE) $(WARNINGS) -DWITHOUT_CAPTURES $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
$(BUILD)/slim/bin/falcon-swctl: $(BUILD)/obj/slim/main.o $(LIBRARY) \
    $(call objects,$(filter-out %/main.c %/capture.c %/decode.c %/replay.c,$(call sources,bin/falcon-swctl)))
	$(link)

# The interpreter cannot load a sanitized library, so a sanitized build makes a plain one for it.
BUNDLED      := lib/libfalcon.so.1 lib/libfalcon-batch.so slim/bin/falcon-swctl bin/falcon-exec
BUNDLE_BUILD := $(BUILD)$(if $(findstring -fsanitize,$(CFLAGS)),/plain)
python: $(addprefix $(BUNDLE_BUILD)/,$(BUNDLED))
	@PYTHON='$(PYTHON)' .ci/wheel $(BUILD) $(VERSION) $(BUNDLE_BUILD) $(BUNDLED)
$(addprefix $(BUILD)/plain/,$(BUNDLED)) &: $(addprefix $(BUILD)/,$(BUNDLED))
	@$(MAKE) BUILD=$(BUILD)/plain CFLAGS=-O2 LDFLAGS= $(addprefix $(BUILD)/plain/,$(BUNDLED))

# Tests in C need only their own programs. Any other part may run anything that is built.
TEST_PARTS = $(patsubst %/,%,$(PARTS:tests/%=%))
tools: $(if $(PARTS),$(filter $(foreach part,$(TEST_PARTS:.c=),$(BUILD)/tests/$(part) $(BUILD)/tests/$(part)/%),$(C_TESTS)),$(C_TESTS)) \
       $(if $(filter-out unit unit/% model model/% python python/%,$(or $(TEST_PARTS),cli)),all man $(C_TOOLS) $(PLUGINS) $(CALLERS) $(WORKERS) $(EXTENDED) $(MPI_USER) $(SMPI_TIMERS)) \
       $(if $(filter python python/%,$(or $(TEST_PARTS),python)),python $(BUILD)/bin/falcon-swctl $(MODULES))
benchers: all python $(BENCHERS) $(SMPI_TIMERS)

demo:
	@.ci/packages install $(PACKAGES)
	@$(MAKE) $(JOBS) all
	seq 100 | $(BUILD)/bin/falcon-submit --local -k --summary -- factor {}

test:
	@.ci/packages install build dpdk man deb test python
	@$(MAKE) $(JOBS) tools
	@PYTHON='$(PYTHON)' tests/run $(BUILD) $(PARTS)

bench:
	@.ci/packages install build dpdk test bench
	@$(MAKE) $(JOBS) benchers
	@PYTHON='$(PYTHON)' tests/bench/run $(BUILD) $(PARTS)

simulate:
	@.ci/packages install build dpdk test
	@$(MAKE) $(JOBS) all $(filter $(BUILD)/tests/model/% %ejection_test,$(C_TESTS)) $(MODULES)
	for check in interleavings policies drops; do ALL_SCENARIOS=1 $(BUILD)/tests/model/$${check}_test || exit; done
	SCHEDULES=100000 PASS_SCHEDULES=10000 DROP_SCHEDULES=10000 $(BUILD)/tests/model/faults_test
	MIXES=200 $(BUILD)/tests/model/resources_test
	ALL_SCENARIOS=1 KILLS=200 tests/run $(BUILD) cli/kills.bats unit/a2a/planners/ejection_test.c
	@tests/model/mutants $(BUILD) '$(CC) $(LANGUAGE) $(CFLAGS) $(LDFLAGS)' '$(LIBS) $(TEST_LIBS)'

$(FUZZERS): private EXTRA_LIBS = -fsanitize=fuzzer
$(FUZZERS): $(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	$(link)

fuzzers: $(FUZZERS)

fuzz:
	@.ci/packages install build fuzz
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/fuzz CC=clang WARNINGS=-w \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' fuzzers
	@tests/fuzz/run $(BUILD)/fuzz $(FUZZ_SECONDS) $(PARTS)

lint:
	@.ci/packages install build dpdk test python lint
	@PYTHON='$(PYTHON)' .ci/lint $(LANGUAGE) -Itests -idirafter lib/falcon $$(pkg-config --cflags libdpdk ompi-c | sed 's/-I/-isystem /g')

man: $(PAGES)

$(BUILD)/man/%: man/%.md | renderer
	@mkdir -p $(@D)
	lowdown -s -Tman --out-no-smarty --parse-no-super -M title=$(basename $*) -M section=$(subst .,,$(suffix $*)) -M source=Falcon $< -o $@

# The sums let a test tell, without the compilers, that what they made is current and unedited.
p4: p4-dpdk-software p4-dpdk-tofino1 p4-dpdk-tofino2 p4-chip-tofino1 p4-chip-tofino2
	find p4 -type f ! -name falcon.sums | LC_ALL=C sort | xargs sha256sum > p4/falcon.sums

# A step reads only what an earlier one has set, which the compilers cannot see.
P4_FLAGS := $(addprefix --Wdisable=,unused removed uninitialized-use uninitialized-out-param invalid-header)
p4-dpdk-%:
	$(P4C) $(P4_FLAGS) --arch pna -I p4/pna p4/profiles/$*.p4 -o p4/$(subst software,falcon,$*).spec

# Both programs fail unless the profile fits the chip. Only its figures are kept. A compiler that
# loses the parser's conditions does not fail: see falcon-architecture(7).
p4-chip-tofino1: CHIP := tofino
p4-chip-tofino1: ARCH := tna
p4-chip-tofino2: CHIP := tofino2
p4-chip-tofino2: ARCH := t2na
p4-chip-%:
	rm -rf $(BUILD)/p4/$* && mkdir -p $(BUILD)/p4/$*
	$(P4C_TOFINO) $(P4_FLAGS) --target $(CHIP) --arch $(ARCH) --alt-phv-alloc -g -I p4/tofino \
	    --bf-rt-schema $(BUILD)/p4/$*/bfrt.json -o $(BUILD)/p4/$* p4/profiles/$*.p4
	grep -q 'value_set .*scheduler_addr' $(BUILD)/p4/$*/pipe/$*.bfa || { echo '$(P4C_TOFINO) has lost the conditions of the parser' >&2; exit 1; }
	$(BFAS) --target $(CHIP) -o $(BUILD)/p4/$*/pipe $(BUILD)/p4/$*/pipe/$*.bfa
	jq -f p4/tofino/figures.jq --slurpfile schema $(BUILD)/p4/$*/bfrt.json \
	    $(BUILD)/p4/$*/pipe/logs/resources.json > p4/$*.json

install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install: all man
	.ci/install add $(BUILD) $(VERSION) $(DPDK)
uninstall:
	.ci/install remove $(BUILD) $(VERSION) yes

deb:
	@.ci/packages install $(PACKAGES) man deb
	@$(MAKE) $(JOBS) all man
	@.ci/deb $(BUILD) $(BUILD) $(VERSION) $(DPDK)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/falcon-tools-$(VERSION).tar.gz --transform 's,^,falcon-tools-$(VERSION)/,S' \
	    --exclude=__pycache__ --sort=name --owner=0 --group=0 --numeric-owner \
	    Makefile README.md CHANGELOG.md .ci .clang-format .clang-tidy .flake8 .gitignore bin examples lib man p4 schedules tests

# The link lets the build's own programs find the libraries where those of the tarball will.
glibc-%:
	@.ci/packages install portable man
	@.ci/sysroot $* $(call conda,$*)
	@mkdir -p $(BUILD)/$@/lib && ln -sfn $(call conda,$*)/lib $(BUILD)/$@/lib/falcon-tools
	@$(MAKE) $(JOBS) BUILD=$(BUILD)/$@ SYSTEMS=$(SYSTEMS) FOR_GLIBC=$* DPDK=no all man

portable: glibc-$(OLDEST_GLIBC)
	@.ci/portable $(PORTABLE) $(BUILD)/$< $(VERSION) $(OLDEST_GLIBC) $(call conda,$(OLDEST_GLIBC))

check-debian13:
	@.ci/packages install systems
	@.ci/root trixie $(SYSTEMS)/debian13 .ci/systems build '$(CFLAGS)'

check-portable: portable
	@.ci/packages install systems
	@.ci/root bookworm $(SYSTEMS)/debian12 .ci/systems home <$(PORTABLE)

# RHEL 8 has glibc 2.28 and Linux 4.18, which old_kernel imitates. RHEL 9 has glibc 2.34.
check-glibc: portable glibc-2.34 $(BUILD)/tests/cli/old_kernel
	@.ci/packages install systems
	@.ci/systems glibc $(PORTABLE) $(call sysroot,2.28) $(BUILD)/tests/cli/old_kernel
	@.ci/systems glibc $(PORTABLE) $(call sysroot,2.34)

# It needs only the C library.
$(BUILD)/tests/cli/old_kernel: tests/cli/old_kernel.c
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(LDFLAGS) $< -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
