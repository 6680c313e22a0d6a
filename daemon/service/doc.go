// Package service answers the API's calls from this process's own gallery and updater.
//
// The daemon serves it through the console. A command uses it directly when no daemon runs,
// and the socket client when one does, so both take the same path through the code.
package service
