FILES = $(shell find .ci .clusterfuzzlite .make kernel corpus programs examples bench fuzz tests -type f \
	\( $(foreach pattern,$1,-name '$(pattern)' -o) -false \) -not -path '*/node_modules/*')
# The proof's contracts are in comments, which a formatter would break.
C_FILES = $(filter-out tests/proof/%,$(call FILES,*.c))
LINT_FLAGS = $(PROGRAM_FLAGS) -DTARGET='"lint"'
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wcast-qual -Wvla \
	-Wformat=2 -Wundef -Werror
NPM_LINT := build/npm/lint/node_modules

build/npm/lint/installed:
	$(call NPM_INSTALL,--ignore-scripts prettier@3.6.2 eslint@9.39.1 @eslint/js@9.39.1 globals@16.5.0 \
		typescript@5.9.3 @types/node@18.19.130)

.PHONY: lint lint-format lint-tidy lint-warnings lint-js lint-python lint-other
lint: lint-tidy lint-format lint-warnings lint-js lint-python lint-other

lint-format:
	@clang-format --dry-run -Werror $(C_FILES) $(call FILES,*.h *.cc)

# Every file gets every check. The analyser follows a tenth as many paths in code that is not shipped.
SHIPPED = $(filter kernel/% programs/% examples/%,$(C_FILES))
TIDY = printf '%s\n' $1 | xargs -P 2 -I {} clang-tidy --quiet {} -- $(LINT_FLAGS) -fno-caret-diagnostics

lint-tidy:
	@$(call TIDY,$(SHIPPED))
	@$(call TIDY,$(filter-out $(SHIPPED),$(C_FILES))) -Xclang -analyzer-config -Xclang max-nodes=22500
	@clang-tidy --quiet bench/throughput/main.cc -- -std=c++17 -Ikernel -I. -fno-caret-diagnostics

# Some of gcc's warnings come from its optimiser. clang needs only to parse.
lint-warnings: build/flags
	@set -e; for compiler in 'gcc -c' 'clang -fsyntax-only'; do \
		for file in $(filter-out tests/%,$(C_FILES)); do \
			case $$file in kernel/*) flags=-std=c99 ;; *) flags="$(LINT_FLAGS)" ;; esac; \
			$$compiler $$flags $(WARNINGS) -O2 -o build/obj/lint.o $$file; \
		done; \
		$$compiler -std=c++17 -Ikernel -I. -Wall -Wextra -Wconversion -Werror -fsyntax-only \
			bench/throughput/main.cc; \
	done

lint-js: build/npm/lint/installed
	@$(NPM_LINT)/.bin/prettier --log-level warn --print-width 100 --check $(call FILES,*.js *.ts)
	@NODE_PATH=$(NPM_LINT) $(NPM_LINT)/.bin/eslint --config .make/eslint.js $(call FILES,*.js)
	@$(NPM_LINT)/.bin/tsc --noEmit --strict --allowJs --checkJs --target es2022 --module node16 \
		--typeRoots $(NPM_LINT)/@types --types node programs/node/*.js bench/*/*.js

lint-other:
	@shellcheck -x $(call FILES,*.sh run)
	@mandoc -Tlint -Wwarning programs/*/*.1
	@! gofmt -d bench/peers | grep .
	@$(GO) vet bench/peers/stdcopy.go

# Scripts in one folder import each other by their bare names, so each such folder is checked alone.
MYPY := /usr/bin/mypy --strict --ignore-missing-imports --no-error-summary --cache-dir build/mypy

lint-python:
	@/usr/bin/flake8 --max-line-length 100 $(call FILES,*.py)
	@$(MYPY) bench/latency
	@$(MYPY) bench/peers
	@$(MYPY) bench/recipe
	@$(MYPY) bench/report
	@$(MYPY) fuzz/conform
	@$(MYPY) --explicit-package-bases --exclude fuzz/conform fuzz
