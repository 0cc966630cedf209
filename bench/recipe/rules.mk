RECIPE_PROGRAMS := $(addprefix build/recipe/,yielding greedy probe)

RECIPE_yielding := $(EXAMPLE_gateway) bench/recipe/line_cost.c -Wl,--wrap=audience_publish
RECIPE_greedy := $(RECIPE_yielding:examples/common/turns.c=bench/recipe/greedy.c)
RECIPE_probe := bench/recipe/probe.c -lcurl -pthread

$(RECIPE_PROGRAMS): build/recipe/%: $(wildcard bench/recipe/*.c) $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	@$(COMPILE_EXAMPLE) $(RECIPE_$*) build/libunmux.a

bench-recipe: $(RECIPE_PROGRAMS)
	@RECIPE_CSV='$(CURDIR)/build/results/recipe.csv' sh bench/daemons/dockerd.sh --required \
		sh bench/recipe/run.sh $(or $(RECIPE_FLAGS),$(if $(BRIEF),3 5000 1000))
	@sh bench/report/machine.sh daemon >build/results/recipe-machine.csv
