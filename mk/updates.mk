# The tests check our signatures against the reference tool.
TEST_PACKAGES += minisign

.PHONY: update-interruptions update-fleet

update-interruptions: ## Kill the daemon, cut its power and fill its disk during an update (needs root and loop devices)
	$(GO) test -tags $(TAGS),proof -count=1 -v -timeout 60m ./ota/e2e -run '^TestInterrupted'

update-fleet: ## Take 20 daemons through a rollout and a bad pack
	$(GO) test -tags $(TAGS),proof -count=1 -v -timeout 60m ./ota/e2e -run '^TestTwentyDaemons'
