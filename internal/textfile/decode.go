package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/dealverify/dealverify/protocol"
)

// Load reads a JSON or YAML file into v, as [Decode] does.
func Load(path string, v any) error {
	text, err := Read(path)
	if err != nil {
		return err
	}
	if err := Decode(text, v); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Decode reads JSON or YAML into v by its json tags. An unknown key or a wrong
// type is an error that names the field, and the keys that exist.
func Decode(text []byte, v any) error {
	tree, err := Parse(text)
	if err != nil {
		return err
	}
	err = json.Unmarshal(wholeNumbers(tree).AppendJSON(nil), v, json.RejectUnknownMembers(true))
	var semantic *json.SemanticError
	if !errors.As(err, &semantic) {
		return err
	}
	at := fieldPath(semantic.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s: unknown key; the keys are %s", at, strings.Join(keys(semantic.GoType), ", "))
	case semantic.Err != nil:
		return fmt.Errorf("%s: %w", at, semantic.Err)
	}
	return fmt.Errorf("%s: must be %s", at, describe(semantic.GoType))
}

// Parse reads one JSON value or one YAML document.
func Parse(text []byte) (protocol.Value, error) {
	tree, jsonErr := protocol.ParseValue(text)
	if jsonErr == nil {
		return tree, nil
	}
	if line := commentInJSON(text); line > 0 {
		return tree, fmt.Errorf("line %d %s", line, isComment)
	}
	if line := overfullAt(text, maxYAMLValues); line > 0 {
		return tree, notJSONEither(fmt.Errorf("line %d: more than %d values", line, maxYAMLValues), jsonErr, text)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var document yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) || len(bytes.TrimSpace(text)) == 0 {
		return tree, errors.New("the file is empty")
	} else if err != nil {
		return tree, WithHint(notJSONEither(err, jsonErr, text), text, 1)
	}
	var next yaml.Node
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) && (err != nil || next.Content[0].Value != "" || next.Content[0].Kind != yaml.ScalarNode) {
		return tree, errors.New("more than one document or value in the file")
	}
	return (&yamlTree{}).value(document.Content[0], 0)
}

// notJSONEither leads with what is wrong with the text as JSON, if it looks like JSON.
func notJSONEither(yamlErr, jsonErr error, text []byte) error {
	if start := bytes.TrimSpace(text); start[0] == '{' || start[0] == '[' {
		return fmt.Errorf("%w (as YAML: %w)", jsonErr, yamlErr)
	}
	return yamlErr
}

// wholeNumbers respells 43.0 as 43, as programs that hold every number as a float write it.
// Messages keep their spelling, since judging them is the job.
func wholeNumbers(v protocol.Value) protocol.Value {
	if n, ok := v.AsInt(); ok {
		return protocol.Int(n)
	}
	if items, ok := v.AsList(); ok {
		for i := range items {
			items[i] = wholeNumbers(items[i])
		}
	}
	fields, _ := v.AsObject()
	for i := range fields {
		if key := fields[i].Key; key != "messages" && key != "message" {
			fields[i].Value = wholeNumbers(fields[i].Value)
		}
	}
	return v
}

// fieldPath spells /0/rule as [0].rule.
func fieldPath(pointer jsontext.Pointer) string {
	var path string
	for token := range pointer.Tokens() {
		if token != "" && strings.Trim(token, "0123456789") == "" {
			path += "[" + token + "]"
		} else {
			path += "." + token
		}
	}
	if path == "" {
		return "the top level"
	}
	return strings.TrimPrefix(path, ".")
}

func keys(t reflect.Type) []string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Pointer:
		return describe(t.Elem())
	}
	return "a number"
}
