RECIPE_PROGRAMS := build/recipe/yielding build/recipe/greedy
RECIPE_RUN = $(PYTHON) bench/recipe/run.py

RECIPE_yielding := $(EXAMPLE_gateway) bench/recipe/line_cost.c -Wl,--wrap=audience_publish
RECIPE_greedy := $(RECIPE_yielding:examples/common/turns.c=bench/recipe/greedy.c)

$(RECIPE_PROGRAMS): build/recipe/%: $(wildcard bench/recipe/*.c) $(EXAMPLE_INPUTS)
	@mkdir -p $(@D)
	@$(COMPILE_EXAMPLE) $(RECIPE_$*) build/libunmux.a

bench-recipe: $(RECIPE_PROGRAMS)
	@sh bench/daemons/dockerd.sh --required $(RECIPE_RUN) --csv build/results/recipe.csv \
		$(or $(RECIPE_FLAGS),$(if $(BRIEF),3 5000 1000))
	@sh bench/report/machine.sh daemon >build/results/recipe-machine.csv
