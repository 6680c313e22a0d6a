# The long runs of docs/reliability.md. `make test` runs a short form of the first.

SOAK_LENGTH ?= 30m
SOAK_FRAMES ?= 1000000

.PHONY: mqtt-kills mqtt-power-cuts soak

mqtt-kills: ## Deliver 1,000 events across 20 broker restarts and 20 kills of the daemon
	$(GO) test -tags $(TAGS) -count=1 -v -timeout 1h ./daemon/soak -run '^TestNoEventIsLost$$' -events 1000 -rounds 20

mqtt-power-cuts: vm-packages ## Cut the power of an emulated machine while it queues and delivers events
	$(GO) test -tags $(TAGS),qemu -count=1 -v -timeout 3h ./report/outbox -run '^TestPowerCutsLoseNoEvent$$' -crashes $(CRASHES)

soak: ## Run for SOAK_LENGTH (30m) and SOAK_FRAMES (a million) while cameras, broker and update server fail
	$(GO) test -tags $(TAGS),proof -count=1 -v -timeout 0 ./daemon/soak -run '^TestSoak$$' -length $(SOAK_LENGTH) -frames $(SOAK_FRAMES)
