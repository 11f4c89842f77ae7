package simulation

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// replay plays the bundle's scenario with the recorded target and, if an outside agent played, the recorded agent.
func (b *bundle) replay(m metadata) *Result {
	scenario, err := parseScenario(b.files[scenarioFile], m.Scenario)
	if err != nil {
		b.report(scenarioFile, malformed, err)
		return nil
	}
	tape := &tape{bundle: b}
	config := Config{Target: tape, TargetName: m.Target, AgentName: m.Agent, Role: m.Party, Known: m.Known}
	if m.Outside {
		config.Agent = tape.startAgent
	}
	r, err := Run(context.Background(), scenario, config)
	if err != nil {
		b.report(tape.file, edited, err)
		return nil
	}
	r.origin, r.briefing = m.origin, briefing{string(b.files[templateFile]), string(b.files[promptFile])}
	for i, s := range r.sessions {
		s.log = string(b.files[sessionFolders[i]+logFile])
	}
	return r
}

// tape is a target and an agent that answer as a bundle recorded. Each Init moves on to the next session.
type tape struct {
	bundle   *bundle
	sessions int
	file     string // the one that an error is about
	steps    []traces.Step
	turns    []exchange
	calls    []llm.Call // of the latest turn
}

// Init implements [protocol.Target].
func (t *tape) Init(world protocol.Init) (protocol.Profile, error) {
	t.file = sessionFolders[t.sessions] + transcriptFile
	t.sessions++
	for transcript, err := range traces.Read(transcriptFile, bytes.NewReader(t.bundle.files[t.file]), world.Version) {
		t.steps = transcript.Steps
		return transcript.Profile, err
	}
	return protocol.Profile{}, errors.New("it holds no transcript")
}

// Send implements [protocol.Target].
func (t *tape) Send(m protocol.Message) (protocol.Reply, error) {
	if len(t.steps) == 0 {
		return protocol.Reply{}, fmt.Errorf("it ends where the replay sends %s", m.Type())
	}
	step := t.steps[0]
	switch t.steps = t.steps[1:]; {
	case !step.Message.Equal(m):
		return protocol.Reply{}, fmt.Errorf("line %d is not the %s that the replay sends", step.Line, m.Type())
	case step.Fault != nil:
		return protocol.Reply{}, step.Fault
	case step.Reply == nil:
		return protocol.Reply{}, fmt.Errorf("line %d has no reply", step.Line)
	}
	return *step.Reply, nil
}

func (t *tape) startAgent(context.Context) (Agent, error) {
	file := sessionFolders[t.sessions-1] + agentFile
	t.turns = nil
	for line := range bytes.Lines(t.bundle.files[file]) {
		var turn exchange
		if err := json.Unmarshal(line, &turn); err != nil {
			t.file = file
			return nil, err
		}
		t.turns = append(t.turns, turn)
	}
	return t, nil
}

// Act implements [Agent]. Past the end it waits, and the files then differ.
func (t *tape) Act(Turn) ([]protocol.Message, error) {
	if len(t.turns) == 0 {
		return nil, nil
	}
	turn := t.turns[0]
	if t.turns, t.calls = t.turns[1:], turn.Calls; turn.Fault != nil {
		return nil, turn.Fault
	}
	return turn.Messages, nil
}

func (t *tape) lastCalls() []llm.Call { return t.calls }

// Close implements [Agent], with the fault that was recorded after the last turn.
func (t *tape) Close() error {
	_, err := t.Act(Turn{})
	return err
}
