package compare

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/internal/whatif"
	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func isBuiltIn(p custom.Property) bool { return p.Condition == nil }

// judge gives a variant its verdicts on the properties. It is explored only for those that no known run breaks there.
func (c *comparison) judge(set changeSet, properties []custom.Property) error {
	v := c.variant(set)
	open := slices.DeleteFunc(slices.Clone(properties), func(p custom.Property) bool {
		_, isJudged := v.Verdicts[p.Name]
		return isJudged || c.refute(v, p)
	})
	return c.explore(v, open)
}

// refute reports whether a run that breaks the property in another variant does so in this one.
func (c *comparison) refute(v *Variant, p custom.Property) bool {
	options := judgingBy(p)
	options.PropertiesOnly, options.Known = true, whatif.AllBut(p.Name)
	for _, run := range c.counterexamples[p.Name] {
		if result := replay(run.Transcript, v.Dialect, options); result.Failure != nil {
			run.Violation, run.Transcript = result.Failure.Violations[0], result.Counterexample()
			v.Verdicts[p.Name] = Verdict{Status: checker.Failed, Run: run}
			return true
		}
	}
	return false
}

func judgingBy(properties ...custom.Property) (options checker.Options) {
	for _, p := range properties {
		if isBuiltIn(p) {
			options.Demand = append(options.Demand, p.Name) // so that a known weakness fails like any other
		} else {
			options.Properties = append(options.Properties, p)
		}
	}
	return options
}

// replay sends a run's messages to the model of another dialect.
func replay(t traces.Transcript, d *protocol.Dialect, options checker.Options) *checker.Result {
	messages := t.Messages()
	for i, m := range messages {
		if m.Get("protocol_version").Text() == string(t.Init.Version) {
			messages[i] = m.With("protocol_version", protocol.String(string(d.Base)))
		}
	}
	world := d.Init()
	world.Funds = t.Init.Funds
	return whatif.Check(world, messages, options)
}

// explore searches a variant for the built-in properties, and apart from them for the user's, which
// cost far more for each transition. Each search ends once all its properties have failed.
func (c *comparison) explore(v *Variant, properties []custom.Property) error {
	builtIn := slices.DeleteFunc(slices.Clone(properties), func(p custom.Property) bool { return !isBuiltIn(p) })
	if err := c.search(v, builtIn); err != nil {
		return err
	}
	return c.search(v, slices.DeleteFunc(slices.Clone(properties), isBuiltIn))
}

func (c *comparison) search(v *Variant, properties []custom.Property) error {
	if len(properties) == 0 {
		return nil
	}
	if c.Progress != nil {
		c.Progress(v.Changes)
	}
	options := judgingBy(properties...)
	found, err := explore.Run(c.ctx, explore.Config{
		Dialect: v.Dialect, Bounds: c.boundsFor(options), Strategies: c.Strategies, Options: options, Workers: c.Workers, MaxMemory: c.MaxMemory,
	})
	if err != nil {
		return err
	}
	for _, graph := range found.Graphs {
		c.report.States += graph.States
		c.report.Transitions += graph.Transitions
	}
	if isEnd := v.Dialect == c.From || v.Dialect == c.To; isEnd && isBuiltIn(properties[0]) {
		c.report.Graphs = append(c.report.Graphs, found.Graphs...)
	}
	if found.CutShort != nil {
		return found.CutShort
	}
	for _, p := range properties {
		v.Verdicts[p.Name] = c.verdict(p, found)
	}
	return nil
}

// boundsFor leaves out deceptive_alt, which doubles a graph, if no property reads it.
func (c *comparison) boundsFor(options checker.Options) []explore.Bounds {
	if len(options.Properties) > 0 || slices.Contains(options.Demand, monitor.Secrecy.Name) {
		return c.Bounds
	}
	all := slices.Clone(c.Bounds)
	for i := range all {
		all[i].Omit = append(slices.Clip(all[i].Omit), protocol.FeatureOracle)
	}
	return all
}

// verdict reads a search's result, and remembers its counterexample.
func (c *comparison) verdict(p custom.Property, found *explore.Report) Verdict {
	status := found.Evidence.Properties[p.Name]
	verdict := Verdict{Status: status, Holds: status != checker.Failed && status != checker.NeverSeen}
	for _, f := range found.Findings {
		if f.Property == p.Name && f.Status == status {
			verdict.Run = f
		}
	}
	// No replay shows that a run never ends, or that it keeps to the strategies in another dialect.
	if status == checker.Failed && verdict.Run.Loop == 0 && len(c.Strategies) == 0 {
		c.counterexamples[p.Name] = append(c.counterexamples[p.Name], verdict.Run)
	}
	return verdict
}
