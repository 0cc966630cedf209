.PHONY: test-recipes
test-recipes: all build/recipe/yielding build/recipe/greedy
	$(call RUN_SCRIPTS,$(patsubst %,tests/recipes/%.sh,pages epoll libuv libcurl))
	sh bench/daemons/dockerd.sh sh bench/recipe/run.sh 3 5000 1000
