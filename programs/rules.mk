include programs/filter/rules.mk programs/follow/rules.mk programs/node/rules.mk
