package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/internal/render/report"
)

func newDiagramCommand() *cobra.Command {
	var version versionFlag
	var output outputFlags
	var format string
	cmd := &cobra.Command{
		Use:     "diagram",
		Short:   "Draw a deal's state machine from the explored graph",
		Example: "  verify diagram\n  verify diagram --protocol-version v0.2 --format dot | dot -Tsvg > v0.2.svg",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			write := map[string]func(*explore.Diagram) string{"mermaid": (*explore.Diagram).Mermaid, "dot": (*explore.Diagram).DOT}[format]
			if write == nil {
				return fmt.Errorf("--format: use mermaid or dot, not %q", format)
			}
			diagram, err := explore.DrawDialect(cmd.Context(), version.Rules())
			if err != nil {
				return err
			}
			return output.print(cmd, diagram, func(text *report.Text) { text.WriteString(write(diagram)) })
		},
	}
	version.add(cmd, "v0.3")
	output.addJSON(cmd)
	cmd.Flags().StringVar(&format, "format", "mermaid", "mermaid or dot")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	return cmd
}
