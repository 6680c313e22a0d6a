// Package api is the vocabulary of edged's HTTP API: the objects on the wire, its errors, and the
// interfaces behind it.
//
// The daemon implements [Gallery], [Models] and [Device], and the console serves them. The socket
// client implements [Gallery] and [Models] too, so a command is written once and works whether or
// not a daemon runs. Every method is safe for concurrent use.
package api
