# `make test` and its steps, each of which is also a target.

TEST_PACKAGES += ffmpeg mosquitto qemu-user shellcheck gcc libc6-dev

# Property tests draw the same cases each time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

LINT_VERSION := 2.12.2
# An installed linter of version 2, the first with `fmt`, spares the minutes of building one.
LINT = $(if $(shell golangci-lint fmt --help >/dev/null 2>&1 && echo yes),golangci-lint,\
	$(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION))

.PHONY: test test-packages lint vet test-go test-race test-privileged test-as-root

# Makes its arguments with the makers' networks or, failing that, with the stand-in as the tests' built-in pack.
WITH_NETWORKS = tags='$(TAGS)'; $(FETCH) || { $(USING_STAND_IN); tags="$$tags,standin"; }; $(MAKE) --no-print-directory TAGS="$$tags"

test: test-packages build stand-in ## Install what the checks need, then run them all
	@$(WITH_NETWORKS) lint vet test-go test-race $(CHECKS)

test-packages:
	@mk/install-packages.sh $(sort $(TEST_PACKAGES))

lint: ## Run golangci-lint and shellcheck
	$(LINT) run
	grep -rlIE --exclude-dir=.git --exclude-dir=node_modules --exclude-dir=dist --exclude='*.go' --exclude='*.md' \
		'^#!.*\b(ba)?sh$$' . | xargs shellcheck

vet: ## Run go vet for amd64, arm64 and armv7
	for arch in amd64 arm64 arm; do GOOS=linux GOARCH=$$arch GOARM=7 $(GO) vet -tags $(TAGS),proof ./... || exit; done

test-go: ## Run the Go tests
	$(GO) test -tags $(TAGS) -count=1 -timeout 20m ./...

# The others compute on one goroutine, or test the built program, which the detector does not watch.
CONCURRENT := ./capture/... ./console/... ./daemon ./device/... ./fleet/... ./gallery ./history ./inference ./ota ./report/... ./visit \
	./internal/boltfile ./internal/broker ./internal/parallel
# Watching arithmetic on private memory would take most of the time.
UNWATCHED := edged/internal/kernel $(addprefix edged/inference/,nn networks pack subspace face) github.com/x448/float16 \
	image/... github.com/kovidgoyal/imaging/... compress/...

test-race: ## Run the tests of concurrent code under the race detector
	CGO_ENABLED=1 $(GO) test -tags $(TAGS) -timeout 30m -race $(UNWATCHED:%=-gcflags=%=-race=false) $(CONCURRENT)

# Anyone but root gets a second user from their range in /etc/subuid.
AS_ROOT = unshare --mount $(if $(filter 0,$(shell id -u)),,--map-root-user --map-auto)

test-privileged: build stand-in ## Test sudo, and a full and a read-only disk (needs user namespaces)
	@$(WITH_NETWORKS) gallery-disks test-as-root

test-as-root:
	@mk/install-packages.sh uidmap
	$(GO) test -tags $(TAGS),proof -count=1 -exec '$(AS_ROOT)' ./cmd/edged ./daemon -run '^Test(Sudo|Disk)'
