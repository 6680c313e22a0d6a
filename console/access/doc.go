// Package access holds what lets someone reach the console: the Unix socket, the tokens, the TLS
// certificate and the sign-in link. Its files live in one folder that only the owner can open.
package access
