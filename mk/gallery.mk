# The gallery's proofs at full length. `make test` has short forms of the kills and the full disk.

CRASHES ?= 200

.PHONY: gallery-kills gallery-disks gallery-power-cuts

gallery-kills: ## Kill a process 200 times while it enrols and removes people
	$(GO) test -tags $(TAGS) -count=1 -v -timeout 30m ./gallery -run '^TestKillsLoseNothing$$' -crashes $(CRASHES)

gallery-disks: ## Use the gallery on a full and on a read-only file system (needs user namespaces)
	$(GO) test -tags $(TAGS),proof -count=1 -v -exec 'unshare --map-root-user --mount' ./gallery -run '^TestDisk'

gallery-power-cuts: vm-packages ## Cut the power of an emulated machine 200 times while it enrols and removes people
	$(GO) test -tags $(TAGS),qemu -count=1 -v -timeout 3h ./gallery -run '^TestPowerCutsLoseNothing$$' -crashes $(CRASHES)
