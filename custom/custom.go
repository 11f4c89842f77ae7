// Package custom lets users state properties of their own, as Go functions of one [Step].
// Put them in checker.Options. Package custom/lang reads them from a file instead.
package custom

import "fmt"

// Property is a condition that is evaluated after every message.
type Property struct {
	Name string
	Text string // what it says, for reports
	// Sometimes asks for one step that meets the condition. Otherwise every step must.
	Sometimes bool
	// Condition must not change the step or keep it, and must be safe for concurrent callers.
	Condition func(*Step) (bool, error)
	// NamedDealOnly promises that Condition uses neither World.Deals nor World.Lookup, which then may lack
	// the other deals. It spares a run with thousands of open deals the work of updating each at every Tick.
	NamedDealOnly bool
	// Caveat, if set, says what the condition can't see. A report repeats it.
	Caveat string
}

// Always returns a property that fails at the first step that does not meet the condition.
func Always(name string, condition func(*Step) bool) Property {
	return Property{Name: name, Text: "Every step meets its condition.", Condition: infallible(condition)}
}

// Sometimes returns a property that asks for an example of a step that meets the condition.
func Sometimes(name string, condition func(*Step) bool) Property {
	return Property{Name: name, Text: "Some step meets its condition.", Sometimes: true, Condition: infallible(condition)}
}

func infallible(condition func(*Step) bool) func(*Step) (bool, error) {
	return func(s *Step) (bool, error) { return condition(s), nil }
}

// Judge says whether the step is an example of the property, or else how it breaks it, if it does.
// A condition that returns an error or panics breaks it: what was not checked does not pass.
func (p Property) Judge(s *Step) (example bool, broken string) {
	defer func() {
		if cause := recover(); cause != nil {
			example, broken = false, fmt.Sprint("its condition could not be evaluated: ", cause)
		}
	}()
	met, err := p.Condition(s)
	switch {
	case err != nil:
		return false, fmt.Sprint("its condition could not be evaluated: ", err)
	case !met && !p.Sometimes:
		return false, "its condition is false"
	}
	return met && p.Sometimes, ""
}
