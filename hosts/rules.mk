include hosts/filter/rules.mk hosts/follow/rules.mk hosts/node/rules.mk
