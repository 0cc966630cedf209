# Settings that every folder's rules share.
MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:

# Only a hint: what is needed may be here in a form that the check does not know.
MISSING := $(shell CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' LIB_FUZZING_ENGINE='$(LIB_FUZZING_ENGINE)' \
	sh .make/packages.sh missing $(or $(MAKECMDGOALS),all))
ifneq ($(MISSING),)
$(warning did not find $(MISSING); if this fails, run `make $(strip deps $(MAKECMDGOALS))`)
endif

CFLAGS ?= -O2
VERSION := $(shell sed -n 's/.*define UNMUX_RELEASE_.* as(\(.*\), \(.*\), \(.*\))/\1.\2.\3/p' kernel/unmux.h)
PROGRAM_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra -Ikernel -I.

# Programs are small, so each is one compiler call, and depends on every header and on the flags.
COMMON := $(wildcard */*.h */*/*.h) build/flags
COMPILE = $(CC) $(PROGRAM_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c %.o %.a,$^)

# `make install` installs what was built, whatever flags it was built with.
build/flags: export SETTINGS = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(SANITIZE)
build/flags: $(if $(filter install,$(MAKECMDGOALS)),,FORCE)
	@mkdir -p build/obj build/tests build/results
	@echo "$$SETTINGS" | cmp -s - $@ || echo "$$SETTINGS" >$@

.PHONY: all help clean FORCE
all: build/libunmux.a build/unmux build/unmux-gen

help:
	@sed -n 's/^## \{0,1\}//p' Makefile

clean:
	rm -rf $(filter-out build/campaign,$(wildcard build/*))

# The recipe for build/npm/NAME/installed: installs the packages $1 in that folder.
NPM_INSTALL = rm -rf $(@D) && mkdir -p $(@D) && cd $(@D) && echo '{"private": true}' >package.json && \
	npm install --silent --no-audit --no-fund $1 && touch installed
export NODE_PATH := $(subst : ,:,$(patsubst %,$(CURDIR)/build/npm/%/node_modules:,unmux dockerode peers))
