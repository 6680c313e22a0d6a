# The tests check our signatures against the reference tool.
TEST_PACKAGES += minisign
