# The photo tests save pictures as other programs do.
TEST_PACKAGES += imagemagick libjpeg-turbo-progs

.PHONY: demo-people

demo-people: ## Blend the built-in people again: make demo-people LONDON=folder
	$(GO) run -tags '$(TAGS)' ./demo/blend '$(LONDON)' internal/people/photos
