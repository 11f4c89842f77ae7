package lang

import (
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// uses says what a condition reads.
type uses struct {
	worlds     int  // mentions of a world
	narrow     int  // those that go straight on to a field other than deals
	dealBefore bool // before.deal
	message    bool // the message or its reply
}

// usesOf is for a condition that compiles.
func usesOf(source string) (u uses) {
	if tree, err := parser.Parse(source); err == nil {
		ast.Walk(&tree.Node, &u)
	}
	return u
}

func isOneOf(node ast.Node, names ...string) bool {
	identifier, ok := node.(*ast.IdentifierNode)
	return ok && slices.Contains(names, identifier.Value)
}

func (u *uses) Visit(node *ast.Node) {
	if isOneOf(*node, "before", "after", "$env") {
		u.worlds++
	}
	u.message = u.message || isOneOf(*node, "message", "reply")
	member, isMember := (*node).(*ast.MemberNode)
	if !isMember || !isOneOf(member.Node, "before", "after") {
		return
	}
	field := constant(member.Property)
	if field != "" && field != "deals" {
		u.narrow++
	}
	u.dealBefore = u.dealBefore || field == "deal" && isOneOf(member.Node, "before")
}
