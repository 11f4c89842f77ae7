package main

import "slices"

// column lists one figure of each attempt, in rising order.
func column(attempts []attempt, figure func(attempt) float64) []float64 {
	figures := make([]float64, max(1, len(attempts)))
	for i, a := range attempts {
		figures[i] = figure(a)
	}
	slices.Sort(figures)
	return figures
}

func millis(attempts []attempt) []float64 {
	return column(attempts, func(a attempt) float64 { return a.Seconds * 1000 })
}

func messages(attempts []attempt) []float64 {
	return column(attempts, func(a attempt) float64 { return float64(a.Messages) })
}

func runs(attempts []attempt) []float64 {
	return column(attempts, func(a attempt) float64 { return float64(a.Runs) })
}

func median(sorted []float64) float64 { return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2 }

func most(sorted []float64) float64 { return sorted[len(sorted)-1] }

func mean(figures []float64) (sum float64) {
	for _, figure := range figures {
		sum += figure
	}
	return sum / float64(len(figures))
}

func countFound(attempts []attempt) int {
	return len(slices.DeleteFunc(slices.Clone(attempts), func(a attempt) bool { return !a.Found }))
}
