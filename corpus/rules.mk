build/unmux-gen: corpus/main.c corpus/gen.c $(COMMON)
	$(COMPILE)
