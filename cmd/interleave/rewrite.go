package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	hooksPath = toolkit + "/checker/schedule"
	hooks     = "_schedule."
)

// replaced are the names of the standard library that package schedule has too.
var replaced = []string{"sync.Mutex", "sync.RWMutex", "sync.Once", "sync.WaitGroup", "sync.Cond", "sync.NewCond", "runtime.Gosched", "time.Sleep"}

// rewriter works on one file's text, so that comments, directives and line numbers stay as they are.
type rewriter struct {
	program
	*types.Info
	file   *token.File
	source string

	escaped      map[types.Object]bool // local variables that another call may reach
	as           map[ast.Node]string   // the nodes whose new text their parents have settled
	places       map[ast.Expr]string   // so that no expression is rewritten twice
	uncontrolled string                // what the current statement does beyond the scheduler
	ending       string                // declarations that keep the imports in use
}

func (w *rewriter) rewrite(file *ast.File, path string) string {
	w.escaped, w.as, w.places = w.findEscaped(file), map[ast.Node]string{}, map[ast.Expr]string{}
	w.as[file.Name] = fmt.Sprintf("%s; import _schedule %q", file.Name.Name, hooksPath)
	body := w.splice(file)
	before, after := w.source[:w.file.Offset(file.Pos())], w.source[w.file.Offset(file.End()):]
	return fmt.Sprintf("%s%s%s\nfunc init() { %sRewritten(%q) }\n%s", before, body, after, hooks, path, w.ending)
}

func (w *rewriter) between(from, to token.Pos) string {
	return w.source[w.file.Offset(from):w.file.Offset(to)]
}

func (w *rewriter) original(n ast.Node) string { return w.between(n.Pos(), n.End()) }

func (w *rewriter) line(n ast.Node) string {
	return fmt.Sprint(filepath.Base(w.file.Name()), ":", w.file.Line(n.Pos()))
}

// site is a node's position, as a literal.
func (w *rewriter) site(n ast.Node) string {
	return strconv.Quote(fmt.Sprint(w.line(n), ":", w.file.Position(n.Pos()).Column))
}

// hook is a call of a function of package schedule.
func (w *rewriter) hook(name string, at ast.Node, args ...string) string {
	return fmt.Sprintf("%s%s(%s, %s)", hooks, name, w.site(at), strings.Join(args, ", "))
}

// splice is a node's text with each child rewritten.
func (w *rewriter) splice(n ast.Node) string {
	var children []ast.Node
	ast.Inspect(n, func(child ast.Node) bool {
		if declaration, ok := n.(*ast.FuncDecl); ok && child == declaration.Type {
			return true // its text surrounds the function's name
		}
		if child != nil && child != n {
			children = append(children, child)
		}
		return child == n
	})
	slices.SortStableFunc(children, func(a, b ast.Node) int { return int(a.Pos() - b.Pos()) })
	var text strings.Builder
	at := n.Pos()
	for _, child := range children {
		text.WriteString(w.between(at, child.Pos()))
		if statement, ok := child.(ast.Stmt); ok && isListed(statement, n) {
			text.WriteString(w.listed(statement))
		} else {
			text.WriteString(w.text(child))
		}
		at = child.End()
	}
	return text.String() + w.between(at, n.End())
}

// isListed reports whether another statement can be put before or after this one.
func isListed(s ast.Stmt, parent ast.Node) bool {
	switch s.(type) {
	case *ast.CaseClause, *ast.CommClause:
		return false
	}
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause:
		return true
	case *ast.CommClause:
		return s != parent.Comm
	}
	return false
}

func (w *rewriter) listed(s ast.Stmt) string {
	outer := w.uncontrolled
	w.uncontrolled = ""
	text := w.text(s)
	if w.uncontrolled != "" {
		text = fmt.Sprintf("%sOutside(%q); %s", hooks, w.uncontrolled, text)
	}
	w.uncontrolled = outer
	if strings.Count(text, "\n") != strings.Count(w.original(s), "\n") {
		text += fmt.Sprintf(" /*line %s:%d*/", w.file.Name(), w.file.Line(s.End()))
	}
	return text
}

