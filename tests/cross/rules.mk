# Each is a compiler's prefix and the qemu that runs its programs.
CROSS := s390x-linux-gnu:s390x aarch64-linux-gnu:aarch64 arm-linux-gnueabihf:arm
# The queue's long simulations take over a minute on each. Its other tests and the drain's target run.
CROSS_TESTS := $(filter-out crowds services messages fuzz-queue,$(KERNEL_TESTS))
STRICT := -Wall -Wextra -Wpedantic -Wconversion -Werror

define cross_test
$(call test_build,build/cross/$2,$1-gcc -O2 -static -Itests/cross)
.PHONY: test-cross-$2
test-cross: test-cross-$2
test-cross-$2: $(CROSS_TESTS:%=build/cross/$2/%)
	@echo "On $2:" && for test in $$^; do qemu-$2 $$$$test || exit; done
endef
$(foreach pair,$(CROSS),$(eval $(call cross_test,$(firstword $(subst :, ,$(pair))),$(lastword $(subst :, ,$(pair))))))

# An x86-64 processor must get the portable path if it lacks AVX2, or if its system does not save the
# wide registers. Only the split has another path.
ifeq ($(shell uname -m),x86_64)
$(eval $(call test_build,build/cross/x86_64,x86_64-linux-gnu-gcc -O2 -static -Itests/cross))

.PHONY: test-cross-paths
test-cross: test-cross-paths
test-cross-paths: build/cross/x86_64/split build/cross/x86_64/fuzz-split
	@echo "On Nehalem:" && qemu-x86_64 -cpu Nehalem build/cross/x86_64/fuzz-split
	@for cpu in Nehalem SandyBridge Haswell,-xsave Haswell,-avx Haswell; do \
		echo "On $$cpu:" && qemu-x86_64 -cpu $$cpu,check=off $< || exit; \
	done
endif

.PHONY: test-cross
test-cross: build/flags
	@echo "Compiling for Cortex-M0, for MinGW and as C++"
	@set -e; for source in $(KERNEL); do \
		set -- $(STRICT) -O2 -c -o build/cross/kernel.o $$source; \
		arm-none-eabi-gcc -std=c99 -mcpu=cortex-m0 -mthumb -ffreestanding "$$@"; \
		x86_64-w64-mingw32-gcc -std=c99 "$$@"; \
		$(CXX) -x c++ -std=c++11 "$$@" -Wno-pedantic; \
	done
	@$(CXX) -x c++ -std=c++11 $(STRICT) -fsyntax-only kernel/*.h
