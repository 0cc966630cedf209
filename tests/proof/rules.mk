PROOF_MACHINES := x86_64 x86_32
PROOFS := $(PROOF_MACHINES:%=prove-%)

.PHONY: prove prove-axioms prove-faults $(PROOFS)
prove: build/flags
	@$(MAKE) --no-print-directory -j3 prove-axioms $(PROOFS) prove-faults
	@echo machine,proved,goals | cat - $(PROOF_MACHINES:%=build/proof/%/row.csv) >build/results/proof.csv

prove-axioms:
	@z3 tests/proof/bits.smt2 | grep -qx unsat

$(PROOFS): prove-%: build/proof/z3.drv
	@sh tests/proof/prove.sh $*

prove-faults: build/proof/z3.drv
	@sh tests/proof/faults.sh

# Why3 looks for a driver's imports beside it.
build/proof/z3.drv: tests/proof/z3.drv
	@mkdir -p $(@D)
	@cp "$$(why3 --print-datadir)/drivers/smt-libv2.gen" $< $(@D)
