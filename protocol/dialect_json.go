package protocol

import (
	"fmt"
	"slices"
)

// dialectFormat is the version of a dialect's file.
const dialectFormat = 1

// ReadDialect reads a dialect's file, whose base defaults to the fallback. An error names the option
// and its choices. Only the model knows its rules and states, so it checks the keys that name those.
func ReadDialect(o Object, fallback Version) (*Dialect, error) {
	if format := o.Get("format"); !format.Absent() && format.IntOr(0) != dialectFormat {
		return nil, fmt.Errorf("format is %s, and this program reads dialects of format %d", format, dialectFormat)
	}
	base := Version(o.Get("base").TextOr(string(fallback)))
	if !slices.Contains(Versions(), base) {
		return nil, fmt.Errorf("base: %w", notOneOf(o.Get("base"), Versions()))
	}
	d := Preset(base)
	if name := o.Get("name"); !name.Absent() {
		if d.Name = name.Text(); d.Name == "" {
			return nil, fmt.Errorf("name: %s is not a text; quote it", name)
		}
	}
	return d.With(o.Without("format").Without("base").Without("name").Without("$schema"))
}

// With returns a copy in which some options are set as a file would set them. A map keeps the entries that are not named.
func (d *Dialect) With(changes Object) (*Dialect, error) {
	changed := d.clone()
	for _, change := range changes {
		i := slices.IndexFunc(options, func(o Option) bool { return o.Name == change.Key })
		if i < 0 {
			return nil, fmt.Errorf("no option %q; there are %s", change.Key, joined(optionNames()))
		}
		if change.Value.Absent() {
			continue
		}
		if err := options[i].set(changed, change.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", change.Key, err)
		}
	}
	return changed, nil
}

func optionNames() []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.Name
	}
	return names
}

// Of returns the option's value in a dialect.
func (o Option) Of(d *Dialect) Value { return o.get(d) }

// Changes returns the options that differ from the base's. Of a map it has only the entries that do.
func (d *Dialect) Changes() Object {
	base := sharedPreset(d.Base)
	if d == base {
		return nil
	}
	var changes Object
	for _, option := range options {
		changes.add(option.Name, difference(option.get(d), option.get(base)))
	}
	return changes
}

// Equal reports whether two dialects have the same base and options, whatever their names.
func (d *Dialect) Equal(other *Dialect) bool {
	return d == other || d.Base == other.Base && d.Changes().Equal(other.Changes())
}

// difference is the part of v that is not in usual, or the zero Value.
func difference(v, usual Value) Value {
	entries, isMap := v.AsObject()
	changed := slices.DeleteFunc(entries, func(entry Field) bool { return entry.Value.Equal(usual.Get(entry.Key)) })
	switch {
	case isMap && len(changed) > 0:
		return changed.Value()
	case isMap || v.Equal(usual):
		return Value{}
	}
	return v
}

// Object returns the dialect as its shortest file.
func (d *Dialect) Object() Object {
	head := present(Field{"format", Int(dialectFormat)}, Field{"name", optional(d.Name, String)}, Field{"base", String(string(d.Base))})
	return append(head, d.Changes()...)
}

// MarshalJSON implements json.Marshaler.
func (d *Dialect) MarshalJSON() ([]byte, error) { return d.Object().MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Dialect) UnmarshalJSON(data []byte) error {
	o, err := ParseObject(data)
	if err != nil {
		return err
	}
	read, err := ReadDialect(o, V03)
	if err == nil {
		*d = *read
	}
	return err
}
