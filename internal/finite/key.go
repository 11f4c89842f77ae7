package finite

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"sync"
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Key writes a value so that two of one type give the same text exactly if they are deeply
// equal, an empty list or map being the same as none. It goes by reflection so that a field that
// is added to the model or to the monitors becomes part of the state by itself.
func Key(value any) string {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendKey((*buffer)[:0], reflect.ValueOf(value))
	return string(*buffer)
}

func appendKey(key []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return binary.AppendVarint(key, v.Int())
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return binary.AppendUvarint(key, v.Uint())
	case reflect.Bool:
		if v.Bool() {
			return append(key, 1)
		}
		return append(key, 0)
	case reflect.String:
		text := v.String()
		return append(binary.AppendUvarint(key, uint64(len(text))), text...)
	case reflect.Pointer:
		if v.IsNil() {
			return append(key, 0)
		}
		return appendKey(append(key, 1), v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			key = appendKey(key, v.Field(i))
		}
	case reflect.Slice, reflect.Array:
		key = binary.AppendUvarint(key, uint64(v.Len()))
		for i := range v.Len() {
			key = appendKey(key, v.Index(i))
		}
	case reflect.Map:
		key = binary.AppendUvarint(key, uint64(v.Len()))
		names := v.MapKeys()
		slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, name := range names {
			key = appendKey(appendKey(key, name), v.MapIndex(name))
		}
	default:
		panic("finite: a deal's state holds a " + v.Type().String() + ", which can't be compared")
	}
	return key
}
