// Package e2e tests updates with the built program, a web server and a broker.
// The long tests carry the build tag proof, and have their targets in mk/updates.mk.
package e2e
