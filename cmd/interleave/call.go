package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

// A call of a function that is not rewritten is one step. It is taken to write whatever its receiver and
// arguments refer to, unless its name says otherwise. A wrong guess of a write costs only time.

var (
	onlyReads = regexp.MustCompile(`^(fmt|errors|strings|bytes|cmp|regexp|` + toolkit + `/protocol)\.[^.]+$|` + toolkit + `/protocol\.|` +
		`\.(Load(Int|Uint|Pointer|$)|Range$|Contains|Index|Equal|Clone|Clip|Concat|Compare|BinarySearch|Max|Min|Len|Keys|Values|All|String|Match)\w*$`)
	// Of the packages that do I/O, these functions do none. Of the others, these leave work to a timer or to a thread.
	isHarmless = regexp.MustCompile(`^os\.(Getenv|LookupEnv|Getpid|Is\w+)$`)
	isTimed    = regexp.MustCompile(`^(time\.(After|AfterFunc|Tick|NewTimer|NewTicker)|context\.(WithTimeout|WithDeadline|AfterFunc)\w*|iter\.Pull2?|runtime\.LockOSThread)$`)
	isAtomic   = regexp.MustCompile(`^(sync/atomic|sync\.Map)\.`)
	isReplaced = regexp.MustCompile(`^(runtime\.Gosched|time\.Sleep|sync\.(NewCond|(Mutex|RWMutex|Locker|Once|WaitGroup|Cond)\.\w+))$`)
)

func (w *rewriter) call(e *ast.CallExpr) string {
	if name, ok := ast.Unparen(e.Fun).(*ast.Ident); ok && w.Types[e.Fun].IsBuiltin() {
		return w.builtin(e, name.Name)
	}
	callee, name := w.library(e)
	if isReplaced.MatchString(name) {
		w.as[e.Fun] = w.hook("At", e, w.text(e.Fun))
		return w.splice(e)
	}
	if callee == nil {
		return w.splice(e)
	}
	if w.outside[callee.Pkg().Path()] && !isHarmless.MatchString(name) || isTimed.MatchString(name) {
		w.uncontrolled = fmt.Sprintf("calls %s at %s, which may use I/O, cgo, a timer or a goroutine", name, w.line(e))
	}
	method, _ := e.Fun.(*ast.SelectorExpr)
	operands := e.Args
	if method != nil && w.Selections[method] != nil {
		operands = append([]ast.Expr{method.X}, operands...)
	}
	if isAtomic.MatchString(name) {
		operands = operands[:1] // the others are only compared or kept
	}
	for _, operand := range operands {
		switch {
		case method != nil && operand == method.X && w.takesAddress(method):
			w.as[operand] = w.touch(name, method.Sel, "&"+w.place(operand))
		case w.isRef(operand):
			w.as[operand] = w.touch(name, operand, w.text(operand))
		}
	}
	// As in n.Store(n.Load() + 1), another call may come between the last argument and the step.
	if ref := w.changedBy(e); ref != "" && len(e.Args) > 0 {
		if last := e.Args[len(e.Args)-1]; w.hasEffects(last) && w.keepsItsType(last) {
			w.as[last] = w.store(w.text(last), e, ref)
		}
	}
	return w.splice(e)
}

// touch is the switch point for a reference that is handed to the function of that name.
func (w *rewriter) touch(function string, at ast.Node, ref string) string {
	switch reads := onlyReads.MatchString(function); {
	case isAtomic.MatchString(function):
		return w.hook("Atomic", at, ref, fmt.Sprint(!reads))
	case reads:
		return w.hook("Read", at, ref)
	}
	return w.hook("Write", at, ref)
}

func (w *rewriter) builtin(e *ast.CallExpr, name string) string {
	switch name {
	case "close":
		return w.hook("Close", e, w.text(e.Args[0]))
	case "len":
		if !is[*types.Slice](w.underlying(e.Args[0])) {
			w.settleRef(e.Args[0], "Read")
		}
	case "append", "copy", "delete", "clear":
		w.settleRef(e.Args[0], "Write")
		if last := e.Args[len(e.Args)-1]; name == "copy" || e.Ellipsis.IsValid() {
			w.settleRef(last, "Read")
		}
	}
	return w.splice(e)
}

func (w *rewriter) settleRef(e ast.Expr, how string) {
	if w.isRef(e) {
		w.as[e] = w.hook(how, e, w.text(e))
	}
}

// library returns the function that is called and its full name, if it is known and is not rewritten.
func (w *rewriter) library(e *ast.CallExpr) (callee *types.Func, name string) {
	function := ast.Unparen(e.Fun)
	if instance, ok := function.(*ast.IndexExpr); ok {
		function = instance.X
	}
	if selector, ok := function.(*ast.SelectorExpr); ok {
		callee, _ = w.Uses[selector.Sel].(*types.Func)
	}
	if callee == nil || callee.Pkg() == nil || w.rewritten[callee.Pkg().Path()] {
		return nil, ""
	}
	name = strings.NewReplacer("(", "", "*", "", ")", "").Replace(callee.FullName())
	return callee, name
}

// changedBy is the text of a reference to what a call of a library mainly changes, or "".
func (w *rewriter) changedBy(e *ast.CallExpr) string {
	callee, name := w.library(e)
	if callee == nil || isReplaced.MatchString(name) || onlyReads.MatchString(name) {
		return ""
	}
	method, _ := e.Fun.(*ast.SelectorExpr)
	var changed ast.Expr
	switch {
	case method != nil && w.Selections[method] != nil:
		changed = method.X
	case len(e.Args) > 0:
		changed = e.Args[0]
	}
	switch {
	case changed == nil, w.hasEffects(changed), strings.Contains(w.original(changed), "{"):
		return ""
	case w.isRef(changed):
		return w.original(changed)
	case method != nil && w.takesAddress(method):
		return "&" + w.original(changed)
	}
	return ""
}