// text is a node's new text. An expression is taken to be read.
func (w *rewriter) text(n ast.Node) string {
	if text, settled := w.as[n]; settled {
		return text
	}
	switch n := n.(type) {
	case *ast.AssignStmt:
		return w.assignment(n)
	case *ast.IncDecStmt:
		return w.update(n, n.X, n.Tok.String()[:1], "1")
	case *ast.SendStmt:
		return fmt.Sprintf("%s(%s)", w.hook("Send", n, w.text(n.Chan)), w.text(n.Value))
	case *ast.SelectStmt:
		return w.selection(n)
	case *ast.RangeStmt:
		w.settleRange(n)
	case *ast.GoStmt:
		w.uncontrolled = "starts a goroutine at " + w.line(n)
	case *ast.DeferStmt:
		return w.deferral(n)
	case ast.Expr:
		return w.use(n, "Read")
	}
	return w.splice(n)
}

func (w *rewriter) assignment(s *ast.AssignStmt) string {
	switch {
	case s.Tok == token.DEFINE:
		for _, name := range s.Lhs {
			w.as[name] = w.original(name)
		}
	case s.Tok != token.ASSIGN:
		return w.update(s, s.Lhs[0], strings.TrimSuffix(s.Tok.String(), "="), "("+w.text(s.Rhs[0])+")")
	case len(s.Lhs) == 1 && w.refTo(s.Lhs[0]) != "" && w.keepsItsType(s.Rhs[0]):
		return fmt.Sprintf("%s = %s", w.original(s.Lhs[0]), w.store(w.text(s.Rhs[0]), s, w.refTo(s.Lhs[0])))
	default:
		for _, target := range s.Lhs {
			w.as[target] = w.use(target, "Write")
		}
	}
	return w.splice(s)
}

// update splits x += y, so that another call can come between the read and the write.
func (w *rewriter) update(s ast.Stmt, target ast.Expr, operator, operand string) string {
	ref := w.refTo(target)
	if ref == "" {
		return fmt.Sprintf("%s %s= %s", w.use(target, "Write"), operator, operand)
	}
	return fmt.Sprintf("%s = %s", w.original(target), w.store(w.text(target)+" "+operator+" "+operand, s, ref))
}

func (w *rewriter) store(value string, at ast.Node, ref string) string {
	return fmt.Sprintf("%sStore(%s, %s, %s)", hooks, value, w.site(at), ref)
}

func (w *rewriter) settleRange(s *ast.RangeStmt) {
	for _, target := range []ast.Expr{s.Key, s.Value} {
		if target != nil {
			w.as[target] = w.original(target)
		}
	}
	switch w.underlying(s.X).(type) {
	case *types.Map:
		w.as[s.X] = w.hook("Entries", s.X, w.text(s.X))
	case *types.Chan:
		w.as[s.X] = w.hook("Values", s.X, w.text(s.X))
	case *types.Slice:
		w.as[s.X] = w.hook("Read", s.X, w.text(s.X))
	}
}

// selection wraps a select in a switch, which gives its channels names and keeps the meaning of its label.
func (w *rewriter) selection(s *ast.SelectStmt) string {
	var names, cases []string
	hasDefault := false
	for _, clause := range s.Body.List {
		name := fmt.Sprint("_case", len(names))
		var received ast.Expr
		switch operation := clause.(*ast.CommClause).Comm.(type) {
		case nil:
			hasDefault = true
			continue
		case *ast.SendStmt:
			cases = append(cases, hooks+"Sending("+w.text(operation.Chan)+")")
			w.as[operation] = name + ".C <- " + w.text(operation.Value)
		case *ast.ExprStmt:
			received = operation.X
		case *ast.AssignStmt:
			received = operation.Rhs[0]
			w.as[operation] = w.between(operation.Pos(), received.Pos()) + "<-" + name + ".C"
		}
		if received != nil {
			cases = append(cases, hooks+"Receiving("+w.text(ast.Unparen(received).(*ast.UnaryExpr).X)+")")
			w.as[received] = "<-" + name + ".C"
		}
		names = append(names, name)
	}
	naming := ""
	if names != nil {
		naming = strings.Join(names, ", ") + " := " + strings.Join(cases, ", ") + "; "
	}
	choice := w.hook("Select", s, slices.Insert(names, 0, fmt.Sprint(hasDefault))...)
	return fmt.Sprintf("switch %s%s { default: %s }", naming, choice, w.splice(s))
}

// deferral adds a switch point for when a deferred call of a library runs.
func (w *rewriter) deferral(s *ast.DeferStmt) string {
	text := w.splice(s)
	if ref := w.changedBy(s.Call); ref != "" {
		text += "; defer " + w.hook("Write", s, ref)
	}
	return text
}
