//go:build !linux

package child

import "os"

func outputPipe() (ours Output, theirs *os.File, err error) { return os.Pipe() }
