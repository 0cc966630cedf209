SANITIZED_EXAMPLES := $(EXAMPLES:build/examples/%=build/tests/examples/%)

$(SANITIZED_EXAMPLES): build/tests/examples/%: $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	@$(COMPILE_EXAMPLE) -O0 -g $(SANITIZE) $(EXAMPLE_$*) build/libunmux.a

.PHONY: test-recipes
test-recipes: all examples $(SANITIZED_EXAMPLES) $(RECIPE_PROGRAMS)
	$(call RUN_SCRIPTS,$(filter-out %/common.sh %/dockerd.sh,$(wildcard tests/recipes/*.sh)))
	sh bench/daemons/dockerd.sh sh -c 'sh tests/recipes/dockerd.sh && sh bench/recipe/run.sh 3 5000 1000'
