// This file finds the least count, length or number that still fails.

package shrink

// bisect looks from least to n-1 for the least value with which try succeeds, which means that the target still fails.
func bisect[N int | int64](least, n N, try func(N) bool) (progress bool) {
	for least < n {
		middle := least + (n-least)/2
		if try(middle) {
			n, progress = middle, true
		} else {
			least = middle + 1
		}
	}
	return progress
}

// bisectThreshold is [bisect] for where runs are slow. It gives up at once unless try succeeds with n-1.
func bisectThreshold[N int | int64](least, n N, try func(N) bool) bool {
	if n <= least || !try(n-1) {
		return false
	}
	if least < n-1 && !try(least) {
		bisect(least+1, n-1, try)
	}
	return true
}
