SANITIZED_EXAMPLES := $(EXAMPLES:build/examples/%=build/tests/examples/%)

$(SANITIZED_EXAMPLES): build/tests/examples/%: $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	@$(COMPILE_EXAMPLE) -O0 -g $(SANITIZE) $(EXAMPLE_$*) build/libunmux.a

build/tests/counted-libcurl: tests/recipes/count_turns.c $(EXAMPLE_INPUTS)
	@$(COMPILE_EXAMPLE) $< $(EXAMPLE_libcurl) build/libunmux.a -Wl,--wrap=unmux_queue_turn_for

.PHONY: test-recipes
test-recipes: all build/examples/gateway $(SANITIZED_EXAMPLES) build/tests/counted-libcurl $(RECIPE_PROGRAMS)
	$(NODE_TEST) --test tests/recipes/*.test.js
	sh bench/daemons/dockerd.sh sh -c '$(NODE_TEST) tests/recipes/dockerd.js && $(RECIPE_RUN) 3 5000 1000'
