//go:build !linux

package child

func becomeReaper() bool { return false }

func children() []int { return nil }

func reap(int, bool) bool { return false }
