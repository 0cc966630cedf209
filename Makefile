# Each folder keeps its own rules. This file lists the goals, for `make help`.
#
## make                  the libraries, the filter and the generator; needs only a C compiler
## make deps GOAL...     install the Debian or Ubuntu packages that the goals need, then make them
## make install          headers, libraries, unmux.pc, programs and man pages (PREFIX, LIBDIR, DESTDIR, SHARED)
## make uninstall        remove them
## make amalgamation     the whole kernel as one unmux.c and one unmux.h, in build/amalgamation
## make examples         the five example programs, in build/examples
## make follow           build/unmux-follow, which follows many containers on one thread
## make node             the Node.js package, as an npm tarball
## make node-wasm        remake that package's committed WebAssembly, after a change to kernel/
## make abi-baseline     record the API of a new minor version
## make dist             a source tarball, with the amalgamation
## make clean            remove build/, except the fuzz campaigns' work
##
## make latency          unmux against simpler loops, in about a minute; or on your load (LATENCY_FLAGS)
## make latency-sweep    the same by offered rate, connections, message, sink and load
## make latency-targets  whether the queue meets its targets on real sockets
## make latency-docker   the same loops on a private dockerd, beside the simulation (as root; BRIEF)
## make bench-promise    the queue on 300 random loads, on a virtual clock (PROMISE_FLAGS)
## make bench-recipe     the example gateway against a greedy one, on a private dockerd (as root; RECIPE_FLAGS)
## make bench            decode, drain, split and lines against baselines (BENCH_FLAGS)
## make bench-peers      the filter against the Go, Python and npm decoders
## make bench-node       the same loads inside Node.js, against docker-modem
## make report           run those that need no dockerd, and remake REPORT.md (REPORT_GOALS, BRIEF)
## make report-fuzz      remeasure the report's fuzzing and proof results; takes about an hour
## make report-only      remake the report from the results that there are
##
## make fuzz             a libFuzzer campaign (FUZZ_SECONDS, FUZZ_TARGET, FUZZ_JOBS, FUZZ_SANITIZER,
##                       FUZZ_MAX_SIZE, FUZZ_MAX_FAILURES, FUZZ_MINIMISE_SECONDS)
## make fuzz-afl         the same with AFL++
## make fuzz-replay      run FUZZ_TARGET on the file FUZZ_INPUT
## make fuzz-prune       remove the campaigns' inputs that add no coverage
## make fuzz-coverage    the seeds' line and branch coverage
## make fuzz-mutants     score a sample of generated mutants, and hunt planted bugs (FUZZ_MUTANTS,
##                       FUZZ_SAMPLE, FUZZ_BUGS)
## make fuzz-seeds       remake the committed seeds
## make fuzz-targets     only build the targets (CC, CFLAGS, LIB_FUZZING_ENGINE)
## make conform          test any decoder, in any language (DECODER='command', CONFORM_FLAGS)
## make prove            prove the decoder, the drain and the split's portable path with Frama-C
##
## make test             unit, property and command tests, under ASan and UBSan
## make test-cross       the kernel's tests on other processors, under qemu
## make test-vendor      each way to vendor the kernel, from outside this tree; the manual's code and links
## make test-abi         that the headers match their version's record, and the manual's struct sizes
## make test-recipes     the examples, against a mock daemon and, as root, a private dockerd
## make test-node        the Node.js package
## make test-node-docker the same against a private dockerd (as root)
## make test-live        the follower against a mock daemon and, as root, a private dockerd and podman;
##                       needs micromamba
## make test-libcurl     the same on four libcurls (LIBCURLS)
## make test-bench       every benchmark briefly, for correctness
## make test-report      that the report and the README's figures follow from the committed results
## make test-fuzz        the campaign scripts on planted bugs, and the fuzz inputs of earlier releases
## make test-conform     `make conform`, on decoders with planted bugs
## make lint             formatters, linters, type checkers and strict warnings

.DEFAULT_GOAL := all

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include .make/deps.mk
else
include .make/common.mk
include kernel/rules.mk corpus/rules.mk programs/rules.mk examples/rules.mk
include fuzz/rules.mk fuzz/conform/rules.mk bench/rules.mk tests/rules.mk
include .make/package.mk .make/lint.mk
endif
