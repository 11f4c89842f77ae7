package mutant

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"
)

// Mechanical rewrites a package's files so that they hold every flipped comparison, swapped
// operator, negated condition and dropped statement at once, since one build is far quicker than
// hundreds. Setting the package's new variable Mutation to i+1 turns on the fault that names[i] describes.
func Mechanical(files map[string][]byte, order []string) (sources map[string][]byte, names []string, err error) {
	w := &weaver{set: token.NewFileSet(), count: map[string]int{}}
	sources = map[string][]byte{}
	for i, name := range order {
		file, err := parser.ParseFile(w.set, name, files[name], parser.SkipObjectResolution)
		if err != nil {
			return nil, nil, err
		}
		w.source, w.base = string(files[name]), file.FileStart
		text := w.source[:file.Pos()-w.base] + w.weave(file)
		if i == 0 {
			text += "\nvar Mutation int\nfunc either[T any](n int, a, b T) T { if Mutation == n { return b }; return a }\n"
		}
		sources[name] = []byte(text + "\n")
	}
	return sources, w.names, nil
}

var swaps = map[token.Token][]string{
	token.EQL: {"!="}, token.NEQ: {"=="},
	token.LSS: {"<=", ">="}, token.LEQ: {"<", ">"}, token.GTR: {">=", "<="}, token.GEQ: {">", "<"},
	token.LAND: {"||"}, token.LOR: {"&&"},
}

type weaver struct {
	set      *token.FileSet
	source   string
	base     token.Pos
	function string
	names    []string
	count    map[string]int
}

func (w *weaver) text(n ast.Node) string { return w.source[n.Pos()-w.base : n.End()-w.base] }

// add names a fault by its function and its text, which outlast line numbers, and returns its number.
func (w *weaver) add(n ast.Node, change string) int {
	file := path.Base(w.set.Position(n.Pos()).Filename)
	name := fmt.Sprintf("%s %s: %s", file, w.function, strings.Join(strings.Fields(change), " "))
	if w.count[name]++; w.count[name] > 1 {
		name += " #" + strconv.Itoa(w.count[name])
	}
	w.names = append(w.names, name)
	return len(w.names)
}

// weave returns the node's text with the faults in it.
func (w *weaver) weave(n ast.Node) string {
	switch n := n.(type) {
	case *ast.GenDecl:
		return w.text(n)
	case *ast.FuncDecl:
		w.function = n.Name.Name
	}
	var out strings.Builder
	at := n.Pos()
	ast.Inspect(n, func(child ast.Node) bool {
		if child == nil || child == n {
			return child == n
		}
		if _, isSignature := child.(*ast.FuncType); !isSignature && child.Pos() >= at {
			out.WriteString(w.source[at-w.base:child.Pos()-w.base] + w.mutate(n, child, w.weave(child)))
			at = child.End()
		}
		return false
	})
	return out.String() + w.source[at-w.base:n.End()-w.base]
}

func (w *weaver) mutate(parent, n ast.Node, woven string) string {
	if e, ok := n.(*ast.BinaryExpr); ok {
		for _, op := range swaps[e.Op] {
			swapped := "(" + w.text(e.X) + ") " + op + " (" + w.text(e.Y) + ")"
			i := w.add(n, w.text(e.X)+" ["+e.Op.String()+" to "+op+"] "+w.text(e.Y))
			woven = fmt.Sprintf("(Mutation == %d && (%s) || Mutation != %d && (%s))", i, swapped, i, woven)
		}
		if (e.Op == token.ADD || e.Op == token.SUB) && w.text(e.Y) == "1" {
			woven = fmt.Sprintf("either(%d, %s, %s)", w.add(n, w.text(e.X)+" [drop "+e.Op.String()+" 1]"), woven, w.text(e.X))
		}
	}
	if branch, ok := parent.(*ast.IfStmt); ok && n == branch.Cond {
		woven = fmt.Sprintf("Mutation != %d && (%s)", w.add(n, "[never] if "+w.text(n)), woven)
	}
	if clause, ok := parent.(*ast.CaseClause); ok && len(clause.List) == 1 && n == clause.List[0] && isCondition(n) {
		woven = fmt.Sprintf("Mutation != %d && (%s)", w.add(n, "[never] case "+w.text(n)), woven)
	}
	if w.droppable(parent, n) {
		woven = fmt.Sprintf("if Mutation != %d { %s }", w.add(n, "[drop] "+w.text(n)), woven)
	}
	return woven
}

func isCondition(n ast.Node) bool {
	switch e := n.(type) {
	case *ast.BinaryExpr:
		return swaps[e.Op] != nil
	case *ast.UnaryExpr:
		return e.Op == token.NOT
	}
	return false
}

// droppable leaves locks alone, since no sequence of messages shows a race.
func (w *weaver) droppable(parent, n ast.Node) bool {
	switch parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause:
	default:
		return false
	}
	switch s := n.(type) {
	case *ast.AssignStmt:
		return s.Tok != token.DEFINE
	case *ast.ExprStmt:
		return !strings.HasSuffix(w.text(s), "ock()") && !strings.HasPrefix(w.text(s), "panic(")
	case *ast.IncDecStmt:
		return true
	}
	return false
}
