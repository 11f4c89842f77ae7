package batch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
)

var errNoVerdict = errors.New(`not {"pass":true} or {"pass":false}`)

func judgeInput(q Question, answer string) protocol.Object {
	return protocol.Object{
		{Key: "question", Value: protocol.String(q.Text)},
		{Key: "expected_answer", Value: protocol.String(q.ExpectedAnswer)},
		{Key: "answer", Value: protocol.String(answer)},
	}
}

// askJudge returns an error if the judge gives no verdict, which says nothing about the answer.
func (b *running) askJudge(ctx context.Context, r *Result) (Metric, error) {
	ask := b.askJudgeCommand
	if b.judge != nil {
		ask = b.askJudgeModel
	}
	verdict, err := ask(ctx, r)
	switch pass, _ := verdict.Get("pass").AsBool(); {
	case err != nil:
		return Skip.because("the judge gave no verdict"), err
	case pass:
		return Pass.because("%s", cmp.Or(verdict.Get("reason").Text(), "the judge accepts the answer")), nil
	}
	return Fail.because("%s", cmp.Or(verdict.Get("reason").Text(), "the judge rejects the answer")), nil
}

func isVerdict(o protocol.Object) bool {
	_, is := o.Get("pass").AsBool()
	return is
}

// askJudgeCommand tries once more after a crash, or a line that is no verdict.
func (b *running) askJudgeCommand(ctx context.Context, r *Result) (protocol.Object, error) {
	verdict, err := b.runJudge(ctx, r)
	switch {
	case errors.Is(err, child.ErrCrashed):
		r.JudgeCalls = []llm.Call{{Error: err.Error(), Retries: 1}}
	case errors.Is(err, errNoVerdict):
		r.JudgeCalls = []llm.Call{{Unreadable: err.Error()}}
	default:
		return verdict, err
	}
	return b.runJudge(ctx, r)
}

func (c *Config) runJudge(ctx context.Context, r *Result) (protocol.Object, error) {
	output, log, err := child.Run(ctx, child.Job{
		Command: c.Judge, Input: append(judgeInput(r.Question, r.Answer).AppendJSON(nil), '\n'), Timeout: c.timeout(r.Question), MaxOutput: maxResponse,
	})
	if err != nil {
		return nil, failed("the judge", err, llm.Redact(log))
	}
	output = bytes.TrimSpace([]byte(asText(output)))
	verdict, _ := protocol.ParseObject(output) // what is not JSON has no pass
	if !isVerdict(verdict) {
		return nil, fmt.Errorf("the judge printed %s, %w", describe.Excerpt(output), errNoVerdict)
	}
	return verdict, nil
}

func (b *running) askJudgeModel(ctx context.Context, r *Result) (verdict protocol.Object, err error) {
	input := judgeInput(r.Question, r.Answer)
	read := func(text string) (err error) {
		if verdict, err = llm.FindObject(text, "pass"); err == nil && !isVerdict(verdict) {
			err = fmt.Errorf("its verdict is %w", errNoVerdict)
		}
		return err
	}
	again := func(problem string) string {
		return string(input.With("note", protocol.String("Your first verdict could not be read: "+problem)).AppendJSON(nil))
	}
	r.JudgeCalls, err = b.judge.AskFor(ctx, b.output.JudgePrompt, []llm.Message{llm.User(string(input.AppendJSON(nil)))}, read, again)
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	return verdict, nil
}
