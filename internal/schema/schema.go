// Package schema holds the JSON Schemas of what the toolkit reads and writes.
package schema

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

//go:embed definitions.yaml
var definitions []byte

// Names lists the schemas.
func Names() []string { return []string{"message", "reply", "case", "results", "dialect"} }

// Get returns a schema that stands alone: it holds the definitions that it refers to.
func Get(name string) (protocol.Object, error) {
	if !slices.Contains(Names(), name) {
		return nil, fmt.Errorf("no schema %q; there are %s", name, strings.Join(Names(), ", "))
	}
	all, err := textfile.Parse(definitions)
	if err != nil {
		return nil, err
	}
	all = withOptions(all)
	root, _ := all.Get(name).AsObject()
	var used protocol.Object
	var collect func(protocol.Object)
	collect = func(definition protocol.Object) {
		tree.Walk(definition, func(n tree.Node) {
			if target := strings.TrimPrefix(n.Value.Text(), "#/$defs/"); n.Key == "$ref" && !used.Has(target) {
				used = used.With(target, all.Get(target))
				referred, _ := all.Get(target).AsObject()
				collect(referred)
			}
		})
	}
	collect(root)
	header := protocol.Object{}.With("$schema", protocol.String("https://json-schema.org/draft/2020-12/schema"))
	return append(header, root...).With("$defs", used.Value()), nil
}
