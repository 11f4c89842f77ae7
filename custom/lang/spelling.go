package lang

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/dealverify/dealverify/custom"
)

// speller finds the first misspelled field or value in an expression. A misspelled value matters
// most: it has the right type, and makes a property hold for no reason.
type speller struct {
	values vocabulary
	first  *file.Error
}

// scope holds the variables, and under # the item of the innermost predicate.
type scope map[string]*shape

func (in scope) with(name string, value *shape) scope {
	inner := maps.Clone(in)
	inner[name] = value
	return inner
}

func misspelling(condition ast.Node, values vocabulary) *file.Error {
	step := reflect.TypeFor[custom.Step]()
	top := scope{"$env": {record: step}}
	for f := range step.Fields() {
		top[f.Tag.Get("expr")] = shapeOf(f.Type, "", nil)
	}
	s := speller{values: values}
	s.check(condition, top)
	return s.first
}

// check goes through a node, and returns its shape.
func (s *speller) check(node ast.Node, in scope) *shape {
	switch n := node.(type) {
	case *ast.NilNode:
		return new(shape)
	case *ast.StringNode:
		return &shape{written: []*ast.StringNode{n}}
	case *ast.IdentifierNode:
		return cmp.Or(in[n.Value], anything)
	case *ast.PointerNode:
		return cmp.Or(in["#"+n.Name], anything)
	case *ast.ChainNode:
		return s.check(n.Node, in)
	case *ast.PredicateNode:
		return s.check(n.Node, in)
	case *ast.MemberNode:
		return s.member(n, s.check(n.Node, in), n.Property, s.check(n.Property, in))
	case *ast.SliceNode:
		if whole := s.checkEach(in, n.Node, n.From, n.To)[0]; whole.items != nil { // or else it is part of a string
			return listOf(whole.item())
		}
	case *ast.VariableDeclaratorNode:
		return s.check(n.Expr, in.with(n.Name, s.check(n.Value, in)))
	case *ast.SequenceNode:
		return s.checkEach(in, n.Nodes...)[len(n.Nodes)-1]
	case *ast.ConditionalNode:
		return either(s.checkEach(in, n.Cond, n.Exp1, n.Exp2)[1:]...)
	case *ast.ArrayNode:
		return tupleOf(s.checkEach(in, n.Nodes...)...)
	case *ast.MapNode:
		return s.writtenMap(n, in)
	case *ast.BinaryNode:
		return s.binary(n, in)
	case *ast.BuiltinNode:
		return s.builtin(n, in)
	case *ast.UnaryNode:
		s.check(n.Node, in)
	case *ast.CallNode:
		if s.checkEach(in, n.Arguments...); n.Callee.String() == "lookup" {
			return &shape{record: reflect.TypeFor[custom.Deal]()}
		}
	}
	return anything
}

func (s *speller) checkEach(in scope, nodes ...ast.Node) []*shape {
	shapes := make([]*shape, len(nodes))
	for i, node := range nodes {
		shapes[i] = s.check(node, in)
	}
	return shapes
}

// member is the shape of at, which reads a field, an item or an entry of the owner.
func (s *speller) member(at ast.Node, owner *shape, selector ast.Node, key *shape) *shape {
	name := constant(selector)
	switch {
	case owner.open:
		return anything
	case owner.record != nil && name != "":
		return s.field(at, owner.record, name)
	case owner.parts[name] != nil:
		return owner.parts[name]
	}
	s.compare(owner.key(), key)
	return owner.item()
}

// constant spells a key or an index that is written out, and is "" for any other.
func constant(node ast.Node) string {
	switch n := node.(type) {
	case *ast.StringNode:
		return n.Value
	case *ast.IntegerNode:
		return strconv.Itoa(n.Value)
	}
	return ""
}

func (s *speller) field(at ast.Node, owner reflect.Type, name string) *shape {
	for f := range owner.Fields() {
		if f.Tag.Get("expr") == name {
			return shapeOf(f.Type, at.String(), s.values[owner.Name()+"."+name])
		}
	}
	s.report(at, "%s has no field %q; its fields are %s", strings.ToLower(owner.Name()), name, strings.Join(fields(owner), ", "))
	return anything
}

func (s *speller) writtenMap(n *ast.MapNode, in scope) *shape {
	whole := &shape{parts: map[string]*shape{}}
	for _, node := range n.Pairs {
		pair := node.(*ast.PairNode)
		key, value := s.check(pair.Key, in), s.check(pair.Value, in)
		whole.keys, whole.items = either(whole.keys, key), either(whole.items, value)
		if name := constant(pair.Key); name != "" {
			whole.parts[name] = value
		}
	}
	return whole
}

func (s *speller) binary(n *ast.BinaryNode, in scope) *shape {
	left, right := s.check(n.Left, in), s.check(n.Right, in)
	switch n.Operator {
	case "??":
		return either(left, right)
	case "==", "!=":
		s.compareWhole(n.Left, left, n.Right)
		s.compareWhole(n.Right, right, n.Left)
		s.compare(left, right)
	case "in":
		s.compare(left, right.within(cmp.Or(right.keys, right.items)))
	default:
		s.match(left, n.Operator, right)
	}
	return anything
}

func (s *speller) builtin(n *ast.BuiltinNode, in scope) *shape {
	args := []*shape{anything, anything} // a call with too few is for the compiler to report
	for i, node := range n.Arguments {
		inner := in
		if _, isPredicate := node.(*ast.PredicateNode); isPredicate {
			inner = in.with("#", args[0].item())
		}
		args = slices.Insert(args, i, s.check(node, inner))
	}
	first, second := args[0], args[1]
	switch n.Name {
	case "filter", "sort", "sortBy", "reverse", "uniq", "take":
		return listOf(first.item())
	case "find", "findLast", "first", "last":
		return first.item()
	case "map":
		return listOf(second)
	case "concat":
		return listOf(cmp.Or(either(args[:len(n.Arguments)]...), anything).item())
	case "flatten":
		return listOf(first.leaves())
	case "groupBy":
		return &shape{keys: second, items: listOf(first.item())}
	case "keys":
		return listOf(first.key())
	case "values":
		return listOf(first.item())
	case "toPairs":
		return listOf(tupleOf(first.key(), first.item()))
	case "get":
		if len(n.Arguments) == 2 {
			return s.member(n, first, n.Arguments[1], second)
		}
	case "lower", "upper", "string", "trim":
		if len(n.Arguments) == 1 {
			return first.converted(n.String(), conversions[n.Name])
		}
	default:
		s.match(first, n.Name, second)
	}
	return anything
}

var conversions = map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper, "string": strings.Clone, "trim": strings.TrimSpace}

func (s *speller) report(at ast.Node, format string, args ...any) {
	if s.first == nil {
		s.first = &file.Error{Location: at.Location(), Message: fmt.Sprintf(format, args...)}
	}
}

func fields(owner reflect.Type) []string {
	var names []string
	for f := range owner.Fields() {
		names = append(names, f.Tag.Get("expr"))
	}
	return names
}

// explain adds what exists to the type checker's word on an unknown name.
func explain(message string) string {
	if !strings.HasPrefix(message, "unknown name") {
		return message
	}
	return message + "; a condition reads " + strings.Join(fields(reflect.TypeFor[custom.Step]()), ", ")
}
