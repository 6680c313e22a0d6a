# Tests that boot Debian's arm64 kernel in qemu-system. They carry the build tag
# qemu; what they run inside the machine carries the tag guest.

VM_PACKAGES := qemu-system-arm cpio kmod e2fsprogs

.PHONY: vm-packages test-kernel test-memory

vm-packages:
	@mk/install-packages.sh $(VM_PACKAGES)

test-kernel: vm-packages ## Run the camera and GPIO code against a real kernel, for arm64 and armv7
	$(GO) test -tags $(TAGS),qemu -count=1 -timeout 30m -v ./internal/testkit/vm ./capture ./device -run 'OnARealKernel|TestAPowerCut'

test-memory: vm-packages ## Enrol 48-megapixel photos on an emulated 512 MB Pi, and pass the limits on 256 MB
	@mk/install-packages.sh ffmpeg
	$(GO) test -tags $(TAGS),qemu -count=1 -timeout 30m -v ./packaging -run '^TestMemory'
