package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/schema"
	"github.com/dealverify/dealverify/protocol"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema [" + strings.Join(schema.Names(), "|") + "]",
		Short:     "Print the JSON Schema of a message, a reply, a case, a results file or a dialect",
		Long:      "Print one JSON Schema or, given no name, an object that has each of them by name.",
		Example:   "  verify schema message\n  verify schema case > case.schema.json",
		ValidArgs: schema.Names(),
		Args:      cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			printed, err := schemas(args)
			if err != nil {
				return err
			}
			return report.WriteJSON(cmd.OutOrStdout(), printed)
		},
	}
}

func schemas(args []string) (all protocol.Object, err error) {
	if len(args) == 1 {
		return schema.Get(args[0])
	}
	for _, name := range schema.Names() {
		one, oneErr := schema.Get(name)
		all, err = all.With(name, one.Value()), errors.Join(err, oneErr)
	}
	return all, err
}
