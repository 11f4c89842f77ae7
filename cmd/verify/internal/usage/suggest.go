// Package usage catches slips on the command line, and says what may have been meant.
package usage

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dealverify/dealverify/internal/render/report"
)

// AddSuggestions makes every command answer a slip with what may have been meant.
func AddSuggestions(root *cobra.Command) {
	root.SetFlagErrorFunc(suggestFlag)
	root.Args, root.SuggestionsMinimumDistance = cobra.NoArgs, 2
	for _, cmd := range append(root.Commands(), root) {
		check := cmd.Args
		if check == nil {
			continue
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			err := check(cmd, args)
			switch {
			case err == nil:
				return nil
			case len(args) > 0 && cmd.Flags().Changed("header"): // err would repeat the word, which may be the secret
				return errors.New("too many words; a header needs quotes, as in --header 'Name: value'")
			}
			return fmt.Errorf("%w; %s", err, suggestWord(cmd, args))
		}
	}
}

// suggestWord guesses why a command was given words that it doesn't take.
func suggestWord(cmd *cobra.Command, args []string) string {
	help := fmt.Sprintf("see '%s --help'", cmd.CommandPath())
	if len(args) == 0 {
		return help
	}
	flags, word := cmd.Flags(), args[0]
	if near := cmd.SuggestionsFor(word); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	for _, name := range []string{"target", "agent", "judge"} {
		if flags.Changed(name) {
			return "a command with arguments needs quotes, as in --" + name + " 'python3 main.py'"
		}
	}
	switch _, err := os.Stat(word); {
	case flags.Lookup(word) != nil:
		return "did you mean --" + word + "?"
	case err == nil && flags.Changed("trace"):
		return "--trace takes one file"
	case err == nil && flags.Lookup("trace") != nil:
		return "did you mean " + report.Command("--trace", word) + "?"
	}
	return help
}

// suggestFlag adds the flags that a mistyped one may have meant.
func suggestFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) {
		// cobra ranks commands, not flags, so the flags pose as commands.
		flags := &cobra.Command{SuggestionsMinimumDistance: 2}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			flags.AddCommand(&cobra.Command{Use: f.Name, Run: func(*cobra.Command, []string) {}})
		})
		name := unknown.GetSpecifiedName()
		if word := unknown.GetSpecifiedShortnames(); word != "" {
			name = word // -trace for --trace
		}
		if near := flags.SuggestionsFor(name); len(near) > 0 {
			return fmt.Errorf("%w; did you mean --%s?", err, strings.Join(near, " or --"))
		}
	}
	return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
}
