// Package server serves the engine to other programs, over standard input and
// output or over HTTP, from memory or from a store on disk.
package server

import "github.com/dealverify/dealverify/protocol"

// maxMessageBytes bounds a line of input or the body of a request.
const maxMessageBytes = 16 << 20

// maxMessageValues bounds a message's values and keys. One takes 2 bytes as text, and 32 or more once it is read.
const maxMessageValues = 1_000_000

// Config says what to serve. The zero Config is a v0.3 world in memory.
type Config struct {
	// Version is that of the world before any Init, and of an Init that names none.
	// An existing store keeps its own rules until the next Init.
	Version protocol.Version
	// Dialect, if set, stands in for Version, and is also the rules of an Init that has no
	// dialect. Unless it is a preset, such an Init for another version than its base is refused.
	Dialect *protocol.Dialect
	// DB is the file of the store, which is created if missing. Empty means memory.
	DB string
	// AllowReset lets an Init discard the deals in DB. In memory it always may.
	AllowReset bool

	// Address is the HOST:PORT for [Listen]. No host means loopback, and port 0 any free port.
	Address string
	// Token is the bearer token that HTTP requests must carry, less any white
	// space around it. Only a loopback address may go without one.
	Token string
}
