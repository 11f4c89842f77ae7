// Package server serves the engine to other programs, over standard input and
// output or over HTTP, from memory or from a store on disk.
package server

import "github.com/dealverify/dealverify/protocol"

// MaxMessageBytes bounds a line of input or the body of a request.
const MaxMessageBytes = 16 << 20

// Config says what to serve. The zero Config is a v0.3 world in memory.
type Config struct {
	// Version is that of the world before any Init, and of an Init that names none.
	Version protocol.Version
}
