build/recipe/logs.c: docs/recipe-libcurl.md
	@mkdir -p $(@D)
	@sed -n '/^```c$$/,/^```$$/{/^```/!p;}' $< >$@

build/recipe/greedy: bench/recipe/greedy.c
build/recipe/greedy: WRAP := -Wl,--wrap=unmux_feed
build/recipe/yielding build/recipe/greedy: build/recipe/logs.c bench/recipe/gateway.c \
		bench/recipe/probe.c bench/recipe/probe.h build/libunmux.a
	@$(CC) $(PROGRAM_FLAGS) -Wno-unused-parameter $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
		$(filter %.c,$^) build/libunmux.a -pthread -lcurl -levent $(WRAP) \
		-Wl,--wrap=event_base_dispatch,--wrap=fwrite,--wrap=curl_multi_add_handle,--wrap=curl_multi_remove_handle

bench-recipe: build/recipe/yielding build/recipe/greedy
	@RECIPE_CSV='$(CURDIR)/build/results/recipe.csv' sh bench/daemons/dockerd.sh --required \
		sh bench/recipe/run.sh $(or $(RECIPE_FLAGS),$(if $(BRIEF),3 5000 1000))
	@sh bench/report/machine.sh daemon >build/results/recipe-machine.csv
