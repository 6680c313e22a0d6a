# Static binaries and Debian packages, in dist/.

ARCHES := arm64 armv7 amd64
# Without a tag, a version that rises with each commit and stays below the first release.
DIST_VERSION := $(or $(VERSION),0~git$(shell TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M%S --format=%cd 2>/dev/null))
NETWORKS     := bin/networks

go-arch     = $(if $(filter armv7,$1),arm,$1)
debian-arch = $(if $(filter armv7,$1),armhf,$1)

.PHONY: dist dist-networks $(ARCHES:%=dist-%) test-dist test-service

dist: $(ARCHES:%=dist-%) ## Build binaries, .deb packages and checksums for arm64, armv7 and amd64
	cd dist && sha256sum edged* >SHA256SUMS

dist-networks: build
	rm -rf $(NETWORKS) && $(FETCH) --to $(NETWORKS)

# File names hold no version, so that the install commands stay the same and nothing stale is left.
$(ARCHES:%=dist-%): dist-%: dist-networks licences
	GOOS=linux GOARCH=$(call go-arch,$*) GOARM=7 $(GO_BUILD) -o dist/edged-linux-$* ./cmd/edged
	SOURCE_DATE_EPOCH=$$(git log -1 --format=%ct 2>/dev/null || date +%s) packaging/build-deb.sh \
		dist/edged-linux-$* $(NETWORKS) '$(DIST_VERSION)' $(call debian-arch,$*) dist/edged_$(call debian-arch,$*).deb

test-dist: dist ## Unpack each package elsewhere, then enrol and identify with it under qemu
	@mk/install-packages.sh qemu-user
	$(GO) test -tags $(TAGS),qemu -count=1 -timeout 20m -v ./packaging -run 'Unpacked|Checksums'

test-service: dist-arm64 vm-packages ## Install the arm64 package under systemd in qemu-system, and mistreat it
	$(GO) test -tags $(TAGS),qemu -count=1 -timeout 40m -v ./packaging -run Service
