.PHONY: trained

# TRAIN_DATA holds london, pointing04, cfp and lfw; docs/model-card.md describes them.
# The pack records the commit.
trained: export GOFLAGS += -buildvcs=true
trained: build ## Refit the built-in pack: make trained TRAIN_DATA=DIR [PACK_VERSION=N]
	@test -n "$(TRAIN_DATA)" || { echo "Name the photos: make trained TRAIN_DATA=DIR" >&2; exit 2; }
	@$(FETCH)
	bin/edged model train --trained-only -o inference/builtin/trained.bin $(if $(PACK_VERSION),--version $(PACK_VERSION)) \
		--free "$(TRAIN_DATA)/london" --free "$(TRAIN_DATA)/pointing04" "$(TRAIN_DATA)/cfp" "$(TRAIN_DATA)/lfw"
