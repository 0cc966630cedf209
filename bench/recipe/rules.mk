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

.PHONY: bench-recipe
bench-recipe: build/recipe/yielding build/recipe/greedy
	@sh tests/live/dockerd.sh sh bench/recipe/run.sh $(RECIPE_FLAGS)
