// Package packaging holds what turns the program into an appliance: the systemd
// unit, the Debian package's scripts, and the tests that install the result.
// `make dist` uses it; the program does not.
package packaging
