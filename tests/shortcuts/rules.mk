SHORTCUTS := build/tests/shortcuts

# The kernel with every call counted. It is an archive so that a mutant can be linked ahead of it.
$(SHORTCUTS)/counted.a: $(KERNEL:kernel/%.c=$(SHORTCUTS)/counted/%.o)
	@rm -f $@ && $(AR) rcs $@ $^

$(SHORTCUTS)/counted/%.o: kernel/%.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) -std=c99 -finstrument-functions -c -o $@ $<

$(SHORTCUTS)/work.o: tests/shortcuts/work.c $(COMMON)
	@mkdir -p $(@D)
	@$(CC) $(PROGRAM_FLAGS) $(CPPFLAGS) -O1 -c -o $@ $<

$(SHORTCUTS)/work: $(SHORTCUTS)/work.o $(SHORTCUTS)/counted.a
	@$(CC) $(LDFLAGS) -o $@ $^ -lcmocka

# One file of the kernel, with the first of the proof's planted faults in its copy of unmux.h.
$(SHORTCUTS)/planted/%.o: kernel/%.c tests/proof/faults.txt $(COMMON)
	@mkdir -p $(@D)/$* && cp $< kernel/*.h $(@D)/$*
	@sed "$$(grep -m 1 '^[^#]' tests/proof/faults.txt | cut -d : -f 4-)" kernel/unmux.h >$(@D)/$*/unmux.h
	@$(TEST_CC) -std=c99 -c -o $@ $(@D)/$*/$*.c

# The tests $1 must fail when only the file $2 has that fault, so each file calls the proved parser.
define planted_test
$(SHORTCUTS)/planted/$1-test: $(SHORTCUTS)/planted/$2.o \
		$(call TEST_OBJECTS,build/tests,tests/kernel/$1.c $(filter-out kernel/$2.c,$(TEST_SUPPORT)))
	@$$(TEST_CC) $$(LDFLAGS) -o $$@ $$^ -lcmocka
.PHONY: test-planted-$1
test-shortcuts: test-planted-$1
test-planted-$1: $(SHORTCUTS)/planted/$1-test
	@$$< 2>&1 | grep -q 'FAILED.* a_length_is_read_in_wire_order' || \
		{ echo "The tests of $2.c should have failed with the length read backwards." >&2; exit 1; }
	@echo "The tests of $2.c fail, as they must, with the length read backwards"
endef
$(eval $(call planted_test,decoder,unmux))
$(eval $(call planted_test,lines,unmux_lines))
$(eval $(call planted_test,split,unmux_split))

.PHONY: test-shortcuts
test: test-shortcuts
test-shortcuts: $(SHORTCUTS)/work
	@$<
