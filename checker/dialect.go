package checker

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// LoadDialect reads and validates a dialect's JSON or YAML file. The names v0.2 and v0.3 give the presets.
func LoadDialect(path string) (*protocol.Dialect, error) {
	if version := protocol.Version(path); slices.Contains(protocol.Versions(), version) {
		return protocol.Preset(version), nil
	}
	text, err := textfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; give a dialect's file, %s or %s", err, protocol.V02, protocol.V03)
	}
	if err != nil {
		return nil, err
	}
	dialect, err := parseDialect(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return dialect, nil
}

func parseDialect(text []byte) (*protocol.Dialect, error) {
	file, err := textfile.Parse(text)
	if err != nil {
		return nil, err
	}
	options, isObject := file.AsObject()
	if !isObject {
		return nil, errors.New("a dialect is a map from options to their values, such as `tries: 5`")
	}
	dialect, err := protocol.ReadDialect(options, protocol.V03)
	if err != nil {
		return nil, err
	}
	return dialect, model.ValidateDialect(dialect)
}
