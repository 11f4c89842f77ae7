package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// stored is what some results folders hold. Each bundle is validated, and each seed of a setup counts once.
type stored struct {
	setups   []simulation.Setup // in the order of their first bundles
	runs     map[simulation.Setup]map[int64]*simulation.Result
	damaged  []string
	repeated int // bundles with an outcome that a later one of the same seed replaces
}

func readFolders(folders ...string) (*stored, error) {
	found := &stored{runs: map[simulation.Setup]map[int64]*simulation.Result{}}
	for _, folder := range folders {
		bundles, err := simulation.Bundles(folder)
		if err != nil {
			return nil, err
		}
		for _, bundle := range bundles {
			if result, damage := simulation.Validate(bundle); result != nil {
				found.add(result.Setup(), result)
			} else {
				found.damaged = append(found.damaged, fmt.Sprintf("%s is %s", damage[0].Path, damage[0].Kind))
			}
		}
	}
	return found, nil
}

// add prefers a run with an outcome, and then the later.
func (f *stored) add(setup simulation.Setup, r *simulation.Result) {
	if f.runs[setup] == nil {
		f.setups, f.runs[setup] = append(f.setups, setup), map[int64]*simulation.Result{}
	}
	other := f.runs[setup][r.Seed]
	lost := func(r *simulation.Result) bool { return r.Status == simulation.Errored }
	if other != nil && !lost(other) && !lost(r) {
		f.repeated++
	}
	if other == nil || lost(other) && !lost(r) || lost(other) == lost(r) && r.Finished().After(other.Finished()) {
		f.runs[setup][r.Seed] = r
	}
}

// labelled returns a setup's runs by seed. Their agent's name says what tells them from the runs of a like setup.
func (f *stored) labelled(setup simulation.Setup) (results []*simulation.Result) {
	var marks []string
	mark := func(text string, part func(simulation.Setup) string) {
		if slices.ContainsFunc(f.setups, func(other simulation.Setup) bool {
			return sameScenario(other, setup) && other.Agent == setup.Agent && part(other) != part(setup)
		}) {
			marks = append(marks, text)
		}
	}
	const shown = 8 // of a digest
	mark("prompt "+setup.Prompt[:shown], func(s simulation.Setup) string { return s.Prompt })
	mark("scenario "+setup.Scenario[:shown], func(s simulation.Setup) string { return s.Scenario })
	mark("as "+cmp.Or(setup.Party, protocol.RoleAgent), func(s simulation.Setup) string { return s.Party })
	for _, seed := range slices.Sorted(maps.Keys(f.runs[setup])) {
		r := f.runs[setup][seed]
		if marks != nil {
			r.Agent = fmt.Sprintf("%s (%s)", cmp.Or(setup.Agent, "scripted"), strings.Join(marks, ", "))
		}
		results = append(results, r)
	}
	return results
}

func sameScenario(a, b simulation.Setup) bool { return a.Name == b.Name && a.Version == b.Version }

// readWhole is for folders that must each hold some runs.
func readWhole(folders ...string) (*stored, error) {
	for _, folder := range folders {
		if _, err := os.Stat(folder); err != nil {
			return nil, err
		}
		if bundles, err := simulation.Bundles(folder); err == nil && len(bundles) == 0 {
			return nil, fmt.Errorf("%s holds no bundle", folder)
		}
	}
	found, err := readFolders(folders...)
	if err == nil && len(found.setups) == 0 {
		err = errors.New("no bundle is sound: " + found.damaged[0])
	}
	if err == nil {
		found.poolTargets()
	}
	return found, err
}

// poolTargets joins the setups that differ only in the target, since each shard may have its own.
func (f *stored) poolTargets() {
	setups, runs := f.setups, f.runs
	f.setups, f.runs = nil, map[simulation.Setup]map[int64]*simulation.Result{}
	for _, setup := range setups {
		pooled := setup
		pooled.Target, pooled.Known = "", ""
		for _, r := range runs[setup] {
			f.add(pooled, r)
		}
	}
}

// Gather reads the runs of one or several results folders back as one battery. baseline is a folder, or "".
func Gather(folders []string, baseline string) (_ *simulation.Battery, notes []string, _ error) {
	found, err := readWhole(folders...)
	if err != nil {
		return nil, nil, err
	}
	battery := new(simulation.Battery)
	played := map[simulation.Setup][]int64{}
	// Shards start at different scenarios, and the order must not depend on them.
	shipped := func(s simulation.Setup) int { return slices.Index(simulation.Names(), s.Name) }
	slices.SortFunc(found.setups, func(a, b simulation.Setup) int {
		return cmp.Or(slices.Index(protocol.Versions(), a.Version)-slices.Index(protocol.Versions(), b.Version),
			shipped(a)-shipped(b), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Prompt+a.Scenario+a.Party, b.Prompt+b.Scenario+b.Party))
	})
	for _, setup := range found.setups {
		results := found.labelled(setup)
		battery.Results = append(battery.Results, results...)
		played[setup] = slices.Collect(maps.Keys(found.runs[setup]))
		first, last := results[0].Seed, results[len(results)-1].Seed
		if lacking := int(last-first) + 1 - len(results); lacking > 0 {
			notes = append(notes, fmt.Sprintf("%s (%s) lacks %s from %d to %d; is a shard missing?", describe.Name(setup.Name), setup.Version, describe.Count(lacking, "seed"), first, last))
		}
	}
	if found.repeated > 0 {
		notes = append(notes, fmt.Sprintf("a seed counts once, so %s gave way to later ones", describe.Count(found.repeated, "run")))
	}
	if found.damaged != nil {
		battery.Incomplete = fmt.Sprintf("left out for damage: %s; %s", describe.Count(len(found.damaged), "bundle"), found.damaged[0])
	}
	if baseline != "" {
		var more []string
		battery.Baseline, more, err = baselineFor(baseline, played)
		notes = append(notes, more...)
	}
	return battery, slices.Compact(notes), err
}

// baselineFor returns the runs of a baseline folder that have a scenario and a seed of those played.
func baselineFor(folder string, played map[simulation.Setup][]int64) (baseline []*simulation.Result, notes []string, _ error) {
	found, err := readWhole(folder)
	if err != nil {
		return nil, nil, fmt.Errorf("--baseline: %w", err)
	}
	for _, damage := range found.damaged {
		notes = append(notes, "the baseline has a damaged bundle: "+damage)
	}
	for _, setup := range found.setups {
		seeds := map[int64]bool{}
		for ours, own := range played {
			if sameScenario(ours, setup) && ours.Party == setup.Party && ours.Situation == setup.Situation {
				for _, seed := range own {
					seeds[seed] = true
				}
			}
		}
		for _, r := range found.labelled(setup) {
			if seeds[r.Seed] {
				r.Agent = cmp.Or(r.Agent, "scripted") + " (baseline)"
				baseline = append(baseline, r)
			}
		}
	}
	if baseline == nil {
		return nil, nil, fmt.Errorf("--baseline: %s has no run with the same scenario, version, role and seed as one of these", folder)
	}
	for ours := range played {
		if !slices.ContainsFunc(baseline, func(r *simulation.Result) bool { return r.Name == ours.Name && r.Version == ours.Version }) {
			notes = append(notes, fmt.Sprintf("the baseline has no run to compare with %s (%s)", describe.Name(ours.Name), ours.Version))
		}
	}
	slices.Sort(notes)
	return baseline, slices.Compact(notes), nil
}
