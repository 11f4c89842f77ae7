package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// use is an expression's new text. how is the hook for the memory that it names: "Read" or "Write".
func (w *rewriter) use(e ast.Expr, how string) string {
	if w.Types[e].Value != nil {
		return w.original(e)
	}
	if index, ok := e.(*ast.IndexExpr); ok && is[*types.Map](w.underlying(index.X)) {
		w.as[index.X] = w.hook(how, index, w.text(index.X))
	}
	if parenthesized, ok := e.(*ast.ParenExpr); ok {
		w.as[parenthesized.X] = w.use(parenthesized.X, how)
	} else if w.isShared(e) {
		return "(*" + w.hook(how, e, "&"+w.place(e)) + ")"
	}
	return w.place(e)
}

// place is an expression's new text where the memory that it names is not accessed, as in &e.
func (w *rewriter) place(e ast.Expr) string {
	if _, done := w.places[e]; !done {
		w.places[e] = w.rewritePlace(e)
	}
	return w.places[e]
}

func (w *rewriter) rewritePlace(e ast.Expr) string {
	settlePlace := func(part ast.Expr) {
		if _, settled := w.as[part]; !settled {
			w.as[part] = w.place(part)
		}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		settlePlace(e.X)
	case *ast.SelectorExpr:
		if w.Selections[e] == nil {
			return w.qualified(e)
		}
		if w.isPartOf(e) || w.takesAddress(e) {
			settlePlace(e.X)
		}
		w.as[e.Sel] = e.Sel.Name
	case *ast.IndexExpr:
		if is[*types.Array](w.underlying(e.X)) {
			settlePlace(e.X)
		}
	case *ast.SliceExpr:
		if is[*types.Array](w.underlying(e.X)) {
			settlePlace(e.X)
		}
	case *ast.UnaryExpr:
		switch e.Op {
		case token.AND:
			settlePlace(e.X)
		case token.ARROW:
			w.as[e.X] = w.hook("Receive", e, w.text(e.X))
		}
	case *ast.CallExpr:
		return w.call(e)
	}
	return w.splice(e)
}

// qualified is the new text of a name from another package.
func (w *rewriter) qualified(e *ast.SelectorExpr) string {
	object := w.Uses[e.Sel]
	if object == nil || object.Pkg() == nil || !slices.Contains(replaced, object.Pkg().Path()+"."+object.Name()) {
		return w.original(e)
	}
	if is[*types.TypeName](object) {
		w.ending += fmt.Sprintf("var _ *%s\n", w.original(e))
	} else {
		w.ending += fmt.Sprintf("var _ = %s\n", w.original(e))
	}
	return hooks + object.Name()
}

// isShared reports whether an expression names memory that another call may reach.
func (w *rewriter) isShared(e ast.Expr) bool {
	if !w.Types[e].Addressable() {
		return false
	}
	switch e := e.(type) {
	case *ast.Ident:
		object := w.Uses[e]
		return object != nil && (w.escaped[object] || object.Parent() == object.Pkg().Scope())
	case *ast.ParenExpr:
		return w.isShared(e.X)
	case *ast.SelectorExpr:
		if w.Selections[e] == nil {
			return w.rewritten[w.Uses[e.Sel].Pkg().Path()]
		}
		return !w.isPartOf(e) || w.isShared(e.X)
	case *ast.IndexExpr:
		return !is[*types.Array](w.underlying(e.X)) || w.isShared(e.X)
	}
	return true
}

// isPartOf reports whether x.f is a field that lies within x.
func (w *rewriter) isPartOf(e *ast.SelectorExpr) bool {
	return w.Selections[e].Kind() == types.FieldVal && !w.Selections[e].Indirect()
}

// takesAddress reports whether x.m is short for (&x).m.
func (w *rewriter) takesAddress(e *ast.SelectorExpr) bool {
	s := w.Selections[e]
	return s != nil && s.Kind() == types.MethodVal && w.Types[e.X].Addressable() && !is[*types.Pointer](w.underlying(e.X)) &&
		is[*types.Pointer](s.Obj().(*types.Func).Signature().Recv().Type())
}

// findEscaped lists the local variables that a closure uses, or whose address is taken.
func (w *rewriter) findEscaped(file *ast.File) map[types.Object]bool {
	escaped := map[types.Object]bool{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if name, ok := n.X.(*ast.Ident); ok && n.Op == token.AND {
				escaped[w.Uses[name]] = true
			}
		case *ast.FuncLit:
			for inner := range ast.Preorder(n) {
				if name, ok := inner.(*ast.Ident); ok && w.Uses[name] != nil && w.Uses[name].Pos() < n.Pos() {
					escaped[w.Uses[name]] = true
				}
			}
		}
	}
	return escaped
}

// refTo is the text of a reference to the shared memory that an expression names. It is "" if there is none, or if it can't be evaluated twice.
func (w *rewriter) refTo(e ast.Expr) string {
	if w.hasEffects(e) {
		return ""
	}
	if index, ok := e.(*ast.IndexExpr); ok && is[*types.Map](w.underlying(index.X)) {
		return w.text(index.X)
	}
	if w.isShared(e) {
		return "&" + w.place(e)
	}
	return ""
}

func (w *rewriter) hasEffects(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		if receive, ok := n.(*ast.UnaryExpr); is[*ast.CallExpr](n) || ok && receive.Op == token.ARROW {
			return true
		}
	}
	return false
}

// keepsItsType reports whether an expression has a type of its own, and so can pass through a generic function.
func (w *rewriter) keepsItsType(e ast.Expr) bool {
	if known := w.Types[e]; known.Value != nil || known.IsNil() || is[*types.Signature](w.underlying(e)) || is[*types.Tuple](known.Type) {
		return false
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return e.Op == token.AND || w.keepsItsType(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.SHL || e.Op == token.SHR {
			return w.keepsItsType(e.X)
		}
		isComparison := e.Op.Precedence() == token.EQL.Precedence()
		return isComparison && types.Identical(w.TypeOf(e), types.Typ[types.Bool]) || !isComparison && (w.keepsItsType(e.X) || w.keepsItsType(e.Y))
	}
	return true
}

func (w *rewriter) underlying(e ast.Expr) types.Type {
	if t := w.TypeOf(e); t != nil && !w.Types[e].IsType() {
		return t.Underlying()
	}
	return nil
}

// isRef reports whether an expression's value refers to memory.
func (w *rewriter) isRef(e ast.Expr) bool {
	switch w.underlying(e).(type) {
	case *types.Pointer, *types.Slice, *types.Map, *types.Chan:
		return !w.Types[e].IsNil()
	}
	return false
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}
