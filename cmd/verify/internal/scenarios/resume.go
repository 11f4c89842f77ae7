package scenarios

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/simulation"
)

// resume takes up the folder's runs that are this study's. It may hold others too, as the default folder soon does.
func (s *Study) resume() error {
	found, err := readFolders(s.Results)
	if err != nil {
		return fmt.Errorf("cannot resume: %w", err)
	}
	if len(found.setups) == 0 {
		s.note("%s had no run to resume", s.Results)
	}
	for _, damage := range found.damaged {
		s.note("a damaged bundle was not resumed: %s", damage)
	}
	if err := s.checkResumable(found); err != nil {
		return fmt.Errorf("cannot resume: %s holds %w; resume with that, or give another --results", s.Results, err)
	}
	for _, r := range s.runs {
		if r.result = found.runs[r.setup][r.seed]; r.done() {
			s.Kept++
		}
	}
	return nil
}

// checkResumable refuses a folder with nothing of this study, or with something else in the place of a part of it.
func (s *Study) checkResumable(found *stored) error {
	isOurs := func(setup simulation.Setup) bool {
		return slices.ContainsFunc(s.arms, func(a *arm) bool { return a.setup == setup })
	}
	unrelated := !slices.ContainsFunc(found.setups, isOurs)
	for _, a := range s.arms {
		// Scripted runs, such as a battery leaves, are no sign that the user meant another agent.
		inItsPlace := slices.DeleteFunc(slices.Clone(found.setups), func(other simulation.Setup) bool {
			return !sameScenario(other, a.setup) || isOurs(other) || other.Agent == "" && a.setup.Agent != "" && !unrelated
		})
		if found.runs[a.setup] == nil && len(inItsPlace) > 0 {
			nearest := max(0, slices.IndexFunc(inItsPlace, func(other simulation.Setup) bool { return other.Agent == a.setup.Agent }))
			return fmt.Errorf("runs of %s with %s", describe.Name(a.setup.Name), howItDiffers(inItsPlace[nearest], a.setup))
		}
	}
	if unrelated && len(found.setups) > 0 {
		return fmt.Errorf("runs of another scenario, %s (%s)", describe.Name(found.setups[0].Name), found.setups[0].Version)
	}
	return nil
}

func howItDiffers(other, ours simulation.Setup) string {
	switch {
	case other.Agent != ours.Agent && other.Agent == "":
		return "another agent, the scenario's own"
	case other.Agent != ours.Agent:
		return fmt.Sprintf("another agent, %q", other.Agent)
	case other.Party != ours.Party:
		return "another role, " + cmp.Or(other.Party, "A")
	case other.Scenario != ours.Scenario:
		return "another scenario of that name, or other strategies or rules (see their scenario.json)"
	case other.Prompt != ours.Prompt:
		return "another prompt (see their prompt.tmpl)"
	case other.Target != ours.Target:
		return fmt.Sprintf("another target, %q", other.Target)
	}
	return "other known differences"
}

// readBaseline refuses a baseline that can't be compared before any run is paid for.
func (s *Study) readBaseline() error {
	played := map[simulation.Setup][]int64{}
	for _, r := range s.runs {
		played[r.setup] = append(played[r.setup], r.seed)
	}
	baseline, notes, err := baselineFor(s.Baseline, played)
	s.baseline, s.Notes = baseline, append(s.Notes, notes...)
	return err
}
