package learn

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Setting is one choice in a dialect: the value of an option or, if that is a map, of one of its entries.
type Setting struct {
	Option string         `json:"option"`
	Key    string         `json:"key,omitempty"` // of the entry
	Value  protocol.Value `json:"value"`
}

// String writes the setting as a line of a dialect's file.
func (s Setting) String() string { return s.Option + ": " + flowYAML(s.change().Get(s.Option)) }

func (s Setting) change() protocol.Object {
	if s.Key == "" {
		return protocol.Object{{Key: s.Option, Value: s.Value}}
	}
	return protocol.Object{{Key: s.Option, Value: protocol.Object{{Key: s.Key, Value: s.Value}}.Value()}}
}

func (s Setting) setsSameAs(other Setting) bool {
	return s.Option == other.Option && s.Key == other.Key
}

func (s Setting) option() protocol.Option {
	options := protocol.Options()
	return options[slices.IndexFunc(options, func(o protocol.Option) bool { return o.Name == s.Option })]
}

// settingsOf lists the settings in which a dialect differs from its base.
func settingsOf(d *protocol.Dialect) []Setting { return settingsBetween(protocol.Preset(d.Base), d) }

// settingsBetween lists the settings that turn one dialect into another.
func settingsBetween(from, to *protocol.Dialect) (settings []Setting) {
	for _, option := range protocol.Options() {
		was, is := option.Of(from), option.Of(to)
		entries, isMap := is.AsObject()
		if !isMap && !is.Equal(was) {
			settings = append(settings, Setting{Option: option.Name, Value: is})
		}
		for _, entry := range entries {
			if !entry.Value.Equal(was.Get(entry.Key)) {
				settings = append(settings, Setting{option.Name, entry.Key, entry.Value})
			}
		}
	}
	return settings
}

// with returns the dialect with more settings, or nil if they make no valid one.
func with(d *protocol.Dialect, settings ...Setting) *protocol.Dialect {
	for _, s := range settings {
		var err error
		if d, err = d.With(s.change()); err != nil {
			return nil
		}
	}
	if model.ValidateDialect(d) != nil {
		return nil
	}
	return d
}

// without returns the dialect with the base's value in place of a setting, or nil if another setting needs that one.
func without(d *protocol.Dialect, dropped Setting) *protocol.Dialect {
	base := protocol.Preset(d.Base)
	base.Name = d.Name
	return with(base, slices.DeleteFunc(settingsOf(d), dropped.setsSameAs)...)
}
