package lang

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
)

// inKeyOrder replaces a built-in function that lists a map, in Go's random order, with one that goes by key.
func inKeyOrder[T any](name string, item func(key, value any) T) expr.Option {
	original := builtin.Builtins[builtin.Index[name]]
	sorted := func(args ...any) (any, error) {
		m := reflect.ValueOf(args[0])
		if m.Kind() != reflect.Map {
			return original.Func(args...) // for its error
		}
		items := make([]T, 0, m.Len())
		for _, key := range slices.SortedFunc(m.Seq(), compareKeys) {
			items = append(items, item(key.Interface(), m.MapIndex(key).Interface()))
		}
		return items, nil
	}
	return func(c *conf.Config) {
		c.Functions[name] = &builtin.Function{Name: name, Func: sorted, Validate: original.Validate}
	}
}

// compareKeys takes any keys, since groupBy makes them of whatever it is given.
func compareKeys(a, b reflect.Value) int {
	a, b = reflect.ValueOf(a.Interface()), reflect.ValueOf(b.Interface())
	switch {
	case a.Kind() != b.Kind():
		return cmp.Compare(a.Kind(), b.Kind())
	case a.Kind() == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}
