# Each folder keeps its own rules. This file lists the goals, for `make help`.
#
## make                 the libraries, the filter and the generator; needs only a C compiler
## make deps GOAL...    install the Debian or Ubuntu packages that the goals need, then make them
## make install         headers, libraries, unmux.pc, programs and man pages (PREFIX, DESTDIR, SHARED)
## make uninstall       remove them
## make follow          build/unmux-follow, which follows many containers on one thread
## make node            the Node.js package, as an npm tarball
## make node-wasm       remake that package's committed WebAssembly, after a change to kernel/
## make abi-baseline    remake the record of the shared library's layout, for a new soname
## make dist            a source tarball
## make clean           remove build/, except the fuzz campaigns' work
##
## make latency         greedy against yielding drains, in about a minute (LATENCY_FLAGS)
## make latency-sweep   the same by offered rate, connections, message, sink and load
## make latency-docker  the same against a private dockerd, beside the simulation (as root; BRIEF)
## make bench-recipe    the libcurl recipe against a greedy callback, on a private dockerd (as root)
## make bench           decode, drain, split and lines against baselines (BENCH_FLAGS)
## make bench-peers     the filter against the Go, Python and npm decoders
## make bench-node      the same loads inside Node.js, against docker-modem
## make report          run those that need no dockerd, and remake REPORT.md and its plots (BRIEF)
## make report-fuzz     remeasure the report's fuzzing and proof results; takes 50 minutes
## make report-only     remake the report from the results that there are
##
## make fuzz            a libFuzzer campaign (FUZZ_SECONDS, FUZZ_TARGET, FUZZ_JOBS, FUZZ_SANITIZER,
##                      FUZZ_MAX_SIZE, FUZZ_MINIMISE_SECONDS)
## make fuzz-afl        the same with AFL++
## make fuzz-replay     run FUZZ_TARGET on the file FUZZ_INPUT
## make fuzz-coverage   the seeds' line and branch coverage of the kernel
## make fuzz-mutants    replay the seeds on generated mutants, and hunt planted bugs (FUZZ_MUTANTS)
## make fuzz-seeds      remake the committed seeds
## make fuzz-targets    only build the targets (CC, CFLAGS, LIB_FUZZING_ENGINE)
## make conform         test any decoder, in any language (DECODER='command', CONFORM_FLAGS)
## make prove           prove the decoder, the drain and the split's portable path with Frama-C
##
## make test            unit, property and command tests, under ASan and UBSan
## make test-cross      the kernel's tests on other processors
## make test-vendor     each way to vendor the kernel, from outside this tree
## make test-abi        the shared library's layout, against its record
## make test-recipes    the manual's hosts on epoll, libuv and libcurl
## make test-node       the Node.js package
## make test-live       the filter, follower and Node.js package against a private dockerd (as root)
## make test-libcurl    the same on four libcurls (LIBCURLS); needs micromamba
## make test-bench      every benchmark briefly, for correctness
## make test-report     that the report and the README's figures match the kept results
## make test-fuzz       the campaign scripts, on a planted bug
## make test-conform    `make conform`, on decoders with planted bugs
## make lint            formatters, linters and strict warnings

.DEFAULT_GOAL := all

ifneq ($(filter deps,$(MAKECMDGOALS)),)
include .make/deps.mk
else
include .make/common.mk
include kernel/rules.mk corpus/rules.mk programs/rules.mk examples/rules.mk
include fuzz/rules.mk fuzz/conform/rules.mk bench/rules.mk tests/rules.mk
include .make/package.mk .make/lint.mk
endif
